"""The HTTP service: MCP, webhooks, remote calls and the web page."""
