"""The reference pages name everything that a user can type."""

import re

import pytest

from fourfold_services.config.settings import Settings
from tests.services.mcp.agent import connect, in_process
from tests.support.command import CHECKOUT
from tests.system.docs.reference import reference


def page(name):
    return (CHECKOUT / "docs" / name).read_text("utf-8")


def named_in(text):
    return set(re.findall(r"`(\w+)`", text))


def test_the_commands_page_is_todays_help():
    assert reference() in page("commands.md"), "run `cog -r docs/commands.md`"


def test_every_setting_is_listed():
    assert set(Settings.model_fields) <= named_in(page("settings.md"))


@pytest.mark.anyio
async def test_every_tool_has_a_row_with_its_arguments_and_reply():
    text = page("tools.md")
    async with connect(in_process()) as agent:
        tools = await agent.tools()
    for name, tool in tools.items():
        label = name if name.startswith("cross_") else f"<domain>_{name.split('_')[1]}"
        (row,) = re.findall(rf"^\| `{label}` \|.*", text, re.M)
        if name == "cross_domain_review":
            row += text[text.index("| `action` |") :]
        assert set(tool.input_schema["properties"]) <= named_in(row), name
        assert set(tool.output_schema.get("required", ())) <= named_in(row), name
