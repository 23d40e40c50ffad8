"""The tools of a working day: list, capture, hold and use."""

from typing import Any

from pydantic import BaseModel, Field

from fourfold import Atom
from fourfold.model.captures import Captured, CaptureScope
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.listing import summary
from fourfold_services.format.replies import Json, lean
from fourfold_services.mcp.tool import Tool
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.memory_provider import MemoryProvider


class _List(Arguments):
    domain: DomainName | None = None
    kinds: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    subject: str | None = None
    scope: CaptureScope | None = None
    after: str | None = None
    before: str | None = None
    limit: int = Field(default=100, ge=1, le=200)


class _Capture(Arguments):
    text: str = Field(description="The raw text")
    notes: list[Atom] = Field(
        description="{content, kind?, domain?, paths?[], subjects?[], tags?[], corrects?: id, "
        "resolves?: blocker id, pinned?}"
    )
    scope: CaptureScope = "project"
    thread: str | None = None
    private: bool = False


class _Hold(Arguments):
    text: str = Field(description="Empty ends the hold")
    thread: str | None = Field(default=None, description="By default, the git branch")


class _Use(Arguments):
    ids: list[str] = Field(min_length=1, max_length=50)
    task: str = ""


class _Text(BaseModel):
    text: str
    notices: list[str] = Field(default_factory=list)


def day_tools() -> list[Tool[Any]]:
    return [
        Tool(
            "cross_domain_list",
            "List notes, newest first, a short line each.",
            "reads",
            _List,
            _Text,
            _list,
            {"text": ""},
        ),
        Tool(
            "cross_domain_capture",
            "Keep what you learned: a raw text, split by you into self-contained notes. Kinds: "
            "fact (fades unless used), correction, convention, decision, procedure, preference, "
            "blocker.",
            "writes",
            _Capture,
            Captured,
            _capture,
        ),
        Tool(
            "cross_domain_hold",
            "Say where you left off. It replaces the thread's last hold, and is offered next time.",
            "writes",
            _Hold,
            _Text,
            _hold,
        ),
        Tool(
            "cross_domain_use",
            "Report the notes that helped with a task, so that they last.",
            "writes",
            _Use,
            _Text,
            _use,
        ),
    ]


def _list(keeper: MemoryProvider, given: _List) -> Json:
    return {"text": summary(keeper.memory().notes(**dict(given)))}


def _capture(keeper: MemoryProvider, given: _Capture) -> Json:
    workspace = keeper.workspace
    atoms = [
        atom.model_copy(update={"paths": tuple(map(workspace.from_root, atom.paths))})
        for atom in given.notes
    ]
    captured = keeper.memory(create=True).capture(
        given.text,
        atoms,
        scope=given.scope,
        thread=given.thread or workspace.thread,
        private=given.private,
        commit=workspace.head,
    )
    return {name: value for name, value in lean(captured).items() if value is not None}


def _hold(keeper: MemoryProvider, given: _Hold) -> Json:
    held = keeper.memory(create=True).hold(given.text, given.thread or keeper.workspace.thread)
    return {"text": f"Held for {held.title} as {held.id}." if held else "The hold has ended."}


def _use(keeper: MemoryProvider, given: _Use) -> Json:
    promoted = [s.id for s in keeper.memory().use(given.ids, given.task) if s.stage == "promoted"]
    if not promoted:
        return {"text": "Noted."}
    from fourfold_services.vault import follow

    notices = follow(keeper.memory(), keeper.workspace)
    said = {"text": f"Noted. These no longer fade: {', '.join(promoted)}."}
    return said | {"notices": notices} if notices else said
