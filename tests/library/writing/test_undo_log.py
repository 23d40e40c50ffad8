"""A verdict can be taken back whole."""

import random
from contextlib import closing

import pytest

from fourfold import InputError, NotFoundError
from fourfold.model.access import Access
from fourfold.stores.opening import open_store
from tests.library.notes import (
    CEILING,
    CHANGE,
    CHOICE,
    DEMAND,
    NEED,
    OUTAGE,
    SUCCESSOR,
    WITHDRAWAL,
    add,
    between,
    config,
    decision,
    edited,
    get,
    raised,
    requirement,
    write_lines,
)

BLOCKER = edited(config("The kiosk certificate has expired."), kind="blocker")
ALIKE = (
    requirement("Patrons reserve a study room for an evening.", "LIB-3", "2025-01-12"),
    decision("Study room bookings live in a calendar table.", "ADR-3", "2025-02-12"),
    decision("Evening opening hours come from the room calendar.", "ADR-4", "2025-02-14"),
)
PROJECT = (NEED, CHOICE, CHANGE, OUTAGE, SUCCESSOR, WITHDRAWAL, CEILING, DEMAND, BLOCKER, *ALIKE)


def links(memory):
    return [line for line in memory.export() if line["record"] == "link"]


def some_verdict(memory, notes, pick):
    """Give a verdict, and return the names by which it can be taken back."""
    revisions = [r for r in memory.revisions() if not r.undone and r.judge == "local"]
    kind = pick(["link", "link", "pair", "finding", "revise", "revision", "blocker"])
    if kind == "finding":
        finding = pick(memory.findings(None))
        memory.settle(finding.id, pick(["resolved", "dismissed"]))
        return (finding.id,)
    if kind == "revise":
        return (memory.revise(pick(notes), f"Line {pick(range(1000))}").id,)
    if kind == "revision":
        return (memory.undo(pick(revisions).id).id,)
    if kind == "blocker":
        memory.resolve(notes[PROJECT.index(BLOCKER)], pick([None, *notes[:3]]))
        return (notes[PROJECT.index(BLOCKER)],)
    link = pick(links(memory))
    ends = (link["source"], link["target"]) if kind == "link" else (pick(notes), pick(notes))
    type = pick([None, None, "supersedes", "conflicts_with", "supports", "implements"])
    memory.link(*ends, accept=pick([True, False]), type=type, by=pick(["agent", "person"]))
    return ends


@pytest.mark.slow
@pytest.mark.parametrize(
    ("location", "seed", "rounds"),
    [("sqlite", 2, 10), ("sqlite", 6, 10), ("neo4j", 1, 2)],
    indirect=["location"],
)
def test_verdicts_that_are_taken_back_leave_the_export_as_it_was(on_each_store, seed, rounds):
    memory, pick = on_each_store(), random.Random(seed).choice
    notes = [add(memory, draft) for draft in PROJECT]
    given = 0
    for _ in range(rounds):
        taken = []
        for _ in range(pick([1, 2, 3])):
            before = list(memory.export())
            try:
                named = some_verdict(memory, notes, pick)
            except InputError:
                continue
            taken += [(named, before)] * (list(memory.export()) != before)
        for named, before in reversed(taken):
            memory.take_back(*named)
            assert list(memory.export()) == before
        given += len(taken)
    assert given >= rounds


@pytest.mark.parametrize("state", ["dismissed", "resolved"])
def test_a_reopened_conflict_has_its_link_and_can_resolve_itself(on_each_store, state):
    memory = on_each_store()
    add(memory, CEILING, DEMAND)
    (finding,), before = memory.findings(), list(memory.export())
    memory.settle(finding.id, state)
    assert memory.settle(finding.id, "open") == finding
    assert list(memory.export()) == before
    add(memory, edited(CEILING, content=CEILING.content.replace("200", "2000")))
    assert raised(memory) == []


def test_code_is_not_stale_while_the_supersession_is_undone(memory):
    add(memory, CHOICE, CHANGE, SUCCESSOR)
    (revision,) = memory.revisions("ADR-1")
    memory.undo(revision.id)
    assert raised(memory) == []
    memory.take_back(revision.id)
    assert raised(memory) == ["stale_code"]


def test_what_happened_since_the_verdict_stands(memory):
    add(memory, CEILING, DEMAND)
    (finding,) = memory.findings()
    memory.settle(finding.id, "dismissed")
    add(memory, edited(CEILING, content=CEILING.content.replace("200", "2000")))
    memory.take_back(finding.id)
    assert raised(memory) == []
    assert ("conflicts_with", "accepted") not in between(memory, "LIB-2", "CFG-1")
    for named in ([finding.id], ["LIB-2", "CFG-1"]):
        with pytest.raises(InputError, match="no verdict"):
            memory.take_back(*named)


def test_verdicts_are_taken_back_after_an_import(open_file, tmp_path):
    memory, other = open_file(), open_file("other")
    add(memory, *PROJECT)

    def judged(memory):
        shown = ("source", "target", "type", "state", "origin", "confidence")
        return [[link[name] for name in shown] for link in links(memory)], memory.findings(None)

    before = judged(memory)
    doubt = next(link for link in links(memory) if link["state"] == "proposed")
    conflict = next(finding for finding in memory.findings() if finding.type == "conflict")
    named = [(doubt["source"], doubt["target"]), ("INC-1", "ADR-1"), (conflict.id,)]
    memory.link(*named[0], accept=False)
    memory.link(*named[1], accept=False)
    memory.settle(conflict.id, "dismissed")
    other.load(write_lines(tmp_path / "all.jsonl", memory.export()))
    for one in named:
        other.take_back(*one)
    assert judged(other) == before


def test_taking_back_reaches_other_clones(open_file):
    ours, theirs, pages = open_file("ours"), open_file("theirs"), {}

    def sync():
        for memory in (ours, theirs):
            pages.update(memory.exchange(pages).pages)
            memory.catch_up()

    add(ours, CEILING, DEMAND, NEED, CHOICE)
    sync()
    (finding,), before = theirs.findings(), links(theirs)
    ours.settle(finding.id, "dismissed")
    ours.link("LIB-1", "ADR-1", accept=False)
    sync()
    assert raised(theirs) == []
    ours.take_back(finding.id)
    ours.take_back("LIB-1", "ADR-1")
    sync()
    assert (theirs.findings(), links(theirs)) == ([finding], before)


def test_only_those_who_see_and_may_write_take_a_verdict_back(open_file):
    ines, omar = open_file(viewer="ines"), open_file(viewer="omar")
    own = add(ines, NEED, CHOICE, edited(ALIKE[0], private=True, author="ines"))
    ines.link(own, "ADR-1")
    ines.link("LIB-1", "ADR-1", accept=False)
    with pytest.raises(NotFoundError):
        omar.take_back(own, "ADR-1")
    for access in (Access(read_only=True), Access(domains=("architecture",))):
        with pytest.raises(InputError):
            omar._for_caller("omar", access, None).take_back("LIB-1", "ADR-1")
    assert [link.origin for link in omar.take_back("LIB-1", "ADR-1").links] == ["reference"]


def test_a_purge_leaves_no_words_to_be_restored(memory, tmp_path):
    add(memory, NEED, CHOICE, OUTAGE)
    memory.link("INC-1", "ADR-1", accept=False)
    memory.purge([get(memory, "INC-1").id])
    with closing(open_store(tmp_path / "library.db", None)) as store:
        assert "starved" not in str(store.state("library", ""))
