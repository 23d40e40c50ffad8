"""Applies the verdicts of agents and people.

A verdict outranks the local and LLM judges, which never undo it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Literal, TypeVar, get_args

from fourfold.errors import AccessError, InputError, NotFoundError
from fourfold.graph.note_names import find_notes, resolve
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking.judges import tuning
from fourfold.model.drafts import MAX_LINE
from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note, Revision
from fourfold.model.replies import Records
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import LINK_TYPES, FindingState, LinkType
from fourfold.retrieval.details import revised_notes
from fourfold.rules import closing, consequences, subjects
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_building
from fourfold.schema.triggers import is_valid_evidence, may_supersede
from fourfold.stores.records import Job
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.secrets import mask
from fourfold.text.words import replace_surrogates
from fourfold.writing import undo_log
from fourfold.writing.retracting import Retraction, is_verdict

T = TypeVar("T")
Identified = TypeVar("Identified", Finding, Revision)


@dataclass(frozen=True, slots=True)
class _VerdictResult(Generic[T]):
    result: T
    concerned: list[str]
    key: str | None = None
    """Its key in the undo log. None for a verdict that is being taken back."""
    rejudged: set[str] = field(default_factory=set)


class Verdicts:
    """Applies one reviewer's verdicts, each in its own transaction."""

    def __init__(
        self,
        view: Callable[[], View],
        by: Literal["agent", "person"],
        now: datetime,
        repo: str | None,
    ) -> None:
        self._view, self._by, self._now, self._repo = view, by, now, repo
        self.queued: set[str] = set()
        """The notes that now wait for the local judge."""

    def link(
        self, source: str, target: str, accept: bool, type: LinkType | None, reason: str
    ) -> Link:
        if type is not None and type not in LINK_TYPES:
            raise InputError(f"type: use one of {', '.join(LINK_TYPES)}")
        reason = _clean_line("reason", reason)

        def rule(work: UnitOfWork, view: View) -> _VerdictResult[Link]:
            a, b = (resolve(view, name, self._repo) for name in (source, target))
            if a.id == b.id:
                raise InputError("source and target are the same note")
            stored = work.between(a.id, b.id)
            known = view.visible(stored) if view.scope.partial else stored
            ends = _link_ends(a, b, type, known)
            same = next((k for k in known if k.key == (ends[0].id, ends[1].id, ends[2])), None)
            said = reason or (same.reason if same else f"stated by the {self._by}")
            ruled = link_building.make_link(
                ends, said, self._by, float(accept), "accepted" if accept else "rejected"
            )
            if same:  # Keep the link's start date, even if its notes have been edited since.
                ruled = ruled.but(since=same.since)
            for old in known:
                if not (a.private or b.private):
                    tuning.record_verdict(work, old, accept, type)
                if not accept and type is None:
                    work.put_link(old.but(state="rejected", confidence=0.0, origin=self._by))
                elif accept and (old.type == "conflicts_with") == (ruled.type == "conflicts_with"):
                    work.drop_link(old)
            work.put_link(ruled)
            if "subject" in (a.kind, b.kind):
                subjects.link_mentions(work, [a.id, b.id])
            return _VerdictResult(ruled, [a.id, b.id], undo_log.pair_key(ruled.ends))

        return self._commit(rule)

    def revise(self, name: str, context: str, evidence: Sequence[str]) -> Revision:
        context = _clean_line("context", context)
        if not context:
            raise InputError("context: must not be blank")

        def rule(work: UnitOfWork, view: View) -> _VerdictResult[Revision]:
            note, *cited = (resolve(view, n, self._repo) for n in (name, *evidence))
            if not all(map(is_valid_evidence, cited)):
                raise InputError("evidence: a private note, or work on a branch, revises nothing")
            id = digest("revision", note.id, context)
            known = next((r for r in work.revisions(note.id) if r.id == id and not r.undone), None)
            revision = known or Revision(
                id=id,
                note=note.id,
                evidence=tuple(other.id for other in cited),
                trigger="verdict",
                judge=self._by,
                at=max(self._now, *(other.at for other in (note, *cited))),
                context=context,
            )
            work.put_revision(revision)
            shown = revision.but(evidence=tuple(view.notes(revision.evidence)))
            return _VerdictResult(shown, [], undo_log.record_key(id))

        return self._commit(rule)

    def resolve(self, name: str, evidence: str | None) -> Revision:
        def rule(work: UnitOfWork, view: View) -> _VerdictResult[Revision]:
            blocker = resolve(view, name, self._repo)
            cause = resolve(view, evidence, self._repo) if evidence else None
            if blocker.kind != "blocker":
                raise InputError(f"{blocker.name} is a {blocker.kind}, not a blocker")
            if cause and not closing.may_end(cause, blocker):
                raise InputError("evidence: a private note, or work on a branch, revises nothing")
            id = revision_id(blocker.id, cause.id if cause else "")
            known = next(
                (r for r in closing.supersessions_of(work, blocker.id) if r.id == id), None
            )
            revision = known or closing.end_note(work, blocker, cause, self._by, self._now)
            return _VerdictResult(revision, [], undo_log.record_key(id))

        return self._commit(rule)

    def undo(self, id: str) -> Revision:
        def rule(work: UnitOfWork, view: View) -> _VerdictResult[Revision]:
            return self._undo_revision(
                work, view, _only_match("revision", id, _visible_revisions(view))
            )

        return self._commit(rule)

    def settle(self, id: str, state: FindingState) -> Finding:
        if state not in get_args(FindingState):
            raise InputError(f"state: use one of {', '.join(get_args(FindingState))}")

        def rule(work: UnitOfWork, view: View) -> _VerdictResult[Finding]:
            found = _only_match("finding", id, view.findings(None))
            key: str | None = undo_log.record_key(found.id)
            # Reopening takes back the verdicts that settled the finding, so that it can still be
            # resolved automatically.
            while state == "open" != found.state and Retraction(work).retract_finding(found):
                found, key = next(f for f in work.findings([found.note]) if f.id == found.id), None
            if found.state != state or (state != "open" and found.origin != self._by):
                until = None if state == "open" else max(self._now, found.since)
                found = found.but(state=state, origin=self._by, until=until)
                work.put_finding(found)
            return _VerdictResult(found, [found.note], key)

        settled = self._commit(rule)
        return next(
            (f for f in self._view().findings([settled.note]) if f.id == settled.id), settled
        )

    def take_back(self, name: str, other: str | None) -> Records:
        """Take back a verdict. Returns the restored records that the reviewer can see."""

        def rule(work: UnitOfWork, view: View) -> _VerdictResult[UnitOfWork]:
            retraction = Retraction(work)
            if other is not None:
                a, b = (resolve(view, one, self._repo) for one in (name, other))
                if not retraction.retract_links(a, b):
                    raise InputError(f"there is no verdict on {a.name} and {b.name} to take back")
                return _VerdictResult(work, [a.id, b.id], None, retraction.rejudged)
            if _with_id_prefix(name, view.findings(None)):
                finding = _only_match("finding", name, view.findings(None))
                if not retraction.retract_finding(finding):
                    raise InputError(f"there is no verdict on finding {finding.id} to take back")
                return _VerdictResult(work, [finding.note])
            revision = self._revision_named(view, name)
            if revision.undone:
                _require_visible_evidence(work, view, revision)
                retraction.retract_revision(revision)
                return _VerdictResult(work, [revision.note])
            undone = self._undo_revision(work, view, revision)
            return _VerdictResult(work, undone.concerned, undone.key)

        _, restored = self._commit(rule).difference()
        view = self._view()
        revised = view.notes(revision.note for revision in restored.revisions)
        ids = {revision.id for revision in restored.revisions}
        findings = view.findings({finding.note for finding in restored.findings})
        return Records(
            links=tuple(view.visible(restored.links)),
            revisions=tuple(r for id in revised for r in view.revisions(id) if r.id in ids),
            findings=tuple(finding for finding in findings if finding in restored.findings),
        )

    def _revision_named(self, view: View, name: str) -> Revision:
        """Find a revision by its id, or by the name of the blocker that it resolved."""
        if _with_id_prefix(name, revisions := _visible_revisions(view)):
            return _only_match("revision", name, revisions)
        if not find_notes(view, name, self._repo):
            raise NotFoundError(f"no finding, revision or blocker has the id {name!r:.60}")
        note = resolve(view, name, self._repo)
        resolutions = (
            closing.supersessions_of(UnitOfWork(view), note.id) if note.kind == "blocker" else []
        )
        if not resolutions:
            raise InputError(f"{note.name} is no resolved blocker; for a link, name both its notes")
        return resolutions[-1]

    def _undo_revision(
        self, work: UnitOfWork, view: View, revision: Revision
    ) -> _VerdictResult[Revision]:
        """Undo a revision.

        One that a verdict made is removed. One that a judge made is kept and marked as undone, so
        that it is not made again.
        """
        _require_visible_evidence(work, view, revision)
        undone = revision.but(undone=True)
        if revision.undone or (
            is_verdict(revision.judge) and Retraction(work).retract_revision(revision)
        ):
            return _VerdictResult(undone, [revision.note])
        work.put_revision(undone)
        if revision.trigger in ("resolution", "correction"):
            for link in (k for id in revision.evidence for k in work.between(revision.note, id)):
                if is_verdict(link.origin) and link.state == "accepted":
                    work.drop_link(link)
        return _VerdictResult(undone, [revision.note], undo_log.record_key(revision.id))

    def _commit(self, rule: Callable[[UnitOfWork, View], _VerdictResult[T]]) -> T:
        def attempt() -> T:
            # The reviewer can name only notes that they see, but the consequences are worked out
            # from all the notes.
            view = self._view()
            whole = view.with_scope(Scope(view.scope.project, view.scope.viewer))
            work = UnitOfWork(whole if view.scope.partial else view)
            ruled = rule(work, view)
            consequences.apply_consequences(work, ruled.concerned, self._now)
            if ruled.key:
                link = ruled.result if isinstance(ruled.result, Link) else None
                undo_log.log_verdict(work, ruled.key, self._now, link)
            change = work.change(ruled.concerned)
            change.queued = [Job(id, "link") for id in sorted(ruled.rejudged)]
            work.view.commit(change)
            self.queued |= ruled.rejudged
            return ruled.result

        return retry_on_conflict(attempt)


