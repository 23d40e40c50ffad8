import json

import pytest
from mcp import MCPError

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.memory import context_of
from fourfold.schema.link_building import make_link
from fourfold_services.runtime.project import ProjectContext
from tests.services.mcp.agent import connect, in_process

pytestmark = pytest.mark.anyio


async def prompt(agent, **arguments):
    (message,) = (await agent.client.get_prompt("review", arguments)).messages
    return message.content.text


async def items(agent, **arguments):
    lines = (await prompt(agent, **arguments)).splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def propose(source, target, confidence):
    with ProjectContext.find().open() as memory:
        work = UnitOfWork(context_of(memory).view())
        ends = work.note(source), work.note(target), "relates_to"
        work.put_link(make_link(ends, "Perhaps", "local", confidence, "proposed"))
        work.view.commit(work.change([]))


async def test_an_agent_empties_the_queue_most_valuable_first():
    async with connect(in_process()) as agent:
        assert [one.name for one in (await agent.client.list_prompts()).prompts] == ["review"]
        assert "nothing to review" in await prompt(agent)
        need = await agent.add("requirements", "Tills keep selling with no network, says @ops.")
        texts = "Render pages centrally.", "Paint doors green.", "Cache prices locally."
        rule, weak, likely = [await agent.add("architecture", text) for text in texts]
        pair = {"source": need, "target": rule}
        await agent.call("cross_domain_review", action="accept", type="conflicts_with", **pair)
        propose(need, weak, 0.2)
        propose(need, likely, 0.4)

        finding, first, second = await items(agent, limit="")
        assert [one["link"]["target"] for one in (first, second)] == [likely, weak]
        assert await items(agent, limit="1", skip="1") == [first]
        assert "@" not in await prompt(agent)
        assert "@ops" in json.dumps(finding)

        await agent.call("cross_domain_review", action="dismiss", id=finding["finding"]["id"])
        for action, item in (("accept", first), ("reject", second)):
            ends = {end: item["link"][end] for end in pair}
            given = await agent.call(
                "cross_domain_review", action=action, seen=item["seen"], **ends
            )
        stale = {"action": "accept", "seen": second["seen"], **ends}
        refused = await agent.client.call_tool("cross_domain_review", stale)
        assert refused.is_error and "was rejected by an agent" in refused.content[0].text
        assert "nothing in this project's memory is waiting" in await prompt(agent)
        await agent.call("cross_domain_review", action="undo", id=given["verdict"])
        assert [item["seen"] for item in await items(agent)] == [second["seen"]]


async def test_a_wrong_request_is_refused_by_name():
    async with connect(in_process()) as agent:
        with pytest.raises(MCPError, match="limit"):
            await prompt(agent, limit="many")
    async with connect(in_process("code", cross_domain=False)) as agent:
        assert (await agent.client.list_prompts()).prompts == []
        with pytest.raises(MCPError, match="no prompt is named"):
            await prompt(agent)
