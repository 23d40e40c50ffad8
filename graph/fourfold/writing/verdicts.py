"""What an agent or a person rules. It outranks both other judges, and they never undo it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Literal, TypeVar, get_args

from fourfold.errors import AccessError, InputError, NotFoundError
from fourfold.graph.note_names import named, resolve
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
from fourfold.schema import link_reasons
from fourfold.schema.triggers import counts, may_supersede
from fourfold.stores.interface import Job
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.secrets import mask
from fourfold.text.words import encodable
from fourfold.writing import undoing
from fourfold.writing.retracting import Retraction, is_verdict

T = TypeVar("T")
Identified = TypeVar("Identified", Finding, Revision)


@dataclass(frozen=True, slots=True)
class _Ruled(Generic[T]):
    result: T
    concerned: list[str]
    key: str | None = None
    """Where the undo log files it. None for a verdict that is being taken back."""
    rejudged: set[str] = field(default_factory=set)


class Verdicts:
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
        reason = _line("reason", reason)

        def rule(space: UnitOfWork, view: View) -> _Ruled[Link]:
            a, b = (resolve(view, name, self._repo) for name in (source, target))
            if a.id == b.id:
                raise InputError("source and target are the same note")
            stored = space.between(a.id, b.id)
            known = view.visible(stored) if view.scope.partial else stored
            ends = _ends(a, b, type, known)
            same = next((k for k in known if k.key == (ends[0].id, ends[1].id, ends[2])), None)
            said = reason or (same.reason if same else f"stated by the {self._by}")
            ruled = link_reasons.link(
                ends, said, self._by, float(accept), "accepted" if accept else "rejected"
            )
            if same:  # Its ends may have been edited since, but it held all along.
                ruled = ruled.but(since=same.since)
            for old in known:
                if not (a.private or b.private):
                    tuning.remember(space, old, accept, type)
                if not accept and type is None:
                    space.put_link(old.but(state="rejected", confidence=0.0, origin=self._by))
                elif accept and (old.type == "conflicts_with") == (ruled.type == "conflicts_with"):
                    space.drop_link(old)
            space.put_link(ruled)
            if "subject" in (a.kind, b.kind):
                subjects.link_mentions(space, [a.id, b.id])
            return _Ruled(ruled, [a.id, b.id], undoing.pair_key(ruled.ends))

        return self._commit(rule)

    def revise(self, name: str, context: str, evidence: Sequence[str]) -> Revision:
        context = _line("context", context)
        if not context:
            raise InputError("context: must not be blank")

        def rule(space: UnitOfWork, view: View) -> _Ruled[Revision]:
            note, *cited = (resolve(view, n, self._repo) for n in (name, *evidence))
            if not all(map(counts, cited)):
                raise InputError("evidence: a private note, or work on a branch, revises nothing")
            id = digest("revision", note.id, context)
            known = next((r for r in space.revisions(note.id) if r.id == id and not r.undone), None)
            revision = known or Revision(
                id=id,
                note=note.id,
                evidence=tuple(other.id for other in cited),
                trigger="verdict",
                judge=self._by,
                at=max(self._now, *(other.at for other in (note, *cited))),
                context=context,
            )
            space.put_revision(revision)
            shown = revision.but(evidence=tuple(view.notes(revision.evidence)))
            return _Ruled(shown, [], undoing.record_key(id))

        return self._commit(rule)

    def resolve(self, name: str, evidence: str | None) -> Revision:
        def rule(space: UnitOfWork, view: View) -> _Ruled[Revision]:
            blocker = resolve(view, name, self._repo)
            cause = resolve(view, evidence, self._repo) if evidence else None
            if blocker.kind != "blocker":
                raise InputError(f"{blocker.name} is a {blocker.kind}, not a blocker")
            if cause and not closing.may_end(cause, blocker):
                raise InputError("evidence: a private note, or work on a branch, revises nothing")
            id = revision_id(blocker.id, cause.id if cause else "")
            known = next(
                (r for r in closing.supersessions_of(space, blocker.id) if r.id == id), None
            )
            revision = known or closing.end_note(space, blocker, cause, self._by, self._now)
            return _Ruled(revision, [], undoing.record_key(id))

        return self._commit(rule)

    def undo(self, id: str) -> Revision:
        def rule(space: UnitOfWork, view: View) -> _Ruled[Revision]:
            return self._undone(space, view, _one("revision", id, _revisions(view)))

        return self._commit(rule)

    def settle(self, id: str, state: FindingState) -> Finding:
        if state not in get_args(FindingState):
            raise InputError(f"state: use one of {', '.join(get_args(FindingState))}")

        def rule(space: UnitOfWork, view: View) -> _Ruled[Finding]:
            found = _one("finding", id, view.findings(None))
            key: str | None = undoing.record_key(found.id)
            # To reopen is to take back what settled it, so that it can still resolve itself.
            while state == "open" != found.state and Retraction(space).finding(found):
                found, key = next(f for f in space.findings([found.note]) if f.id == found.id), None
            if found.state != state or (state != "open" and found.origin != self._by):
                until = None if state == "open" else max(self._now, found.since)
                found = found.but(state=state, origin=self._by, until=until)
                space.put_finding(found)
            return _Ruled(found, [found.note], key)

        settled = self._commit(rule)
        return next(
            (f for f in self._view().findings([settled.note]) if f.id == settled.id), settled
        )

    def take_back(self, name: str, other: str | None) -> Records:
        """Returns what has been put back, as far as the reviewer can see it."""

        def rule(space: UnitOfWork, view: View) -> _Ruled[UnitOfWork]:
            retraction = Retraction(space)
            if other is not None:
                a, b = (resolve(view, one, self._repo) for one in (name, other))
                if not retraction.pair(a, b):
                    raise InputError(f"there is no verdict on {a.name} and {b.name} to take back")
                return _Ruled(space, [a.id, b.id], None, retraction.rejudged)
            if _beginning(name, view.findings(None)):
                finding = _one("finding", name, view.findings(None))
                if not retraction.finding(finding):
                    raise InputError(f"there is no verdict on finding {finding.id} to take back")
                return _Ruled(space, [finding.note])
            revision = self._revision_named(view, name)
            if revision.undone:
                _must_see_evidence(space, view, revision)
                retraction.revision(revision)
                return _Ruled(space, [revision.note])
            undone = self._undone(space, view, revision)
            return _Ruled(space, undone.concerned, undone.key)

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
        """By its id, or as the one that ended a blocker."""
        if _beginning(name, revisions := _revisions(view)):
            return _one("revision", name, revisions)
        if not named(view, name, self._repo):
            raise NotFoundError(f"no finding, revision or blocker has the id {name!r:.60}")
        note = resolve(view, name, self._repo)
        resolutions = (
            closing.supersessions_of(UnitOfWork(view), note.id) if note.kind == "blocker" else []
        )
        if not resolutions:
            raise InputError(f"{note.name} is no resolved blocker; for a link, name both its notes")
        return resolutions[-1]

    def _undone(self, space: UnitOfWork, view: View, revision: Revision) -> _Ruled[Revision]:
        """One that a verdict made is removed. A judge's stays, undone, and is not made again."""
        _must_see_evidence(space, view, revision)
        undone = revision.but(undone=True)
        if revision.undone or (is_verdict(revision.judge) and Retraction(space).revision(revision)):
            return _Ruled(undone, [revision.note])
        space.put_revision(undone)
        if revision.trigger in ("resolution", "correction"):
            for link in (k for id in revision.evidence for k in space.between(revision.note, id)):
                if is_verdict(link.origin) and link.state == "accepted":
                    space.drop_link(link)
        return _Ruled(undone, [revision.note], undoing.record_key(revision.id))

    def _commit(self, rule: Callable[[UnitOfWork, View], _Ruled[T]]) -> T:
        def attempt() -> T:
            # The reviewer names only what they can see, but what follows rests on all of it.
            view = self._view()
            whole = view.with_scope(Scope(view.scope.project, view.scope.viewer))
            space = UnitOfWork(whole if view.scope.partial else view)
            ruled = rule(space, view)
            consequences.follow(space, ruled.concerned, self._now)
            if ruled.key:
                link = ruled.result if isinstance(ruled.result, Link) else None
                undoing.log(space, ruled.key, self._now, link)
            change = space.change(ruled.concerned)
            change.queued = [Job(id, "link") for id in sorted(ruled.rejudged)]
            space.view.commit(change)
            self.queued |= ruled.rejudged
            return ruled.result

        return retry_on_conflict(attempt)