def _visible_revisions(view: View) -> list[Revision]:
    return [r for note in view.notes(revised_notes(view)) for r in view.revisions(note)]


def _require_visible_evidence(work: UnitOfWork, view: View, revision: Revision) -> None:
    if view.scope.partial and revision not in work.revisions(revision.note):
        raise AccessError("that revision rests on a note which this token cannot read")


def _link_ends(
    a: Note, b: Note, type: LinkType | None, known: list[Link]
) -> tuple[Note, Note, LinkType]:
    """Return the source, target and type of a link between two notes.

    They may be given in either order, except for types where only the order says which replaces
    which.
    """
    if (a.kind == "subject") != (b.kind == "subject"):
        return (b, a, "relates_to") if a.kind == "subject" else (a, b, "relates_to")
    if type == "supersedes" and not may_supersede(a, b):
        raise InputError("type: a note supersedes only one of its own domain")
    if type == "conflicts_with" and b.kind == "requirement" != a.kind:
        return b, a, type
    if type in ("supersedes", "consolidated_from"):
        return a, b, type
    for link in sorted(known, key=lambda link: link.type == "conflicts_with"):
        if type in (None, link.type):
            return (a, b, link.type) if link.source == a.id else (b, a, link.type)
    usual = link_building.default_link_ends(a, b, stated=True)
    return usual if type in (None, usual[2]) else (a, b, type or usual[2])


def _clean_line(name: str, text: str) -> str:
    if len(text) > MAX_LINE:
        raise InputError(f"{name}: at most {MAX_LINE:,} characters")
    return " ".join(mask(replace_surrogates(text)).split())


def _with_id_prefix(prefix: str, records: list[Identified]) -> list[Identified]:
    return [record for record in records if prefix and record.id.startswith(prefix)]


def _only_match(what: str, prefix: str, records: list[Identified]) -> Identified:
    found = _with_id_prefix(prefix, records)
    if len(found) > 1:
        raise InputError(f"{len(found)} {what}s begin with {prefix!r}; give more of the id")
    if not found:
        raise NotFoundError(f"no {what} has the id {prefix!r:.60}")
    return found[0]
