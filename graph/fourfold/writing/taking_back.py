"""Finds the verdict that a name stands for, and takes it back. Also undoes a judge's revision."""

from fourfold.errors import AccessError, InputError, NotFoundError, StaleVerdictError
from fourfold.graph.note_names import find_notes, resolve
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.records import Revision
from fourfold.model.replies import Records
from fourfold.rules import closing
from fourfold.writing import verdict_history
from fourfold.writing.record_names import only_match, visible_revisions, with_id_prefix
from fourfold.writing.retracting import Retraction, is_verdict
from fourfold.writing.verdict_commits import Outcome, VerdictWriter
from fourfold.writing.verdict_history import HistoryEntry, Ruled


def undo_revision(writer: VerdictWriter, id: str) -> Revision:
    def rule(work: UnitOfWork, view: View) -> Outcome[Revision]:
        return _undo(work, view, only_match("revision", id, visible_revisions(view)))

    return writer.commit(rule).results[0]


def take_back_named(writer: VerdictWriter, name: str, other: str | None) -> Records:
    """Take back the last verdict on a thing. Returns what it restored, as the reviewer sees it."""

    def rule(work: UnitOfWork, view: View) -> Outcome[object]:
        retraction = Retraction(work, writer.queued)
        if other is not None:
            a, b = (resolve(view, one, writer.repo) for one in (name, other))
            if not retraction.retract_links(a, b):
                raise InputError(f"there is no verdict on {a.name} and {b.name} to take back")
            return Outcome(None, [a.id, b.id])
        if with_id_prefix(name, view.findings(None)):
            finding = only_match("finding", name, view.findings(None))
            if not retraction.retract_finding(finding):
                raise InputError(f"there is no verdict on finding {finding.id} to take back")
            return Outcome(None, [finding.note])
        revision = _revision_named(view, name, writer.repo)
        return Outcome(None, [revision.note], _take_back_revision(work, view, revision))

    return writer.visible(writer.commit(rule).changed)


def take_back_entries(writer: VerdictWriter, entries: list[HistoryEntry]) -> Records:
    """Take back what still stands of a verdict in the history."""

    def rule(work: UnitOfWork, view: View) -> Outcome[None]:
        retraction, standing = Retraction(work, writer.queued), require_standing(work, entries)
        for entry in standing:
            first = entry.notes[0]
            if entry.on == "pair":
                retraction.retract_links(*view.notes(entry.notes).values())
            elif entry.on == "finding":
                retraction.retract_finding(
                    only_match("finding", entry.record, work.findings([first]))
                )
            else:
                view.note(first)
                _take_back_revision(
                    work, view, only_match("revision", entry.record, view.revisions(first))
                )
        return Outcome(None, [id for e in standing for id in e.notes[: 2 if e.on == "pair" else 1]])

    return writer.visible(writer.commit(rule).changed)


def require_standing(work: UnitOfWork, entries: list[HistoryEntry]) -> list[HistoryEntry]:
    """Return the entries of a verdict that still stand, or say why none does."""
    last = entries[-1]
    now = [verdict_history.standing_entry(work, entry.thing) for entry in entries]
    if standing := [entry for entry in now if entry and entry.verdict == last.verdict]:
        return standing
    stored = verdict_history.entries_on(work, last.thing)
    if any(entry.taken_back for entry in stored if entry.verdict == last.verdict):
        raise StaleVerdictError(f"verdict {last.verdict} has been taken back already")
    if later := now[-1]:
        raise StaleVerdictError(
            f"verdict {last.verdict} was replaced {verdict_history.who_and_when(later)}: "
            f"take back {later.verdict} first"
        )
    raise StaleVerdictError(
        f"verdict {last.verdict} no longer holds: a sync or an edit replaced it"
    )


def _revision_named(view: View, name: str, repo: str | None) -> Revision:
    """Find a revision by its id, or by the name of the blocker that it resolved."""
    if with_id_prefix(name, revisions := visible_revisions(view)):
        return only_match("revision", name, revisions)
    if not find_notes(view, name, repo):
        raise NotFoundError(f"no finding, revision or blocker has the id {name!r:.60}")
    note = resolve(view, name, repo)
    resolutions = (
        closing.supersessions_of(UnitOfWork(view), note.id) if note.kind == "blocker" else []
    )
    if not resolutions:
        raise InputError(f"{note.name} is no resolved blocker; for a link, name both its notes")
    return resolutions[-1]


def _take_back_revision(work: UnitOfWork, view: View, revision: Revision) -> Ruled | None:
    """Undo a revision, or restore one that was undone."""
    if not revision.undone:
        return _undo(work, view, revision).ruled
    _require_visible_evidence(work, view, revision)
    Retraction(work).retract_revision(revision)
    return None


def _undo(work: UnitOfWork, view: View, revision: Revision) -> Outcome[Revision]:
    """Undo a revision.

    One that a verdict made is removed. One that a judge made is kept and marked as undone, so
    that it is not made again.
    """
    _require_visible_evidence(work, view, revision)
    undone = revision.but(undone=True)
    if revision.undone or (
        is_verdict(revision.judge) and Retraction(work).retract_revision(revision)
    ):
        return Outcome(undone, [revision.note])
    work.put_revision(undone)
    if revision.trigger in ("resolution", "correction"):
        for link in (k for id in revision.evidence for k in work.between(revision.note, id)):
            if is_verdict(link.origin) and link.state == "accepted":
                work.drop_link(link)
    return Outcome(undone, [revision.note], Ruled.of_revision("undo", revision))


def _require_visible_evidence(work: UnitOfWork, view: View, revision: Revision) -> None:
    if view.scope.partial and revision not in work.revisions(revision.note):
        raise AccessError("that revision rests on a note which this token cannot read")
