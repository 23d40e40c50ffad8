import json

import pytest

from fourfold import Memory
from fourfold_services.mcp.cross_domain_tools import MAX_LINKS
from tests.services.mcp.agent import MODES, connect, in_process
from tests.support.command import exported

pytestmark = pytest.mark.anyio

BRIEF = {"id", "domain", "kind", "ref", "title", "status", "at", "path", "passage"}
ODD = 'Größe of `rate-limit` 東京: "a" AND (b OR c*) \\ \'}) <b>x</b>'


@pytest.fixture(params=MODES)
async def agent(request):
    async with connect(in_process(), request.param) as agent:
        yield agent


async def test_an_add_replies_with_the_promised_fields_and_no_empty_others(agent):
    reply = await agent.call("code_add", content="Prices are kept in cents.")
    assert set(reply) - {"notices"} == {"note", "outcome", "links", "revisions", "findings"}
    assert set(reply["note"]) == BRIEF


async def test_an_add_records_where_and_from_whom_it_came(repository, folder):
    repository.git("config", "user.email", "dev@example.invalid")
    repository.git("remote", "add", "origin", "git@example.invalid:acme/shop.git")
    async with connect(in_process()) as agent:
        await agent.add("code", "Carts expire.", attributes={"paths": [str(folder / "cart.py")]})
    (note,) = exported("note")
    assert (note["repo"], note["source"]) == ("example.invalid/acme/shop", "mcp")
    assert (note["author"], note["attributes"]) == ("dev@example.invalid", {"paths": ["cart.py"]})


async def test_a_retried_write_makes_no_duplicate(agent):
    first, again = [await agent.call("code_add", content="Carts expire.") for _ in range(2)]
    assert (first["outcome"], again["outcome"]) == ("new", "unchanged")
    assert [note["id"] for note in exported("note")] == [first["note"]["id"]]


async def test_a_write_without_the_model_is_kept_and_the_reply_says_so(folder):
    async with connect(in_process(model=str(folder))) as agent:
        reply = await agent.call("code_add", content="Carts expire after a week.")
        assert await agent.find("code_search", query="carts") == [reply["note"]["id"]]
    assert "tokenizer.json" in " ".join(reply["notices"])


async def test_operators_in_a_query_are_text(agent):
    note = await agent.add("code", ODD)
    for query in ('"rate-limit', "rate-limit AND", "title:rate-limit*", "NOT (rate-limit", ODD):
        assert await agent.find("code_search", query=query) == [note]
    assert (await agent.call("cross_domain_get", ids=[note]))["notes"][0]["content"] == ODD


async def test_a_search_keeps_to_its_domain_and_its_filters(agent):
    tagged = await agent.add("code", "Retry refunds.", kind="convention", tags=["money"])
    old = await agent.add("code", "Retry uploads.", at="2020-01-01")
    await agent.add("architecture", "Retry everything.")
    assert set(await agent.find("code_search", query="retry")) == {tagged, old}
    assert await agent.find("code_search", query="retry", tags=["money"]) == [tagged]
    assert await agent.find("code_search", query="retry", kinds=["convention"]) == [tagged]
    assert await agent.find("code_search", query="retry", before="2021-01-01") == [old]


async def test_private_notes_and_other_projects_stay_unseen():
    async with connect(in_process(author="first")) as agent:
        note = await agent.add("code", "I prefer tabs.", private=True)
        assert await agent.find("code_search", query="tabs") == [note]
    for settings in ({"author": "second"}, {"author": "first", "project": "other"}):
        async with connect(in_process(**settings)) as agent:
            assert await agent.find("code_search", query="tabs") == []


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        (
            "code_add",
            {"content": "x", "titel": None},
            "titel: no such argument; did you mean title",
        ),
        ("code_add", {}, "content"),
        ("code_add", {"content": " "}, "content: must not be blank"),
        ("code_add", {"content": "x", "kind": "incident"}, "kind: 'incident' is not one of"),
        ("code_add", {"content": "x", "at": "soonish"}, "at: 'soonish' is not a date"),
        ("code_search", {"query": "x", "limit": 0}, "limit"),
        ("code_search", {"query": "x", "service": "a"}, "service: no such argument"),
        ("cross_domain_traverse", {}, "give question or start"),
        ("cross_domain_traverse", {"question": "x", "layers": ["love"]}, "layers: 'love'"),
        ("cross_domain_review", {"action": "accept", "source": "a"}, "accept needs target"),
        ("cross_domain_review", {"action": "undo", "id": "a", "reason": "b"}, "not reason"),
    ],
)
async def test_a_bad_call_names_its_cause_and_stores_nothing(folder, tool, arguments, said):
    async with connect(in_process()) as agent:
        assert said in await agent.refusal(tool, **arguments)
    assert list(folder.iterdir()) == []


