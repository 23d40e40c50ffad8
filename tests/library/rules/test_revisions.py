import pytest

from fourfold import InputError, NotFoundError
from tests.library.notes import (
    CHOICE,
    NEED,
    OUTAGE,
    SUCCESSOR,
    add,
    edited,
    get,
    ids,
    story,
)


def test_an_incident_gives_the_decision_a_caveat_that_cites_it(open_file):
    memory = open_file()
    choice = add(memory, NEED, CHOICE)
    added = memory.add(OUTAGE)
    (revision,) = added.revisions
    assert (revision.note, revision.evidence) == (choice, (added.note.id,))
    note = get(memory, choice)
    assert "Kiosks froze" in note.caveats[0]
    assert note.caveats[0] in note.context
    assert (note.content, note.history) == (CHOICE.content, ())
    assert memory.revisions("LIB-1") == []


def test_a_revision_is_searchable_until_it_is_undone(on_each_store):
    memory = on_each_store()
    choice = story(memory).choice
    assert ids(memory.search("kiosks", "architecture")) == [choice]
    memory.undo(memory.revisions(choice)[0].id[:8])
    assert ids(memory.search("kiosks", "architecture")) == []
    assert get(memory, choice).caveats == ()


def test_a_revision_is_still_searchable_after_an_edit(memory):
    choice = story(memory).choice
    add(memory, edited(CHOICE, content="One embedded database."))
    assert ids(memory.search("kiosks", "architecture")) == [choice]


def test_an_undone_revision_is_listed_and_never_made_again(memory):
    story(memory)
    undone = memory.undo(memory.revisions("ADR-1")[0].id)
    add(memory, edited(OUTAGE, content=f"{OUTAGE.content} Twice."))
    add(memory, edited(CHOICE, content=f"{CHOICE.content} Still."))
    memory.link("INC-1", "ADR-1", accept=False)
    memory.link("INC-1", "ADR-1")
    assert memory.revisions("ADR-1") == [undone]
    assert get(memory, "ADR-1").caveats == ()


def test_undoing_a_supersession_makes_the_note_current(memory):
    add(memory, CHOICE, SUCCESSOR)
    memory.undo(memory.revisions("ADR-1")[0].id)
    assert (get(memory, "ADR-1").status, get(memory, "ADR-1").superseded_by) == ("active", ())


def test_revisions_are_listed_newest_first(memory):
    story(memory)
    add(memory, SUCCESSOR)
    assert [r.trigger for r in memory.revisions()] == ["supersession", "significant incident"]
    assert len(memory.revisions(limit=1)) == 1


def test_a_person_adds_context_once_however_often_they_retry(memory):
    need = story(memory).need
    first = memory.revise("LIB-1", "Periodicals are\nexempt.", evidence=["INC-1"])
    assert memory.revise("LIB-1", "Periodicals are exempt.", evidence=["INC-1"]) == first
    assert get(memory, need).context == "Periodicals are exempt."
    assert ids(memory.search("periodicals", "requirements")) == [need]


def test_a_bad_revision_is_refused(memory):
    story(memory)
    with pytest.raises(InputError, match="blank"):
        memory.revise("LIB-1", " ")
    with pytest.raises(NotFoundError, match="INC-9"):
        memory.revise("LIB-1", "So.", evidence=["INC-9"])
    with pytest.raises(NotFoundError, match="no revision"):
        memory.undo("")
    assert memory.revisions("LIB-1") == []
