import pytest

from fourfold import InputError, NotFoundError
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
    edited,
    fact,
    get,
    ids,
    raised,
    spelled,
)


def private(draft, author="ines"):
    return edited(draft, private=True, author=author)


def every_read(memory):
    return spelled(
        memory.get(["LIB-1", "ADR-1", CHANGE.ref, "CFG-1"]),
        memory.findings(None),
        memory.revisions(),
        memory.search("loans ledger kiosks Postgres gateway ADR-2 INC-1"),
        memory.traverse("why a ledger? kiosks Postgres gateway"),
        memory.traverse("what broke in the last incident?"),
        memory.traverse(start="ADR-1"),
        memory.context("change the ledger, kiosks and gateway"),
        memory.add(CHOICE),
        memory.status().but(jobs=()),
    )


def test_private_notes_change_nothing_that_others_read(on_each_store):
    other, author = on_each_store(viewer="omar"), on_each_store(viewer="ines")
    add(other, NEED, CHOICE, CHANGE, CEILING)
    before = every_read(other)
    add(author, *map(private, [OUTAGE, SUCCESSOR, WITHDRAWAL, DEMAND]))
    author.link("INC-1", "LIB-1", reason="only I know")
    author.link("ADR-2", "ADR-1", type="supersedes")
    author.revise("INC-1", "My own suspicion.")
    assert every_read(other) == before


def test_the_jobs_of_private_notes_are_not_counted_for_others(open_file):
    open_file().record([private(OUTAGE)])
    assert open_file(viewer="omar").status().jobs == ()


def test_the_author_reads_a_private_note_with_its_links_and_findings(open_file):
    author = open_file(viewer="ines")
    id = add(author, CEILING, private(DEMAND))
    assert id in ids(author.search("catalogue gateway"))
    assert id in ids(author.traverse(start="CFG-1"))
    assert get(author, id).private
    assert raised(author) == ["conflict"]


def test_a_private_note_is_found_in_a_domain_that_has_no_other(open_file):
    author = open_file(viewer="ines")
    id = add(author, private(fact("I keep forgetting the stacks key")))
    assert ids(author.search("stacks")) == [id]


def test_a_private_note_revises_nothing_even_for_its_author(open_file):
    author = open_file(viewer="ines")
    add(author, NEED, CHOICE, *map(private, [OUTAGE, SUCCESSOR, WITHDRAWAL]))
    assert between(author, "INC-1", "ADR-1") == {("affects", "accepted")}
    with pytest.raises(InputError, match="revises nothing"):
        author.revise("ADR-1", "It froze.", evidence=["INC-1"])
    assert author.revisions() == []


def test_a_private_limit_warns_nobody(open_file):
    author, other = open_file(viewer="ines"), open_file(viewer="omar")
    add(author, private(CEILING))
    reply = other.add(DEMAND)
    assert (reply.links, reply.limits, reply.findings, reply.related) == ((), (), (), ())
    author.link("LIB-2", "CFG-1", type="conflicts_with")
    assert other.findings(None) == []


def test_others_cannot_name_a_private_note_or_what_hangs_on_it(open_file):
    author, other = open_file(viewer="ines"), open_file(viewer="omar")
    id = add(author, CEILING, private(DEMAND))
    revision, (finding,) = author.revise(id, "Ask the vendor."), author.findings()
    for attempt in (
        lambda: other.get([id]),
        lambda: other.get([id[:5]]),
        lambda: other.traverse(start="LIB-2"),
        lambda: other.link(id, "CFG-1"),
        lambda: other.revise(id, "Mine now."),
        lambda: other.undo(revision.id),
        lambda: other.settle(finding.id, "dismissed"),
    ):
        with pytest.raises(NotFoundError):
            attempt()


def test_a_private_note_cannot_overwrite_or_hide_a_shared_one(open_file):
    memory = open_file()
    add(memory, CHOICE, private(edited(CHOICE, content="Index cards.")), CHANGE)
    assert get(memory, "ADR-1").content == CHOICE.content
    assert between(memory, CHANGE.ref, "ADR-1") == {("implements", "accepted")}
