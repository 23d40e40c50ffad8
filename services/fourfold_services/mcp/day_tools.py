"""The tools of a working day: list, capture, hold and use."""

import time
from typing import Any

from pydantic import BaseModel, Field

from fourfold import Atom
from fourfold.model.captures import Captured, CaptureScope
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.listing import summary
from fourfold_services.config.hook_files import ASKED, HookFiles, file_stamps
from fourfold_services.format.replies import Json, compact_json
from fourfold_services.mcp.tool import Tool
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext

#: An agent answers a hook within this time, even if the user must first allow the tool.
_ASKED_SECONDS = 600


class _ListArguments(Arguments):
    domain: DomainName | None = None
    kinds: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    subject: str | None = None
    scope: CaptureScope | None = None
    after: str | None = None
    before: str | None = None
    limit: int = Field(default=100, ge=1, le=200)


class _CaptureArguments(Arguments):
    text: str = Field(description="The raw text")
    notes: list[Atom] = Field(
        description="{content, kind?, domain?, paths?[], subjects?[], tags?[], corrects?: id, "
        "resolves?: blocker id, pinned?}"
    )
    scope: CaptureScope = "project"
    thread: str | None = None
    private: bool = False


class _HoldArguments(Arguments):
    text: str = Field(description="Empty ends the hold")
    thread: str | None = Field(default=None, description="By default, the git branch")


class _UseArguments(Arguments):
    ids: list[str] = Field(min_length=1, max_length=50)
    task: str = ""


class _TextReply(BaseModel):
    text: str
    notices: list[str] = Field(default_factory=list)


def day_tools() -> list[Tool[Any]]:
    return [
        Tool(
            "cross_domain_list",
            "List notes, newest first, a short line each.",
            "reads",
            _ListArguments,
            _TextReply,
            _list,
            {"text": ""},
        ),
        Tool(
            "cross_domain_capture",
            "Keep what you learned: a raw text, split by you into self-contained notes. Kinds: "
            "fact, correction, convention, decision, failed_attempt, procedure, preference, "
            "blocker.",
            "writes",
            _CaptureArguments,
            Captured,
            _capture,
        ),
        Tool(
            "cross_domain_hold",
            "Say where you left off. It replaces the thread's last hold, and is offered next time.",
            "writes",
            _HoldArguments,
            _TextReply,
            _hold,
        ),
        Tool(
            "cross_domain_use",
            "Report the notes that helped with a task, so that they last.",
            "writes",
            _UseArguments,
            _TextReply,
            _use,
        ),
    ]


def _list(provider: MemoryProvider, given: _ListArguments) -> Json:
    return {"text": summary(provider.memory().notes(**dict(given)))}


def _capture(provider: MemoryProvider, given: _CaptureArguments) -> Json:
    project = provider.project
    atoms = [
        atom.model_copy(update={"paths": tuple(map(project.relative_path, atom.paths))})
        for atom in given.notes
    ]
    captured = provider.memory(create=True).capture(
        given.text,
        atoms,
        scope=given.scope,
        thread=given.thread or project.thread,
        private=given.private or _was_asked_to_record(project),
        commit=project.head,
    )
    return {name: value for name, value in compact_json(captured).items() if value is not None}


def _was_asked_to_record(project: ProjectContext) -> bool:
    """Whether a hook has just asked for this capture, which is then private whatever it says."""
    (stamp,) = file_stamps([HookFiles(str(project.root)).file(ASKED)]) if project.local else [[]]
    return bool(stamp) and time.time() - stamp[0] / 1e9 < _ASKED_SECONDS


def _hold(provider: MemoryProvider, given: _HoldArguments) -> Json:
    held = provider.memory(create=True).hold(given.text, given.thread or provider.project.thread)
    return {"text": f"Held for {held.title} as {held.id}." if held else "The hold has ended."}


def _use(provider: MemoryProvider, given: _UseArguments) -> Json:
    promoted = [s.id for s in provider.memory().use(given.ids, given.task) if s.stage == "promoted"]
    if not promoted:
        return {"text": "Noted."}
    from fourfold_services.vault import follow

    notices = follow(provider.memory(), provider.project)
    reply = {"text": f"Noted. These no longer fade: {', '.join(promoted)}."}
    return reply | {"notices": notices} if notices else reply
