from itertools import pairwise

import pytest

from fourfold import Draft, InputError, Memory, NotFoundError
from tests.library.notes import CHANGE, NEED, add, commit, decision, edited, fact, get, sha


def test_ids_are_the_same_in_every_project_and_store(open_file, tmp_path):
    with Memory(tmp_path / "clone.db", "elsewhere", model=None) as clone:
        assert add(open_file("one"), NEED) == add(open_file("two"), NEED) == add(clone, NEED)


def test_ids_do_not_change_between_releases(memory):
    drafts = [NEED, CHANGE, fact("Shelves", repo="a/b", path="README.md"), fact("Fines are capped")]
    assert memory.record(drafts).ids == [
        "166372e5af2855d1",
        "e8527c6563a6b94f",
        "2a6fada9bfd80c16",
        "e11cb4658a60a765",
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            CHANGE,
            Draft(domain="code", content="x", ref=CHANGE.ref.upper(), repo="fork", source="mcp"),
        ),
        (NEED, edited(NEED, ref=" lib-1 ", repo="another", author="ines")),
        (decision("a", "ADR-7"), decision("b", "adr 0007")),
        (fact("a", path="docs/holds.md"), fact("b", path="./docs//holds.md")),
        (fact("a", path="docs/holds.md"), fact("b", path="docs\\holds.md")),
        (fact("a", path="old.md"), fact("a", path="new.md", first_path="old.md")),
        (fact("Fines\nare capped"), fact("Fines\r\nare capped\n")),
    ],
    ids=["sha", "ticket", "adr", "dotted path", "windows path", "renamed file", "line ends"],
)
def test_every_way_in_agrees_on_one_source(memory, one, other):
    assert add(memory, one) == add(memory, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (decision("a", "ADR-7", repo="desk"), decision("a", "ADR-7", repo="kiosk")),
        (fact("a", path="README.md", repo="desk"), fact("a", path="README.md", repo="kiosk")),
        (fact("a", attributes={"thread": 1}), fact("a", attributes={"thread": 2})),
        (fact("a"), decision("a")),
        (fact("a"), edited(fact("a"), domain="code")),
        (fact("a"), fact("a", author="ines", private=True)),
        (fact("a", author="omar", private=True), fact("a", author="ines", private=True)),
    ],
    ids=["adr by repo", "path by repo", "thread", "kind", "domain", "private", "private by author"],
)
def test_different_sources_are_different_notes(memory, one, other):
    assert add(memory, one) != add(memory, other)


def test_a_note_answers_to_its_id_a_prefix_its_ref_and_its_path(open_file):
    memory = open_file()
    id = add(memory, decision("Lend e-books", "ADR-3", path="docs/adr/0003-e-books.md"))
    names = [id, id[:6], id[:6].upper(), "adr-0003", "docs/adr/0003-e-books.md", "0003-e-books.md"]
    assert [note.id for note in memory.get(names)] == [id] * len(names)


def test_a_commit_answers_to_a_short_sha(memory):
    id = add(memory, CHANGE, commit("Another", sha("another")), CHANGE)
    assert get(memory, CHANGE.ref[:8]).id == id


@pytest.mark.slow
def test_a_prefix_of_two_ids_is_refused_with_both(memory):
    recorded = sorted(memory.record(fact(f"Shelf {n}") for n in range(700)).ids)
    a, b = next((a, b) for a, b in pairwise(recorded) if a[:4] == b[:4])
    with pytest.raises(InputError, match="fits 2 notes") as refusal:
        memory.get([a[:4]])
    assert a in str(refusal.value)
    assert b in str(refusal.value)


@pytest.mark.parametrize("name", ["", "LIB-404", "0000000", "%", "a\x00b", "\ud800", "x" * 5_000])
def test_an_unknown_name_is_not_found(memory, name):
    add(memory, NEED)
    with pytest.raises(NotFoundError, match="no note has"):
        memory.get([name])
