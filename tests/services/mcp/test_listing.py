import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fourfold.schema.domains import DOMAINS
from fourfold_services.mcp import catalogue
from tests.services.mcp.agent import MODES, connect, in_process

pytestmark = pytest.mark.anyio

READS, WRITES = ("traverse", "get", "context", "list"), ("review", "capture", "hold", "use")
CROSS = {f"cross_domain_{verb}" for verb in READS + WRITES}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", [*DOMAINS, "all"])
async def test_a_server_has_its_own_tools_and_the_cross_domain_ones(name, mode):
    own = {f"{d}_{verb}" for d in DOMAINS if name in (d, "all") for verb in ("add", "search")}
    async with connect(in_process(name), mode) as agent:
        assert set(await agent.tools()) == own | CROSS


async def test_the_cross_domain_tools_can_be_left_out():
    async with connect(in_process("code", cross_domain=False)) as agent:
        assert set(await agent.tools()) == {"code_add", "code_search"}
        assert "code_search" in await agent.refusal("cross_domain_get", ids=["a"])


async def test_tools_are_portable_structured_and_say_whether_they_write():
    async with connect(in_process()) as agent:
        tools = await agent.tools()
    for name, tool in tools.items():
        assert re.fullmatch("[a-z_]{1,40}", name)
        assert not re.search(r"\$ref|anyOf", json.dumps(tool.input_schema))
        assert tool.output_schema["properties"]
        assert tool.annotations.read_only_hint != name.endswith(("_add", *WRITES))


async def test_a_domains_tools_follow_its_declaration():
    async with connect(in_process()) as agent:
        tools = await agent.tools()
    for name, domain in DOMAINS.items():
        arguments = tools[f"{name}_add"].input_schema["properties"]
        assert arguments["kind"]["enum"] == list(domain.kinds)
        assert all(word in arguments["attributes"]["description"] for word in domain.attributes)
    assert "path" in tools["code_search"].input_schema["properties"]
    assert "service" in tools["infrastructure_search"].input_schema["properties"]


async def test_what_the_model_reads_of_the_tool_list_is_small():
    async with connect(in_process()) as agent:
        tools = (await agent.tools()).values()
        instructions = agent.client.instructions
    listed = json.dumps([[t.name, t.description, t.input_schema] for t in tools], separators=",:")
    # Agents' tokenizers make a token of about three and a half characters of such JSON.
    assert len(listed) < 3_000 * 3.5
    assert len(tools) <= 16
    assert len(instructions.encode()) < 2_000
    assert all(tool.name in instructions for tool in tools)


def test_the_listing_is_that_of_the_tools():
    """If not, run `python -m fourfold_services.mcp.catalogue`."""
    written = Path(catalogue.__file__).with_name("listing.json").read_text("utf-8")
    assert json.loads(written) == catalogue.listing()


@pytest.mark.slow
def test_a_server_lists_its_tools_before_it_loads_the_library():
    program = """
import sys, fourfold_services.cli.main
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.mcp.server import build_server
build_server(MemoryProvider(ProjectContext.find()), "all")
print(*{"numpy", "fourfold.memory", "fourfold.model.records"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"
