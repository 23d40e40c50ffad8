"""The example story that `fourfold demo` plays through the MCP servers."""
