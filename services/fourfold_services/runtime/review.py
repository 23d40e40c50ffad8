"""Applies a verdict, which an agent gives through a tool and a person through a command."""

from typing import Literal, Self

from pydantic import Field, model_validator

from fourfold import InputError, NotFoundError
from fourfold.memory import MemoryAPI, Reviewer
from fourfold.model.replies import Records
from fourfold.model.vocabulary import FindingState, LinkType
from fourfold.stores.records import ALL
from fourfold_services.runtime.arguments import Arguments

Action = Literal["accept", "reject", "revise", "undo", "resolve", "dismiss", "reopen"]

_FINDING_STATES: dict[Action, FindingState] = {
    "resolve": "resolved",
    "dismiss": "dismissed",
    "reopen": "open",
}
#: The required and the optional arguments of each action. Any other action takes only an id.
_ARGUMENTS: dict[Action, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "accept": (("source", "target"), ("type", "reason")),
    "reject": (("source", "target"), ("type", "reason")),
    "revise": (("id", "context"), ("evidence",)),
    "resolve": (("id",), ("evidence",)),
}


class Verdict(Arguments):
    action: Action
    source: str = ""
    target: str = ""
    type: LinkType | None = None
    reason: str = ""
    id: str = ""
    context: str = ""
    evidence: list[str] = Field(default_factory=list, description="Note ids")

    @model_validator(mode="after")
    def _fits_the_action(self) -> Self:
        needed, optional = _ARGUMENTS.get(self.action, (("id",), ()))
        if self.action == "undo" and (self.source or self.target):
            needed = ("source", "target")
        given = {name for name, value in self if value} - {"action"}
        if missing := [name for name in needed if name not in given]:
            raise ValueError(f"{self.action} needs {' and '.join(missing)}")
        if extra := sorted(given - {*needed, *optional}):
            raise ValueError(
                f"{self.action} takes {', '.join(needed + optional)}, not {', '.join(extra)}"
            )
        return self


class Reviewed(Records):
    pass


def review(memory: MemoryAPI, verdict: Verdict, by: Reviewer) -> Reviewed:
    if verdict.action == "resolve" and _is_note(memory, verdict.id):
        if len(verdict.evidence) > 1:
            raise InputError("evidence: give the one note that resolved the blocker")
        return Reviewed(revisions=(memory.resolve(verdict.id, *verdict.evidence, by=by),))
    if verdict.action == "undo":
        return _undo(memory, verdict)
    if verdict.action == "reopen" and _is_note_or_undone_revision(memory, verdict.id):
        return Reviewed(**dict(memory.take_back(verdict.id)))
    if verdict.action in _FINDING_STATES:
        if verdict.evidence:
            raise InputError("evidence: a finding is settled without any")
        return Reviewed(
            findings=(memory.settle(verdict.id, _FINDING_STATES[verdict.action], by=by),)
        )
    if verdict.action == "revise":
        revision = memory.revise(verdict.id, verdict.context, evidence=verdict.evidence, by=by)
        return Reviewed(revisions=(revision,))
    link = memory.link(
        verdict.source,
        verdict.target,
        accept=verdict.action == "accept",
        type=verdict.type,
        reason=verdict.reason,
        by=by,
    )
    # A verdict on a link can raise or resolve a finding, which the reviewer should see.
    (source,) = memory.get([link.source])
    touched = tuple(f for f in source.findings if link.ends <= {f.note, *f.against})
    return Reviewed(links=(link,), findings=touched)


def _undo(memory: MemoryAPI, verdict: Verdict) -> Reviewed:
    if verdict.source:
        return Reviewed(**dict(memory.take_back(verdict.source, verdict.target)))
    try:
        return Reviewed(revisions=(memory.undo(verdict.id),))
    except NotFoundError:
        return Reviewed(**dict(memory.take_back(verdict.id)))


def _is_note_or_undone_revision(memory: MemoryAPI, name: str) -> bool:
    """Whether the name is that of a note or an undone revision, rather than a finding."""
    if _is_finding(memory, name):
        return False
    undone = (revision for revision in memory.revisions(limit=ALL) if revision.undone)
    return _is_note(memory, name) or any(revision.id.startswith(name) for revision in undone)


def _is_finding(memory: MemoryAPI, name: str) -> bool:
    return any(finding.id.startswith(name) for finding in memory.findings(None))


def _is_note(memory: MemoryAPI, name: str) -> bool:
    """Whether the name is a note's. An id prefix that also matches a finding means the finding."""
    if _is_finding(memory, name):
        return False
    try:
        return bool(memory.get([name]))
    except InputError:
        return False
