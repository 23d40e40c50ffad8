"""An MCP server over a memory.

It is built on the SDK's low-level server, because the high-level one drops unknown arguments.
"""

import json
from collections.abc import Callable, Collection
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from fourfold.errors import FourfoldError, InputError
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName
from fourfold_services.mcp.instructions import instructions
from fourfold_services.runtime.memory_provider import MemoryProvider

ServerName = DomainName | Literal["all"]
SERVER_NAMES: tuple[ServerName, ...] = (*DOMAIN_NAMES, "all")

_REVIEW = types.Prompt(
    name="review",
    title="Review the project's memory",
    description="Decide open findings, disputes and doubtful links, the most valuable first.",
    arguments=[
        types.PromptArgument(name="limit", description="How many items to take; 10"),
        types.PromptArgument(name="skip", description="How many of the first to pass over; 0"),
    ],
)


def build_server(
    provider: MemoryProvider,
    name: ServerName,
    *,
    cross_domain: bool = True,
    caller: Callable[[Any], MemoryProvider] | None = None,
) -> Server[Any]:
    """Build one domain's server, or the one for all four.

    This opens neither the store nor the model, so that the handshake waits for neither.

    Over HTTP, `caller` gives the memory that the sender of a request may use.
    """
    # The tools are listed from a file. Importing the library to make their schemas would add half
    # again to the time that the SDK takes to load.
    stored = json.loads(Path(__file__).with_name("listing.json").read_bytes())
    holds = {domain: what for domain, what in stored["holds"].items() if name in (domain, "all")}
    prefixes = (*holds, *["cross_domain"] * cross_domain)
    listing = [
        types.Tool.model_validate(t) for t in stored["tools"] if t["name"].startswith(prefixes)
    ]
    tools = [tool.name for tool in listing]

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        sender = caller(context.request) if caller else provider
        return await anyio.to_thread.run_sync(
            _load_and_call, sender, tools, call, abandon_on_cancel=True
        )

    # Some clients ask for this whatever a server says that it has, and log the refusal as a fault.
    async def list_resources(_: object, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[])

    async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_REVIEW] * cross_domain)

    async def get_prompt(
        context: ServerRequestContext[Any], asked: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if asked.name != _REVIEW.name or not cross_domain:
            raise MCPError(types.INVALID_PARAMS, f"no prompt is named {asked.name!r:.60}")
        sender = caller(context.request) if caller else provider
        return await anyio.to_thread.run_sync(
            _load_and_prompt, sender, asked.arguments or {}, abandon_on_cancel=True
        )

    return Server(
        "fourfold" if name == "all" else f"fourfold-{name}",
        version=version("fourfold"),
        instructions=instructions(holds, cross_domain, () if caller else provider.project.ignored),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def serve_stdio(server: Server[Any]) -> None:
    """Serve until the client closes stdin. Meanwhile the SDK sends stray output to stderr."""
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _load_and_call(
    provider: MemoryProvider, offered: Collection[str], call: types.CallToolRequestParams
) -> types.CallToolResult:
    with provider.loading:
        from fourfold_services.mcp import catalogue

        catalogue.tools()
    return catalogue.call_tool(provider, offered, call)


def _load_and_prompt(provider: MemoryProvider, arguments: dict[str, str]) -> types.GetPromptResult:
    with provider.loading:
        from fourfold_services.mcp.review_prompt import review_prompt
    try:
        text = types.TextContent(text=review_prompt(provider, arguments))
    except FourfoldError as error:
        code = types.INVALID_PARAMS if isinstance(error, InputError) else types.INTERNAL_ERROR
        raise MCPError(code, str(error)) from None
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])