async def test_nulls_and_quoted_json_are_understood(agent):
    await agent.add("code", "Carts expire.", title=None, tags="carts", attributes='{"coverage": 1}')
    (note,) = exported("note")
    assert (note["tags"], note["attributes"]) == (["carts"], {"coverage": 1})


async def test_questions_before_any_write_leave_no_store_and_say_what_to_do(agent, folder):
    chain = await agent.call("cross_domain_traverse", question="Why carts?")
    assert (chain["notes"], chain["links"], chain["findings"]) == ([], [], [])
    assert "fourfold ingest" in chain["notices"][0]
    assert (await agent.call("cross_domain_context", task="Change carts"))["text"] == ""
    assert "fourfold ingest" in await agent.refusal("cross_domain_get", ids=["abcd"])
    assert list(folder.iterdir()) == []


async def test_the_librarys_errors_reach_the_agent_and_its_faults_do_not(agent, monkeypatch):
    await agent.add("code", "Carts expire.")
    assert "ADR-99" in await agent.refusal("cross_domain_get", ids=["ADR-99"])
    monkeypatch.setattr(Memory, "search", lambda *_, **__: {}["a secret"])
    said = await agent.refusal("code_search", query="carts")
    assert "KeyError" in said
    assert "secret" not in said


async def test_a_server_outlives_its_store_being_away(folder):
    (folder / "mount").write_text("not a folder yet")
    async with connect(in_process(store="mount/memory.db")) as agent:
        assert "mount" in await agent.refusal("code_add", content="Carts expire.")
        (folder / "mount").unlink()
        note = await agent.add("code", "Carts expire.")
        assert await agent.find("code_search", query="carts") == [note]


async def test_history_holds_what_each_version_said_differently(agent):
    for days in ("seven", "thirty"):
        note = await agent.add("architecture", f"Keep carts {days} days.", title="T", ref="ADR-1")
    (whole,) = (await agent.call("cross_domain_get", ids=["ADR-1"]))["notes"]
    assert (whole["id"], whole["content"]) == (note, "Keep carts thirty days.")
    assert [old["content"] for old in whole["history"]] == ["Keep carts seven days."]
    assert "title" not in whole["history"][0]


@pytest.mark.slow
async def test_replies_stay_small_however_long_or_linked_the_notes_are():
    async with connect(in_process()) as agent:
        for edition in range(3):
            long = f"Edition {edition}. " + "Carts are kept in a table of their own. " * 500
            added = await agent.call("architecture_add", content=long, ref="ADR-1")
        for number in range(MAX_LINKS + 2):
            await agent.add("code", f"Step {number} of ADR-1 for carts", ref=f"{number:02}ab" * 10)
        found = await agent.call("architecture_search", query="carts")
        chain = await agent.call("cross_domain_traverse", start="ADR-1")
        pack = await agent.call("cross_domain_context", task="Carts table", budget=300)
        whole = await agent.call("cross_domain_get", ids=["ADR-1"])
    assert max(len(json.dumps(reply)) for reply in (added, found)) < 2_000
    assert len(json.dumps(chain)) < 8_000
    assert 0 < len(pack["text"]) < 300 * 5
    assert whole["notes"][0]["content"] == long
    assert len(whole["notes"][0]["links"]) == MAX_LINKS
    assert len(json.dumps(whole)) < 2 * len(long)
    assert len(whole["notices"]) == 2
