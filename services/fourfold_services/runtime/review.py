"""Applies a verdict, which an agent gives through a tool and a person through a command."""

from contextlib import suppress
from typing import Literal, Self

from pydantic import Field, model_validator

from fourfold import InputError, NotFoundError
from fourfold.memory import MemoryAPI, Reviewer
from fourfold.model.verdicts import Choice, Given, is_verdict_id
from fourfold.model.vocabulary import LinkType
from fourfold.stores.records import ALL
from fourfold_services.runtime.arguments import Arguments

Action = Literal["accept", "reject", "revise", "undo", "resolve", "dismiss", "reopen"]

#: The required and the optional arguments of each action. Any other action takes only an id.
_ARGUMENTS: dict[Action, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "accept": (("source", "target"), ("type", "reason", "seen")),
    "reject": (("source", "target"), ("type", "reason", "seen")),
    "revise": (("id", "context"), ("evidence",)),
    "resolve": (("id",), ("evidence", "seen")),
    "dismiss": (("id",), ("seen",)),
    "reopen": (("id",), ("seen",)),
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
    seen: str = ""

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


def review(memory: MemoryAPI, verdict: Verdict, by: Reviewer) -> Given:
    if verdict.action == "undo":
        return _undo(memory, verdict)
    if verdict.action == "revise":
        revision = memory.revise(verdict.id, verdict.context, evidence=verdict.evidence, by=by)
        return Given(revisions=(revision,))
    if verdict.action == "resolve" and _is_note(memory, verdict.id):
        _refuse_seen(verdict)
        if len(verdict.evidence) > 1:
            raise InputError("evidence: give the one note that resolved the blocker")
        return Given(revisions=(memory.resolve(verdict.id, *verdict.evidence, by=by),))
    if verdict.action == "reopen" and _is_note_or_undone_revision(memory, verdict.id):
        _refuse_seen(verdict)
        return Given(**dict(memory.take_back(verdict.id)))
    if verdict.evidence:
        raise InputError("evidence: a finding is settled without any")
    choice = Choice(**verdict.model_dump(exclude={"context", "evidence"}))
    return memory.give_verdict([choice], by=by)


def _refuse_seen(verdict: Verdict) -> None:
    if verdict.seen:
        raise InputError("seen: only a link or a finding has one")


def _undo(memory: MemoryAPI, verdict: Verdict) -> Given:
    if verdict.source:
        return Given(**dict(memory.take_back(verdict.source, verdict.target)))
    if not is_verdict_id(verdict.id):
        with suppress(NotFoundError):
            return Given(revisions=(memory.undo(verdict.id),))
    return Given(**dict(memory.take_back(verdict.id)))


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
