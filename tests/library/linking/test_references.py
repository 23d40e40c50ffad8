import pytest

from fourfold import Draft


def decide(memory, ref, content, at="2025-01-01"):
    return memory.add(Draft(domain="architecture", ref=ref, content=content, at=at)).note.id


def commits(memory, message, count):
    drafts = (
        Draft(domain="code", kind="commit", content=f"{message} part{n}") for n in range(count)
    )
    ids = memory.record(drafts).ids
    memory.catch_up()
    return set(ids)


def cited(memory, id):
    return {k.other(id) for k in memory.get([id])[0].links if k.origin == "reference"}


def test_commits_and_a_decision_that_cite_one_ticket_are_linked(memory):
    ids = commits(memory, "SHIP-12 rework", 3)
    assert cited(memory, decide(memory, "ADR-1", "Use paper maps. Tracked in SHIP-12.")) == ids


def test_an_epic_links_nothing(memory):
    commits(memory, "SHIP-12 rework", 45)
    assert cited(memory, decide(memory, "ADR-1", "Use paper maps. Tracked in SHIP-12.")) == set()


def test_the_name_of_a_standard_is_not_a_ticket(memory):
    commits(memory, "Decode as UTF-8", 2)
    assert cited(memory, decide(memory, "ADR-1", "Manifests are UTF-8.")) == set()


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("This supersedes ADR-001.", "superseded"),
        ("ADR-1 is superseded; we move on.", "superseded"),
        ("ADR 1 no longer applies.", "superseded"),
        ("This does not supersede ADR-1.", "active"),
        ("This partly supersedes ADR-1.", "active"),
        ("See ADR-1.", "active"),
    ],
)
def test_the_words_around_a_reference_say_whether_it_supersedes(memory, words, status):
    old = decide(memory, "ADR-1", "Use paper maps.")
    new = decide(memory, "ADR-2", f"Buy plotters. {words}", at="2025-02-01")
    assert (memory.get([old])[0].status, cited(memory, new)) == (status, {old})
