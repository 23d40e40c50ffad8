import pytest

from tests.services.mcp.agent import connect, in_process
from tests.support.command import exported

pytestmark = pytest.mark.anyio


@pytest.fixture
async def agent():
    async with connect(in_process()) as agent:
        yield agent


@pytest.fixture
async def pair(agent):
    need = await agent.add("requirements", "Tills keep selling with no network.")
    return {"source": need, "target": await agent.add("architecture", "Render pages centrally.")}


async def review(agent, action, **arguments):
    return await agent.call("cross_domain_review", action=action, **arguments)


async def test_a_link_is_added_retyped_and_rejected(agent, pair):
    (link,) = (await review(agent, "accept", **pair, type="relates_to", reason="Same tills"))[
        "links"
    ]
    assert (link["origin"], link["state"], link["reason"]) == ("agent", "accepted", "Same tills")
    await review(agent, "accept", **pair, type="decided_by")
    assert [k["type"] for k in exported("link") if k["state"] == "accepted"] == ["decided_by"]
    await review(agent, "reject", **pair)
    assert {link["state"] for link in exported("link")} == {"rejected"}


async def test_an_accepted_conflict_raises_a_finding_that_can_be_settled(agent, pair):
    (finding,) = (await review(agent, "accept", **pair, type="conflicts_with"))["findings"]
    assert (finding["type"], finding["state"]) == ("conflict", "open")
    assert (finding["note"], finding["against"]) == (pair["source"], [pair["target"]])
    for action, state in (("resolve", "resolved"), ("dismiss", "dismissed"), ("reopen", "open")):
        await review(agent, action, id=finding["id"])
        assert [one["state"] for one in exported("finding")] == [state]


async def test_a_context_is_revised_and_the_revision_undone(agent, pair):
    async def context():
        return (await agent.call("cross_domain_get", ids=[pair["target"]]))["notes"][0]["context"]

    reply = await review(
        agent, "revise", id=pair["target"], context="Not for kiosks.", evidence=[pair["source"]]
    )
    (revision,) = reply["revisions"]
    assert (revision["judge"], revision["evidence"]) == ("agent", [pair["source"]])
    assert "Not for kiosks." in await context()
    await review(agent, "undo", id=revision["id"])
    assert "kiosks" not in await context()


async def test_a_verdict_on_a_link_is_undone_with_its_finding(agent, pair):
    before = exported("link")
    await review(agent, "accept", **pair, type="conflicts_with")
    await review(agent, "undo", **pair)
    assert (exported("link"), exported("finding")) == (before, [])
