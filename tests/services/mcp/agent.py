"""A real MCP client, as an agent's program would hold it."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from fourfold_services.mcp.server import build_server
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from tests.support.command import PROGRAM

MODES = ("auto", "legacy")


class Agent:
    def __init__(self, client: Client) -> None:
        self.client = client

    async def call(self, tool: str, /, **arguments: object) -> Any:
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, tool: str, /, **arguments: object) -> str:
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def add(self, domain: str, content: str, **more: object) -> str:
        return (await self.call(f"{domain}_add", content=content, **more))["note"]["id"]

    async def find(self, tool: str, /, **arguments: object) -> list[str]:
        return [note["id"] for note in (await self.call(tool, **arguments))["notes"]]

    async def tools(self) -> dict[str, Any]:
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


@asynccontextmanager
async def connect_with(token: str, url: str, mode: str = "auto") -> AsyncIterator[Agent]:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
        connect(streamable_http_client(url, http_client=http), mode) as agent,
    ):
        yield agent


@asynccontextmanager
async def connect(server: Any, mode: str = "auto") -> AsyncIterator[Agent]:
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        yield Agent(client)


def in_process(name: str = "all", *, cross_domain: bool = True, **settings: object) -> Any:
    return build_server(
        MemoryProvider(ProjectContext.find(**settings)), name, cross_domain=cross_domain
    )


def on_stdio(*arguments: str) -> StdioServerParameters:
    return StdioServerParameters(command=PROGRAM, args=["serve", *arguments], env=dict(os.environ))
