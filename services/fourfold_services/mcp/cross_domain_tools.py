"""The tools that work on the whole graph."""

import json
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from fourfold.model.replies import Answer, Detail, Pack
from fourfold.model.verdicts import Given
from fourfold.model.vocabulary import DomainName, Layer
from fourfold_services.format.replies import Json, answer_json, compact_json, full_notes_json
from fourfold_services.lines.answering import why
from fourfold_services.mcp.domain_tools import Limit
from fourfold_services.mcp.tool import Tool
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.review import Verdict, review
from fourfold_services.runtime.snapshots import Snapshot, snapshots

#: A much-cited decision has thousands of links, and a traversal is the way to read those.
MAX_LINKS = 30
#: About 10,000 tokens, where Claude Code warns.
_LONG_REPLY = 40_000


class _TraverseArguments(Arguments):
    question: str | None = Field(default=None, description="Or a sha, path, path:line or symbol")
    start: str | None = Field(default=None, description="A note's id or ref, instead")
    limit: Limit = 8
    depth: int = 3
    domains: list[DomainName] = Field(default_factory=list)
    layers: list[Layer] = Field(default_factory=list)
    as_of: str | None = Field(default=None, description="Answer as on this ISO date")

    @model_validator(mode="after")
    def _has_question_or_start(self) -> Self:
        if not (self.question or self.start):
            raise ValueError("give question or start")
        return self


class _GetArguments(Arguments):
    ids: list[str] = Field(min_length=1, max_length=20)
    as_of: str | None = None
    files: bool = Field(default=False, description="Also return their files, as at their commit")


class _ContextArguments(Arguments):
    task: str = Field(default="", description="Omit to get where you left off")
    paths: list[str] = Field(default_factory=list, description="Files that it will touch")
    budget: int = Field(default=1500, description="Tokens")
    thread: str | None = None


class _GetReply(BaseModel):
    notes: list[Detail]
    files: list[Snapshot] = Field(default_factory=list)
    notices: list[str] = Field(default_factory=list)


def cross_domain_tools() -> list[Tool[Any]]:
    return [
        Tool(
            "cross_domain_traverse",
            "Answer why, what broke, or what a change would touch: returns the chain of "
            "requirements, decisions, code and incidents, with the evidence for each link.",
            "reads",
            _TraverseArguments,
            Answer,
            _traverse,
            {"notes": [], "links": [], "findings": []},
        ),
        Tool(
            "cross_domain_get",
            "Read notes in full, with their history, by id, ref or path.",
            "reads",
            _GetArguments,
            _GetReply,
            _get,
        ),
        Tool(
            "cross_domain_context",
            "Get the decisions, conventions and known limits that bear on a task, before starting.",
            "reads",
            _ContextArguments,
            Pack,
            _context,
            {"text": "", "notes": []},
        ),
        Tool(
            "cross_domain_review",
            "Correct the graph. accept (also adds or retypes) or reject a link: "
            "source, target, type?, reason?. revise a note by a line: id, context, evidence?. "
            "resolve, dismiss or reopen a finding: id. resolve a blocker: id, evidence?. "
            "undo a revision or verdict: id, or source, target. "
            "seen: the state you read, so that a stale verdict is refused.",
            "writes",
            Verdict,
            Given,
            _review,
        ),
    ]


def _traverse(provider: MemoryProvider, given: _TraverseArguments) -> Json:
    options = dict(given)
    for name in ("question", "start"):
        options[name] = provider.project.relative_path(options[name]) if options[name] else None
    if options["start"]:
        return answer_json(provider.memory().traverse(**options))
    del options["start"]
    return answer_json(why(provider.project, provider.memory(), **options))


def _get(provider: MemoryProvider, given: _GetArguments) -> Json:
    names = map(provider.project.relative_path, given.ids)
    notes = provider.memory().get(names, as_of=given.as_of)
    notices = [
        f"{note.id} has {len(note.links)} links, and these are the surest {MAX_LINKS}: "
        "cross_domain_traverse follows them all."
        for note in notes
        if len(note.links) > MAX_LINKS
    ]
    reply = full_notes_json([_with_most_confident_links(note) for note in notes])
    edits = [old for note in reply["notes"] for old in note["history"] if "content" in old]
    if edits and len(json.dumps(reply, ensure_ascii=False)) > _LONG_REPLY:
        for version in edits:
            del version["content"]
        notices.append("Earlier versions come without their content: pass as_of to read one.")
    if given.files:
        files, gaps = snapshots(provider.project, notes)
        reply["files"], notices = [compact_json(file) for file in files], notices + gaps
    return reply | {"notices": notices} if notices else reply


def _with_most_confident_links(note: Detail) -> Detail:
    links = sorted(note.links, key=lambda link: (link.state != "accepted", -link.confidence))
    return note.but(links=tuple(links[:MAX_LINKS]))


def _context(provider: MemoryProvider, given: _ContextArguments) -> Json:
    paths = [provider.project.relative_path(path) for path in given.paths]
    thread = given.thread or provider.project.thread
    return compact_json(
        provider.memory().context(given.task, paths=paths, budget=given.budget, thread=thread)
    )


def _review(provider: MemoryProvider, given: Verdict) -> Json:
    return compact_json(review(provider.memory(), given, "agent"))
