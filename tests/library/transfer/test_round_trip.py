import pytest

from fourfold.stores.sqlite import SqliteStore
from tests.library import notes
from tests.library.models import write_model
from tests.library.notes import (
    CEILING,
    CHANGE,
    CHOICE,
    DEMAND,
    NEED,
    OUTAGE,
    SUCCESSOR,
    add,
    between,
    edited,
    fact,
    get,
    ids,
    raised,
    spelled,
    story,
    write_lines,
)


@pytest.fixture
def save(tmp_path):
    return lambda memory: write_lines(tmp_path / "export.jsonl", memory.export())


def load(memory, file):
    recorded = memory.load(file)
    memory.catch_up()
    return recorded


def fill(memory):
    """Add an example of everything that a project can hold."""
    story(memory)
    add(memory, SUCCESSOR, CEILING, DEMAND, edited(NEED, content="Renew twice.\u2028図書\x00"))
    add(memory, fact("My car is in bay 4", private=True, author="ines"))
    for words in ("Which shelf?", "The top one.", "Agreed."):
        add(memory, fact(words, at="2025-01-01", attributes={"thread": "review"}))
    memory.retire([add(memory, fact("Gone", path="gone.md", changed="2025-01-01"))])
    memory.link("LIB-1", "ADR-1", accept=False)
    memory.undo(memory.revise("ADR-2", "Mistaken.").id)
    memory.settle(next(f.id for f in memory.findings() if f.type == "conflict"), "dismissed")
    memory.set_bookmarks({"place": "7"})
    memory.catch_up()


def answers(memory):
    return spelled(
        [memory.search(words) for words in ("kiosks", "which shelf", "automobile", "gone")],
        memory.search("loan online", as_of="2025-02-01"),
        memory.traverse("why a ledger?"),
        memory.get(["LIB-1", "ADR-1"], as_of="2025-04-30"),
        memory.status().but(project=""),
        memory.bookmarks(),
    )


@pytest.mark.slow
def test_an_import_restores_everything_and_twice_is_once(open_file, on_each_store, save, tmp_path):
    options = {"model": write_model(tmp_path / "model"), "viewer": "ines"}
    source, copy = open_file(**options), on_each_store(**options)
    fill(source)
    assert load(copy, save(source)).new == 12
    assert list(copy.export()) == list(source.export())
    assert answers(copy) == answers(source)
    assert load(copy, save(source)).unchanged == 12
    assert list(copy.export()) == list(source.export())


def test_a_private_note_stays_private(memory, open_file, save):
    id = add(memory, fact("My locker", private=True, author="ines"))
    load(open_file("copy"), save(open_file(viewer="ines")))
    assert ids(open_file("copy", viewer="omar").search("locker")) == []
    assert ids(open_file("copy", viewer="ines").search("locker")) == [id]


def test_an_empty_project_travels(memory, open_file, save):
    assert load(open_file("copy"), save(memory)).ids == []


def test_a_source_is_still_known_after_the_move(memory, open_file, save):
    add(memory, CHOICE)
    copy = open_file("copy")
    load(copy, save(memory))
    assert copy.add(CHOICE).outcome == "unchanged"


def test_notes_that_were_waiting_are_linked_after_the_move(memory, open_file, save):
    memory.record([CEILING, DEMAND])
    copy = open_file("copy")
    load(copy, save(memory))
    assert raised(copy) == ["conflict"]


def test_imported_notes_meet_those_that_were_there(memory, open_file, save):
    other = open_file("other")
    add(other, NEED, OUTAGE)
    add(memory, CHOICE, edited(NEED, content="Renew twice.", changed="2025-06-01"))
    recorded = load(other, save(memory))
    assert (recorded.new, recorded.changed) == (1, 1)
    assert len(get(other, "ADR-1").caveats) == 1
    assert [v.content for v in get(other, "LIB-1").history] == [NEED.content]


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.link("LIB-1", "ADR-1", accept=False),
        lambda m: m.link("LIB-1", "ADR-1", type="supports"),
        lambda m: m.link("ADR-2", "ADR-1", accept=False),
        lambda m: m.link("INC-1", "ADR-1", accept=False),
        lambda m: m.undo(m.revisions("ADR-1")[0].id),
        lambda m: m.settle(m.findings()[0].id, "dismissed"),
        lambda m: m.add(edited(DEMAND, status="dropped")),
        lambda m: m.add(edited(SUCCESSOR, content="Reports move to Postgres.")),
    ],
    ids=["reversed", "retyped", "supersession", "caveat", "undo", "dismissal", "drop", "edit"],
)
def test_an_old_export_undoes_nothing_that_happened_since(open_file, save, tmp_path, change):
    memory = open_file(model=write_model(tmp_path / "model"))
    story(memory)
    add(memory, SUCCESSOR, CEILING, DEMAND)
    memory.link("LIB-1", "ADR-1")
    old = save(memory)
    change(memory)
    before = list(memory.export())
    load(memory, old)
    assert list(memory.export()) == before


def test_a_colleagues_verdict_outranks_the_judges_here(memory, open_file, save):
    colleague = open_file("colleague")
    for each in (memory, colleague):
        add(each, NEED, CHOICE, CHANGE, SUCCESSOR)
    colleague.link("ADR-2", "ADR-1", accept=False)
    colleague.link("LIB-1", "ADR-1", type="supports")
    load(memory, save(colleague))
    assert between(memory, "LIB-1", "ADR-1") == {("supports", "accepted")}
    assert (get(memory, "ADR-1").status, raised(memory)) == ("active", [])


def test_an_import_that_was_interrupted_is_finished_by_the_next(
    memory, open_file, save, monkeypatch
):
    commit = SqliteStore.commit

    def all_but_links(store, project, change):
        if change.links:
            raise KeyboardInterrupt
        commit(store, project, change)

    story(memory)
    copy = open_file("copy")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(SqliteStore, "commit", all_but_links)
        patch.setattr("fourfold.transfer.exports.restoring.BATCH_SIZE", 1)
        copy.load(save(memory))
    kinds = {record["record"] for record in copy.export()}
    assert "note" in kinds and kinds.isdisjoint(("link", "revision"))
    copy.load(save(memory))
    assert get(copy, "ADR-1") == get(memory, "ADR-1")


def test_an_edit_that_was_taken_back_arrives_as_taken_back(open_file, tmp_path):
    here, there = open_file(), open_file("there")
    first = notes.edited(notes.CHOICE, changed="2025-02-10")
    there.add(first)
    for day, content in ((10, first.content), (11, "Index cards."), (12, first.content)):
        here.add(notes.edited(first, content=content, changed=f"2025-02-{day}"))
    there.load(notes.write_lines(tmp_path / "all.jsonl", here.export()))
    assert notes.get(there, "ADR-1").content == first.content