def _revisions(view: View) -> list[Revision]:
    return [r for note in view.notes(revised_notes(view)) for r in view.revisions(note)]


def _must_see_evidence(space: UnitOfWork, view: View, revision: Revision) -> None:
    if view.scope.partial and revision not in space.revisions(revision.note):
        raise AccessError("that revision rests on a note which this token cannot read")


def _ends(
    a: Note, b: Note, type: LinkType | None, known: list[Link]
) -> tuple[Note, Note, LinkType]:
    """The two may be named in either order, except where only the order says who replaces whom."""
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
    usual = link_reasons.typed(a, b, stated=True)
    return usual if type in (None, usual[2]) else (a, b, type or usual[2])


def _line(name: str, text: str) -> str:
    if len(text) > MAX_LINE:
        raise InputError(f"{name}: at most {MAX_LINE:,} characters")
    return " ".join(mask(encodable(text)).split())


def _beginning(prefix: str, records: list[Identified]) -> list[Identified]:
    return [record for record in records if prefix and record.id.startswith(prefix)]


def _one(what: str, prefix: str, records: list[Identified]) -> Identified:
    found = _beginning(prefix, records)
    if len(found) > 1:
        raise InputError(f"{len(found)} {what}s begin with {prefix!r}; give more of the id")
    if not found:
        raise NotFoundError(f"no {what} has the id {prefix!r:.60}")
    return found[0]
