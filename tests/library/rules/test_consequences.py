from itertools import permutations

import pytest

from tests.library.notes import (
    CEILING,
    CHANGE,
    CHOICE,
    DEMAND,
    NEED,
    SUCCESSOR,
    WITHDRAWAL,
    add,
    between,
    commit,
    edited,
    get,
    raised,
    requirement,
    sha,
)

CAUSES = {
    "conflict": (CEILING, DEMAND),
    "orphaned_decision": (NEED, CHOICE, WITHDRAWAL),
    "stale_code": (CHOICE, CHANGE, SUCCESSOR),
}


def test_the_reply_to_the_note_that_causes_a_finding_holds_it(open_file):
    for type, (*earlier, last) in CAUSES.items():
        memory = open_file(type)
        add(memory, *earlier)
        assert [finding.type for finding in memory.add(last).findings] == [type]


@pytest.mark.parametrize("type", CAUSES)
def test_a_finding_is_the_same_whichever_note_came_first(open_file, type):
    batch = open_file("batch")
    batch.record(CAUSES[type])
    batch.catch_up()
    assert raised(batch) == [type]
    for number, order in enumerate(permutations(CAUSES[type])):
        memory = open_file(str(number))
        add(memory, *order)
        assert memory.findings() == batch.findings()


@pytest.mark.parametrize(
    ("type", "remedy"),
    [
        ("conflict", edited(DEMAND, content=DEMAND.content.replace("900", "90"))),
        ("conflict", edited(CEILING, content=CEILING.content.replace("200", "2000"))),
        ("conflict", edited(DEMAND, status="dropped")),
        ("orphaned_decision", requirement("Staff audit loans, by ADR-1.", "LIB-3", "2025-07-01")),
        ("orphaned_decision", edited(CHOICE, status="deprecated")),
        ("orphaned_decision", edited(WITHDRAWAL, content="Readers love LIB-1.")),
        ("stale_code", commit(f"This reverts commit {CHANGE.ref}.", sha("undo"), "2025-07-01")),
        ("stale_code", edited(SUCCESSOR, content="Move reports to Postgres.")),
    ],
)
def test_a_finding_resolves_itself_when_its_cause_goes(memory, type, remedy):
    add(memory, *CAUSES[type], remedy)
    assert (raised(memory), raised(memory, "resolved")) == ([], [type])


def test_a_finding_resolves_at_the_time_that_its_cause_went(memory):
    add(memory, CEILING, DEMAND, edited(DEMAND, status="dropped", changed="2025-04-01"))
    assert raised(memory, as_of="2025-03-15") == ["conflict"]
    assert raised(memory, as_of="2025-04-15") == []


def test_a_resolved_finding_returns_with_its_cause(memory):
    add(memory, CEILING, DEMAND, edited(DEMAND, status="dropped"), DEMAND)
    assert raised(memory, None) == raised(memory) == ["conflict"]


def test_retiring_a_limit_resolves_the_conflict(memory):
    add(memory, CEILING, DEMAND)
    memory.retire([get(memory, "CFG-1").id])
    memory.catch_up()
    assert raised(memory) == []
    assert ("conflicts_with", "accepted") not in between(memory, "LIB-2", "CFG-1")


def test_a_decision_with_one_requirement_left_is_no_orphan(memory):
    other = requirement("Staff audit loans, by ADR-1.", "LIB-3", "2025-01-20")
    add(memory, NEED, other, CHOICE, WITHDRAWAL)
    assert memory.findings(None) == []


@pytest.mark.parametrize("type", CAUSES)
def test_a_dismissed_finding_does_not_come_back(memory, type):
    add(memory, *CAUSES[type])
    dismissed = memory.settle(memory.findings()[0].id[:8], "dismissed", by="agent")
    add(memory, *(edited(draft, content=f"{draft.content}\n\nAgain.") for draft in CAUSES[type]))
    assert memory.findings(None) == [dismissed]


def test_a_dismissed_finding_can_be_reopened(memory):
    add(memory, CEILING, DEMAND)
    id = memory.settle(memory.findings()[0].id, "dismissed").id
    memory.settle(id, "open")
    assert [(f.id, f.state, f.until) for f in memory.findings(None)] == [(id, "open", None)]


def test_a_reopened_finding_ends_with_its_note(memory):
    add(memory, CEILING, DEMAND)
    memory.settle(memory.settle(memory.findings()[0].id, "dismissed").id, "open")
    add(memory, edited(DEMAND, status="dropped"))
    assert raised(memory) == []


@pytest.mark.parametrize(
    ("location", "then"),
    [("sqlite", "edited"), ("sqlite", "cause back and gone"), ("neo4j", "edited")],
    indirect=["location"],
)
def test_a_finding_that_was_reopened_without_a_cause_resolves_itself_again(on_each_store, then):
    memory = on_each_store()
    raised_limit = edited(CEILING, content=CEILING.content.replace("200", "2000"))
    add(memory, CEILING, DEMAND, raised_limit)
    (finding,) = memory.findings("resolved")
    memory.settle(finding.id, "open")
    add(memory, NEED)
    memory.link("LIB-2", "LIB-1")
    assert raised(memory) == ["conflict"]
    if then == "cause back and gone":
        add(memory, CEILING)
        assert [(f.id, f.origin) for f in memory.findings()] == [(finding.id, "local")]
    add(memory, edited(CEILING, content=CEILING.content.replace("200", "3000")))
    assert [(f.state, f.origin) for f in memory.findings(None)] == [("resolved", "local")]
