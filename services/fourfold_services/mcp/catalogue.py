"""Collects every tool, and runs a call of one.

`python -m fourfold_services.mcp.catalogue` writes `listing.json` again, after a change to a tool.
"""

import json
import logging
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from mcp import types

from fourfold import FourfoldError, InputError
from fourfold.schema.domains import DOMAINS
from fourfold_services.format.replies import Json
from fourfold_services.mcp.cross_domain_tools import cross_domain_tools
from fourfold_services.mcp.day_tools import day_tools
from fourfold_services.mcp.domain_tools import domain_tools
from fourfold_services.mcp.tool import Tool
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import NoStoreError

_log = logging.getLogger(__name__)


@cache
def tools() -> dict[str, Tool[Any]]:
    own = [tool for domain in DOMAINS.values() for tool in domain_tools(domain)]
    return {tool.name: tool for tool in (*own, *cross_domain_tools(), *day_tools())}


def listing() -> Json:
    """The content of `listing.json`, from which a server lists its tools without importing them."""
    described = (tool.as_mcp_tool() for tool in tools().values())
    return {
        "holds": {name: domain.holds for name, domain in DOMAINS.items()},
        "tools": [
            tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in described
        ],
    }


def call_tool(
    provider: MemoryProvider, offered: Collection[str], call: types.CallToolRequestParams
) -> types.CallToolResult:
    """Run a call of one of the offered tools. An error becomes a result for the agent to read."""
    try:
        if call.name not in offered:
            raise InputError(f"no tool is named {call.name!r:.60}; use {', '.join(offered)}")
        reply = _run(provider, tools()[call.name], call.arguments or {})
    except FourfoldError as error:
        return _error_result(str(error))
    except Exception as error:
        _log.exception("%s failed", call.name)
        return _error_result(
            f"Fourfold failed with {type(error).__name__}; the server's log has more."
        )
    # Clients that predate structured content show the model only the text.
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=reply)


def _run(provider: MemoryProvider, tool: Tool[Any], given: Mapping[str, Any]) -> Json:
    try:
        return tool.run(provider, tool.arguments.parse(given))
    except NoStoreError as error:
        if tool.empty_reply is None:
            raise
        return tool.empty_reply | {"notices": [str(error)]}


def _error_result(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


if __name__ == "__main__":
    content = listing()
    lines = ",\n".join(map(json.dumps, content["tools"]))
    text = f'{{"holds": {json.dumps(content["holds"])},\n"tools": [\n{lines}\n]}}\n'
    Path(__file__).with_name("listing.json").write_text(text, "utf-8")
