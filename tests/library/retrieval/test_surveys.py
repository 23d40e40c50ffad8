import pytest

from fourfold import InputError
from tests.library import notes
from tests.library.notes import add, commit, decision, deploy, edited, get, sha
from tests.services.server.web.site import fill, propose


def refs(coverage, ids):
    return sorted(coverage.notes[id].ref for id in ids)


def row(coverage, ref):
    return next(
        t for t in coverage.matrix if t.requirement and refs(coverage, [t.requirement]) == [ref]
    )


def test_each_store_gives_the_same_surveys(on_each_store):
    fill(memory := on_each_store())
    propose(memory, "LIB-7", "ADR-9")
    coverage = memory.coverage()
    trace = row(coverage, "LIB-1")
    traced = [refs(coverage, ids) for ids in (trace.decisions, trace.code, trace.incidents)]
    assert traced == [["ADR-1"], [sha("writer")], ["INC-1"]]
    assert (
        refs(coverage, coverage.undecided) == refs(coverage, coverage.unbuilt) == ["LIB-2", "LIB-7"]
    )
    assert refs(coverage, coverage.unfounded) == ["ADR-9"]
    assert refs(coverage, coverage.unlearned) == ["INC-2"]
    assert [(event.note.ref, event.services) for event in memory.timeline().events] == [
        ("INC-2", ("hall",)),
        ("INC-1", ("kiosk",)),
        ("REL-4", ("kiosk",)),
        ("ADR-1", ("kiosk",)),
        ("ADR-9", ()),
    ]
    assert memory.agenda().matters[0].finding.type == "conflict"


def test_a_dropped_requirement_leaves_its_decision_unfounded_from_then_on(memory):
    add(memory, notes.NEED, notes.CHOICE, notes.WITHDRAWAL)
    now = memory.coverage()
    assert (refs(now, now.unfounded), now.totals["requirement"]) == (["ADR-1"], 0)
    assert memory.coverage(as_of="2025-03-01").unfounded == ()


def test_a_superseded_decision_or_a_branch_covers_nothing(memory):
    on_branch = commit("Renew for LIB-1", sha("b"), "2025-06-01", attributes={"branch": "renew"})
    add(memory, notes.NEED, notes.CHOICE, notes.CHANGE, notes.SUCCESSOR, on_branch)
    coverage = memory.coverage()
    trace = row(coverage, "LIB-1")
    assert "ADR-1" not in refs(coverage, trace.decisions)
    assert trace.code == ()


def test_an_incident_teaches_by_a_standing_revision_or_a_later_decision(memory):
    told = notes.story(memory)
    assert memory.coverage().unlearned == ()
    for revision in memory.revisions("ADR-1"):
        memory.undo(revision.id)
    assert memory.coverage().unlearned == (told.outage,)
    add(memory, decision("Give each kiosk a queue, after INC-1.", "ADR-5", "2025-04-20"))
    assert memory.coverage().unlearned == ()


def test_what_is_archived_is_not_surveyed(memory):
    fill(memory)
    propose(memory, "LIB-7", "ADR-9")
    memory.suppress(["ADR-9", "INC-2"])
    coverage = memory.coverage()
    assert (coverage.unfounded, coverage.unlearned) == ((), ())
    assert memory.timeline().total == 3
    assert all(note.ref != "ADR-9" for one in memory.agenda().matters for note in one.notes)


def test_the_timeline_narrows_by_service_and_period(memory):
    fill(memory)
    add(memory, deploy("Release 5", "REL-5", "2025-06-01T23:00Z", attributes={"service": "Kiosk"}))
    kiosk = memory.timeline("KIOSK", after="2025-03-20", before="2025-06-01", limit=2)
    assert [event.note.ref for event in kiosk.events] == ["REL-5", "INC-1"]
    assert (kiosk.total, kiosk.services) == (3, ("hall", "Kiosk"))
    assert memory.timeline("nowhere").events == ()
    with pytest.raises(InputError, match="after: 'soon' is not a date"):
        memory.timeline(after="soon")


def test_a_decision_is_under_the_service_that_it_names(memory):
    memory.name_subject("Bindery", "service")
    add(memory, decision("The Bindery gets its own printer.", "ADR-3", "2025-02-01"))
    assert [event.services for event in memory.timeline().events] == [("Bindery",)]


def test_a_dossier_tells_each_revision_as_before_and_after(memory):
    told = notes.story(memory)
    successor = add(memory, notes.SUCCESSOR)
    add(memory, edited(notes.CHOICE, status="superseded"))  # The source catches up.
    dossier = memory.dossier("ADR-1")
    caveat = next(step for step in dossier.steps if step.revision.caveat)
    assert "Kiosks froze" in caveat.after.context
    assert "Kiosks froze" not in caveat.before.context
    ending = next(step for step in dossier.steps if step.revision.status)
    assert (ending.before.status, ending.after.status) == ("accepted", "superseded")
    assert dossier.related.keys() >= {told.need, told.change, told.outage, successor}
    assert dossier.note == get(memory, "ADR-1")


def test_stale_code_builds_nothing_until_its_finding_is_dismissed(memory):
    need = add(memory, notes.NEED)
    change = add(
        memory, notes.CHOICE, edited(notes.CHANGE, content="Add the ledger for LIB-1 and ADR-1")
    )
    add(memory, notes.SUCCESSOR)
    coverage = memory.coverage()
    row = next(row for row in coverage.matrix if row.requirement == need)
    assert (coverage.unbuilt, row.code, row.stale) == ((need,), (), (change,))
    assert memory.coverage(as_of="2025-04-01").unbuilt == ()
    memory.settle(memory.findings()[0].id, "dismissed")
    assert memory.coverage().unbuilt == ()
