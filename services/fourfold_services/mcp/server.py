"""An MCP server over a memory.

It stands on the SDK's low-level server, because the high-level one drops unknown arguments.
"""

import json
import logging
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any, Literal

import anyio.to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from fourfold import FourfoldError, InputError
from fourfold.domains import DOMAINS
from fourfold.model.vocabulary import DomainName
from fourfold_services.keeper import Keeper
from fourfold_services.mcp.cross_domain_tools import cross_domain_tools
from fourfold_services.mcp.day_tools import day_tools
from fourfold_services.mcp.domain_tools import domain_tools
from fourfold_services.mcp.instructions import instructions
from fourfold_services.mcp.tool import Tool
from fourfold_services.replies import Json
from fourfold_services.workspace import NoStoreError

_log = logging.getLogger(__name__)

ServerName = DomainName | Literal["all"]
SERVER_NAMES: tuple[ServerName, ...] = (*DOMAINS, "all")


def build_server(
    keeper: Keeper,
    name: ServerName,
    *,
    cross_domain: bool = True,
    caller: Callable[[Any], Keeper] | None = None,
) -> Server[Any]:
    """Touches neither the store nor the model, so that the handshake waits for neither.

    Over HTTP, `caller` gives the memory that the sender of a request may use.
    """
    domains = [domain for domain in DOMAINS.values() if name in (domain.name, "all")]
    offered = [tool for domain in domains for tool in domain_tools(domain)]
    offered += [*cross_domain_tools(), *day_tools()] if cross_domain else []
    tools = {tool.name: tool for tool in offered}
    listing = [tool.listed() for tool in tools.values()]

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        asking = caller(context.request) if caller else keeper
        return await anyio.to_thread.run_sync(_result, asking, tools, call, abandon_on_cancel=True)

    # Some clients ask for these whatever a server says that it has, and log the refusal as a fault.
    async def list_resources(_: object, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[])

    async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    return Server(
        "fourfold" if name == "all" else f"fourfold-{name}",
        version=version("fourfold"),
        instructions=instructions(domains, cross_domain),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_prompts=list_prompts,
    )


async def serve_stdio(server: Server[Any]) -> None:
    """Until the client closes stdin. Meanwhile the SDK sends stray output to stderr."""
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _result(
    keeper: Keeper, tools: Mapping[str, Tool[Any]], call: types.CallToolRequestParams
) -> types.CallToolResult:
    try:
        if call.name not in tools:
            raise InputError(f"no tool is named {call.name!r:.60}; use {', '.join(tools)}")
        reply = _reply(keeper, tools[call.name], call.arguments or {})
    except FourfoldError as error:
        return _refusal(str(error))
    except Exception as error:
        _log.exception("%s failed", call.name)
        return _refusal(f"Fourfold failed with {type(error).__name__}; the server's log has more.")
    # Clients that predate structured content show the model only the text.
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=reply)


def _reply(keeper: Keeper, tool: Tool[Any], given: Mapping[str, Any]) -> Json:
    try:
        return tool.run(keeper, tool.arguments.checked(given))
    except NoStoreError as error:
        if tool.nothing is None:
            raise
        return tool.nothing | {"notices": [str(error)]}


def _refusal(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
