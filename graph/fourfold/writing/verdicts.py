"""What an agent or a person rules. It outranks both other judges, and they never undo it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal, TypeVar, get_args

from fourfold.day import closing, subjects
from fourfold.errors import AccessError, InputError, NotFoundError
from fourfold.evolution.triggers import counts, may_supersede
from fourfold.judges import tuning
from fourfold.linking import reasons
from fourfold.model.drafts import MAX_LINE
from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note, Revision
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import LINK_TYPES, FindingState, LinkType
from fourfold.retrieval.details import revised_notes
from fourfold.retrieval.naming import resolve
from fourfold.text.secrets import mask
from fourfold.text.words import encodable
from fourfold.view import View
from fourfold.writing import consequences
from fourfold.writing.retrying import until_fresh
from fourfold.writing.workspace import Workspace

T = TypeVar("T")
Identified = TypeVar("Identified", Finding, Revision)


class Verdicts:
    def __init__(
        self,
        view: Callable[[], View],
        by: Literal["agent", "person"],
        now: datetime,
        repo: str | None,
    ) -> None:
        self._view, self._by, self._now, self._repo = view, by, now, repo

    def link(
        self, source: str, target: str, accept: bool, type: LinkType | None, reason: str
    ) -> Link:
        if type is not None and type not in LINK_TYPES:
            raise InputError(f"type: use one of {', '.join(LINK_TYPES)}")
        reason = _line("reason", reason)

        def rule(space: Workspace, view: View) -> tuple[Link, list[str]]:
            a, b = (resolve(view, name, self._repo) for name in (source, target))
            if a.id == b.id:
                raise InputError("source and target are the same note")
            stored = space.between(a.id, b.id)
            known = view.visible(stored) if view.scope.partial else stored
            ends = _ends(a, b, type, known)
            same = next((k for k in known if k.key == (ends[0].id, ends[1].id, ends[2])), None)
            said = reason or (same.reason if same else f"stated by the {self._by}")
            ruled = reasons.link(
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
            return ruled, [a.id, b.id]

        return self._commit(rule)

    def revise(self, name: str, context: str, evidence: Sequence[str]) -> Revision:
        context = _line("context", context)
        if not context:
            raise InputError("context: must not be blank")

        def rule(space: Workspace, view: View) -> tuple[Revision, list[str]]:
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
            return revision.but(evidence=tuple(view.notes(revision.evidence))), []

        return self._commit(rule)

    def resolve(self, name: str, evidence: str | None) -> Revision:
        def rule(space: Workspace, view: View) -> tuple[Revision, list[str]]:
            blocker = resolve(view, name, self._repo)
            cause = resolve(view, evidence, self._repo) if evidence else None
            if blocker.kind != "blocker":
                raise InputError(f"{blocker.name} is a {blocker.kind}, not a blocker")
            if cause and not closing.may_close(cause, blocker):
                raise InputError("evidence: a private note, or work on a branch, revises nothing")
            return closing.close(space, blocker, cause, self._by, self._now), []

        return self._commit(rule)

    def undo(self, id: str) -> Revision:
        def rule(space: Workspace, view: View) -> tuple[Revision, list[str]]:
            revised = view.notes(revised_notes(view))
            found = _one("revision", id, [r for note in revised for r in view.revisions(note)])
            if view.scope.partial and found not in space.revisions(found.note):
                raise AccessError("that revision rests on a note which this token cannot read")
            space.put_revision(found.but(undone=True))
            return found.but(undone=True), [found.note]

        return self._commit(rule)

    def settle(self, id: str, state: FindingState) -> Finding:
        if state not in get_args(FindingState):
            raise InputError(f"state: use one of {', '.join(get_args(FindingState))}")

        def rule(space: Workspace, view: View) -> tuple[Finding, list[str]]:
            found = _one("finding", id, view.findings(None))
            until = None if state == "open" else max(self._now, found.since)
            settled = found.but(state=state, origin=self._by, until=until)
            space.put_finding(settled)
            return settled, [found.note]

        return self._commit(rule)

    def _commit(self, rule: Callable[[Workspace, View], tuple[T, list[str]]]) -> T:
        def attempt() -> T:
            # The reviewer names only what they can see, but what follows rests on all of it.
            view = self._view()
            whole = View(view.store, Scope(view.scope.project, view.scope.viewer))
            space = Workspace(whole if view.scope.partial else view)
            result, concerned = rule(space, view)
            consequences.follow(space, concerned, self._now)
            space.view.store.commit(space.view.scope.project, space.change(concerned))
            return result

        return until_fresh(attempt)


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
    usual = reasons.typed(a, b, stated=True)
    return usual if type in (None, usual[2]) else (a, b, type or usual[2])


def _line(name: str, text: str) -> str:
    if len(text) > MAX_LINE:
        raise InputError(f"{name}: at most {MAX_LINE:,} characters")
    return " ".join(mask(encodable(text)).split())


def _one(what: str, prefix: str, records: list[Identified]) -> Identified:
    found = [record for record in records if prefix and record.id.startswith(prefix)]
    if len(found) > 1:
        raise InputError(f"{len(found)} {what}s begin with {prefix!r}; give more of the id")
    if not found:
        raise NotFoundError(f"no {what} has the id {prefix!r:.60}")
    return found[0]
