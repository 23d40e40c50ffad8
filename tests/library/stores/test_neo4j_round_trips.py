"""How often the store waits for Neo4j, and that reading ahead and resending change nothing."""

import logging
import re
from dataclasses import replace
from itertools import pairwise

import neo4j
import pytest
from neo4j.exceptions import SessionExpired

from fourfold import Memory
from fourfold.graph.view import View
from fourfold.model.scope import Scope
from fourfold.stores.neo4j import reads
from fourfold.stores.neo4j.statements import joined
from fourfold.stores.records import Change, Filter
from fourfold.stores.remote import Wanted
from tests.library.models import write_model
from tests.library.notes import commit, sha, story
from tests.library.stores.records import day, finding, link, note


@pytest.fixture
def round_trips(caplog):
    """Runs a call, and counts how often a message of the driver is followed by the server's."""

    def round_trips(call):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "neo4j.io"):
            call()
        sides = [found[1] for m in caplog.messages if (found := re.match(r"\S+ +([CS]): ", m))]
        return [*pairwise(sides)].count(("C", "S"))

    return round_trips


def test_adding_a_commit_takes_at_most_eight_round_trips(neo4j_url, project, tmp_path, round_trips):
    with Memory(neo4j_url, project, model=write_model(tmp_path / "model")) as memory:
        story(memory)
        paths = {"paths": ["ledger.py"]}
        memory.add(commit("Index the ledger", sha("one"), "2025-06-01", attributes=paths))
        fix = commit("Fix the ledger, for ADR-1", sha("two"), "2025-06-02", attributes=paths)
        replies = []
        assert 0 < round_trips(lambda: replies.append(memory.add(fix))) <= 8
        assert len(replies[0].links) >= 2


def test_a_commit_whose_reply_was_lost_is_applied_once(neo4j_store, project, monkeypatch):
    run = neo4j.Session.run

    def run_and_lose_the_reply(session, *arguments):
        run(session, *arguments).consume()
        raise SessionExpired("the connection broke")

    neo4j_store.commit(project, Change(state={"k": "v"}))
    change = Change(stamps={"a": 0}, notes=[note("a")], word_counts={("code", "loan"): 1})
    with monkeypatch.context() as patch:
        patch.setattr(neo4j.Session, "run", run_and_lose_the_reply)
        neo4j_store.commit(project, change)
    assert neo4j_store.word_counts(project, ["loan"]) == {("code", "loan"): 1}
    assert neo4j_store.entries(project, ["a"])["a"].stamp == 1


def test_after_a_broken_connection_a_write_is_planned_again_before_it_is_sent(
    neo4j_store, project, monkeypatch, round_trips
):
    def commit():
        neo4j_store.commit(project, Change(state={"k": "v"}))

    def breaks(*_):
        raise SessionExpired("the connection broke")

    commit()
    assert round_trips(commit) == 1
    with monkeypatch.context() as patch:
        patch.setattr(neo4j.Session, "run", breaks)
        assert neo4j_store.state(project, "k") == {"k": "v"}
    assert round_trips(commit) > 1
    assert round_trips(commit) == 1


def test_a_view_that_read_ahead_answers_alike_and_with_no_round_trip(
    neo4j_store, project, round_trips
):
    notes = [note(id, at=day, keys=frozenset(["all", id])) for day, id in enumerate("abc")]
    notes.append(note("hidden", owner="ann", at=9, keys=frozenset(["all"])))
    change = Change(notes=notes, links=[link("a", "b"), link("b", "c")], state={"k": "v", "l": "w"})
    change.findings = [finding("f", "a", ["b"], type="stale_code"), finding("g", "c")]
    neo4j_store.commit(project, change)
    ids, newest = ["a", "b", "c"], (Filter("code", ("commit",)), 2)

    def readings(view):
        return (
            view.links(["a"]),
            view.findings(["b"]),
            view.lookup(["all", "none"], 2),
            view.lookup(["a"], 100),
            view.newest(*newest),
            view.stored_open_findings("stale_code"),
            view.state("k"),
        )

    ahead, answers = View(neo4j_store, Scope(project)), []
    ahead.read_ahead(
        Wanted(ids, ids, ids, ids, (), ["all", "a", "none"], 2, newest, ["stale_code"], ["k"])
    )
    assert round_trips(lambda: answers.extend(readings(ahead))) == 0
    assert all(answers) and tuple(answers) == readings(View(neo4j_store, Scope(project)))
    assert ahead.lookup(["all"], 3) == {"all": ["c", "b", "a"]}
    ahead.commit(Change(state={"k": "changed"}))
    assert ahead.state("k") == {"k": "changed"}


def test_the_newest_notes_are_found_without_reading_the_others(neo4j_store, project):
    neo4j_store.commit(project, Change(notes=[note(str(n), at=n) for n in range(100)]))
    scope, commits = Scope(project), Filter("code", ("commit",))
    statement, parameters = joined(
        [reads.newest(scope, commits, 2), reads.newest(scope, replace(commits, after=day(98)), 100)]
    )
    with neo4j_store._database._session() as session:
        steps = [session.run(f"PROFILE CYPHER 5 {statement}", all=parameters).consume().profile]
    for step in steps:
        steps += step.get("children", [])
    assert 0 < sum(step["dbHits"] for step in steps) < 100
