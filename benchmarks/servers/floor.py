"""An MCP server that does nothing, on the same SDK: the least that any call or start can take."""

from mcp.server import MCPServer

server = MCPServer("floor")


@server.tool()
def nothing(text: str) -> str:
    return ""


server.run()
