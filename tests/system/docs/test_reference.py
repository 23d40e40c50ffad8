"""The reference pages name everything that a user can type."""

import re
from collections import defaultdict

import pytest
from typer.main import get_command

from fourfold_services.cli.main import build
from fourfold_services.config.settings import Settings
from tests.services.mcp.agent import connect, in_process
from tests.support.command import CHECKOUT

SHARED = {"--store", "--project", "--model", "--root", "--json"}


def sections(pattern):
    """By heading. Those of one name in several pages are joined."""
    found = defaultdict(str)
    for page in (CHECKOUT / "docs").glob(pattern):
        _, *parts = re.split(r"^#+ (.*)$", page.read_text("utf-8"), flags=re.M)
        for heading, text in zip(parts[::2], parts[1::2], strict=True):
            found[heading] += text
    return dict(found)


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z0-9-]*", text))


def test_every_command_has_a_section_with_its_flags():
    page = sections("*.md")
    for name, command in get_command(build()).commands.items():
        flags = flags_in(" ".join(flag for parameter in command.params for flag in parameter.opts))
        assert flags - SHARED <= flags_in(page[name]), name
        assert "--json" in flags or name == "serve"
    assert SHARED | {"--version"} <= flags_in(page["Commands"])


def test_every_setting_is_listed():
    assert set(Settings.model_fields) <= set(re.findall(r"`(\w+)`", sections("*.md")["Settings"]))


@pytest.mark.anyio
async def test_every_tool_has_a_section_with_its_arguments_and_reply():
    page = sections("tools.md")
    async with connect(in_process()) as agent:
        tools = await agent.tools()
    for name, tool in tools.items():
        heading = name if name.startswith("cross_") else f"<domain>_{name.split('_')[1]}"
        named = set(re.findall(r"`(\w+)`", page[f"`{heading}`"]))
        assert set(tool.input_schema["properties"]) <= named, name
        assert set(tool.output_schema.get("required", ())) <= named
