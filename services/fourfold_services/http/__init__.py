"""The MCP servers over HTTP."""
