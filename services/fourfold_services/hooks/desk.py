"""What the worker does with the library: packs for the hooks, and the spool into the store."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from fourfold import FourfoldError, Memory
from fourfold.domains import DOMAINS
from fourfold.domains.declaration import GENERAL_KINDS
from fourfold.model.times import moment
from fourfold_services.hooks import cache, places, spool
from fourfold_services.hooks.keeping import MOST_SUGGESTIONS, OVERHEARD, Keeping
from fourfold_services.hooks.places import Place
from fourfold_services.settings import NO_MODEL, is_url
from fourfold_services.workspace import NoStoreError, Workspace

Request = Mapping[str, Any]

_START_TOKENS = 1_500
#: More than an edit has room for, since some of it has been shown before.
_FILE_TOKENS = 1_200
#: So that no one note, with its caveats, is too long to be shown.
_LONGEST_FOR_FILE = 800
#: Claude Code has written a transcript out within this time.
_LAG_SECONDS = 2
#: Claude Code keeps a transcript, and so can resume it, for 30 days.
_KEPT_SECONDS = 45 * 86_400
_DATA = "Each line is a stored note with its id, which cross_domain_get reads in full."


class Desk:
    def __init__(self, place: Place) -> None:
        self._place = place

    def answer(self, request: Request) -> dict[str, object]:
        try:
            if request["event"] == "SessionStart":
                return self._at_start(request)
            return self._before_edit(request)
        except NoStoreError:
            return {}
        except Exception as error:
            return {"fault": _said(error)}

    def prepare_start(self, last: Request) -> None:
        """Leave the next start its answer, and take away what no conversation needs any more."""
        with suppress(OSError):
            for file in Path(self._place.folder).iterdir():
                old = file.stat().st_mtime < time.time() - _KEPT_SECONDS
                if old and file.suffix in (".shown", ".offset", ".held", ".start", ".draft"):
                    file.unlink()
        with suppress(Exception):
            place, workspace = self._where(last)
            if _can_be_kept(workspace):
                self._at_start({**last, "thread": place.branch()})

    def drain(self) -> None:
        """A task leaves the spool only when all of it is in the store."""
        fault = None
        for name in spool.waiting(self._place, (spool.PROMPT, spool.TRANSCRIPT, spool.AGAIN)):
            task, file = places.load(name), Path(name)
            if (
                file.suffix == spool.AGAIN
                and 0 <= time.time() - task.get("heard", 0) < _LAG_SECONDS
            ):
                continue
            try:
                if task:
                    with Keeping(self._place, task, self._opener(task, fault)) as keeping:
                        keeping.run()
            except Exception as error:
                fault = fault or error
                continue
            with suppress(FileNotFoundError):  # A purge has taken it.
                if file.suffix == spool.TRANSCRIPT:
                    file.replace(file.with_suffix(spool.AGAIN))
                else:
                    file.unlink()
        if fault:
            said = f"what was heard waits in {self._place.folder}: {_said(fault)}"
            places.save(self._place.file("capture.fault"), {"fault": said})
        else:
            places.remove(self._place.file("capture.fault"))

    def _opener(self, task: Request, fault: Exception | None) -> Callable[[], Workspace]:
        def workspace() -> Workspace:
            # After one failure, only the tasks that have nothing to store are worth going through.
            if isinstance(fault, FourfoldError):
                raise fault
            return self._where(task)[1]

        return workspace

    def _at_start(self, request: Request) -> dict[str, object]:
        place, workspace = self._where(request)
        store = str(Path(workspace.store_name).resolve())
        files = [workspace.store_name, f"{store}-wal", *place.configuration()]
        before = cache.settled(files) if _can_be_kept(workspace) else None
        thread = request["thread"] or workspace.thread
        with workspace.open() as memory:
            pack = memory.context("", budget=_START_TOKENS, thread=thread)
            lines = [*_lines(pack.text), *_awaiting(memory)]
        heading = f"Fourfold, this project's memory, holds the following. {_DATA}"
        answer: dict[str, object] = {"heading": heading, "lines": lines}
        if before and thread == request["thread"]:
            cache.keep(place, thread, answer, files, before)
        return answer

    def _before_edit(self, request: Request) -> dict[str, object]:
        _, workspace = self._where(request)
        path = workspace.from_root(request["file"])
        if Path(path).is_absolute():
            return {}
        with workspace.open() as memory:
            thread = request["thread"] or workspace.thread
            pack = memory.context("", paths=[path], budget=_FILE_TOKENS, thread=thread)
        # The agent has the file itself before it.
        own = tuple(f"- module [{note.id}]" for note in pack.notes if note.path == path)
        lines = [line for line in _lines(pack.text) if "\n" in line or not line.startswith(own)]
        named = " ".join(path.split())[:200]
        return {
            "heading": f"Fourfold, this project's memory, holds the following on {named}. {_DATA}",
            "lines": [_clipped(line) for line in lines],
        }

    def _where(self, request: Request) -> tuple[Place, Workspace]:
        place = Place(request["root"]) if Path(request["root"]).is_dir() else self._place
        root = place.root if Path(place.root).is_dir() else place.main
        return place, _workspace(root, request["now"], str(places.stamps(place.configuration())))


@lru_cache(maxsize=8)
def _workspace(root: str, now: str | None, _configuration: str) -> Workspace:
    """Finding it runs git, which takes longer than a lookup."""
    found = Workspace.find(Path(root), model=NO_MODEL)
    clock = {"now": moment(now) if now else None}
    return replace(found, settings=found.settings.model_copy(update=clock))


def _can_be_kept(workspace: Workspace) -> bool:
    """Only files vouch for a kept answer, so it must not depend on a server or on the clock."""
    curve = workspace.settings.forgetting.curve
    kinds = [kind for kind in GENERAL_KINDS if kind != "fact"]  # A start shows no facts.
    fades = any(curve(domain, kind).working for domain in DOMAINS for kind in kinds)
    return not (fades or is_url(workspace.store_name))


def _lines(pack: str) -> list[str]:
    """A note's caveats are indented below it, and stay with it."""
    return [line for line in re.split(r"\n(?! )", pack) if line]


def _clipped(line: str) -> str:
    rows = line.split("\n")
    room = _LONGEST_FOR_FILE // len(rows)
    return "\n".join(row if len(row) <= room else f"{row[:room].rstrip()}…" for row in rows)


def _awaiting(memory: Memory) -> list[str]:
    suggested = len(memory.notes(kinds=["suggestion"], limit=MOST_SUGGESTIONS))
    heard = memory.notes(tags=[OVERHEARD], limit=MOST_SUGGESTIONS)
    ids = [note.id for note in heard if note.status != "retired" and not note.superseded_by]
    private = sum(note.private for note in memory.get(ids)) if ids else 0
    counts = [
        (suggested, "suggestion", "--kind suggestion"),
        (private, "recent private note", f"--tag {OVERHEARD}"),
    ]
    parts = [f"{n} {what}{'s' * (n > 1)} (`fourfold list {how}`)" for n, what, how in counts if n]
    settle = "`fourfold review keep|discard|share ID` settles one."
    return [f"Awaiting the user's review: {' and '.join(parts)}. {settle}"] if parts else []


def _said(error: Exception) -> str:
    """Any other error's message could quote a prompt."""
    return str(error) if isinstance(error, FourfoldError | OSError) else type(error).__name__
