"""The MCP servers: one for each domain, and one for all four."""
