"""What the worker does with the library: packs for the hooks, and the spool into the store."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from fourfold import FourfoldError
from fourfold.model.times import moment
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold_services.config import hook_files, trust, user_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.config.settings import NO_MODEL, is_url
from fourfold_services.hooks import cache, packs, spool
from fourfold_services.hooks.capture import CaptureTask
from fourfold_services.hooks.packs import Answer
from fourfold_services.runtime.project import NoStoreError, ProjectContext

Request = Mapping[str, Any]

#: An answer follows the clock too, but notes fade over days.
_FRESH_SECONDS = 300
#: Claude Code has written a transcript out within this time.
_LAG_SECONDS = 2
#: Claude Code keeps a transcript, and so can resume it, for 30 days.
_KEPT_SECONDS = 45 * 86_400


class HookHandler:
    def __init__(self, place: HookFiles) -> None:
        self._place = place
        self._ahead: tuple[object, dict[str, tuple[float, Answer]]] = None, {}
        """The state of the store's files, and the answers for files that were found in it."""

    def answer(self, request: Request) -> Answer:
        try:
            if request["event"] == "SessionStart":
                return self._at_start(request)
            return self._for_file(request)
        except NoStoreError:
            return {}
        except Exception as error:
            return {"fault": _said(error)}

    def prepare_start(self, last: Request) -> None:
        """Leave the next start its answer, and take away what no conversation needs any more."""
        with suppress(OSError):
            cache.sweep(self._place)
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
            task, file = hook_files.load(name), Path(name)
            if (
                file.suffix == spool.AGAIN
                and 0 <= time.time() - task.get("heard", 0) < _LAG_SECONDS
            ):
                continue
            try:
                if task:
                    with CaptureTask(self._place, task, self._opener(task, fault)) as keeping:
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
            hook_files.save(self._place.file("capture.fault"), {"fault": said})
        else:
            hook_files.remove(self._place.file("capture.fault"))

    def _opener(self, task: Request, fault: Exception | None) -> Callable[[], ProjectContext]:
        def workspace() -> ProjectContext:
            # After one failure, only the tasks that have nothing to store are worth going through.
            if isinstance(fault, FourfoldError):
                raise fault
            return self._where(task)[1]

        return workspace

    def _at_start(self, request: Request) -> Answer:
        place, workspace = self._where(request)
        files = _sources(place, workspace)
        before = cache.settled(files) if _can_be_kept(workspace) else None
        thread = request["thread"] or workspace.thread
        with workspace.open() as memory:
            answer = packs.at_start(memory, thread, untrusted=bool(workspace.ignored))
        if before and thread == request["thread"]:
            cache.keep(place, thread, answer, files, before)
        return answer

    def _for_file(self, request: Request) -> Answer:
        place, workspace = self._where(request)
        path, on_disk = workspace.from_root(request["file"]), not is_url(workspace.store_name)
        if Path(path).is_absolute() or (request["event"] == "PostToolUse" and not on_disk):
            return {}
        thread = request["thread"] or workspace.thread
        stamps = cache.settled(_sources(place, workspace)) if on_disk else None
        state, (known, answers) = (place.root, thread, request["now"], stamps), self._ahead
        if state != known:
            self._ahead = state, (answers := {})
        when, answer = answers.get(path, (0, None))
        if stamps and answer and 0 <= time.time() - when < _FRESH_SECONDS:
            return answer
        with workspace.open() as memory:
            answer = packs.for_file(memory, path, thread)
        if stamps:
            answers[path] = time.time(), answer
        return answer

    def _where(self, request: Request) -> tuple[HookFiles, ProjectContext]:
        place = HookFiles(request["root"]) if Path(request["root"]).is_dir() else self._place
        root = place.root if Path(place.root).is_dir() else place.main
        return place, _workspace(
            root, request["now"], str(hook_files.stamps(_configuration(place)))
        )


@lru_cache(maxsize=8)
def _workspace(root: str, now: str | None, _stamps: str) -> ProjectContext:
    """Finding it runs git, which takes longer than a lookup."""
    found = ProjectContext.find(Path(root), model=NO_MODEL)
    clock = {"now": moment(now) if now else None}
    return replace(found, settings=found.settings.model_copy(update=clock))


def _configuration(place: HookFiles) -> list[str]:
    """The files that say which memory this is, and who is looking."""
    repository = Path(place.shared if Path(place.shared).is_dir() else place.root)
    return [*place.configuration(), str(trust.record_of(repository))]


def _sources(place: HookFiles, workspace: ProjectContext) -> list[str]:
    stores = (workspace.store_name, str(user_files.personal_store()))
    logs = (f"{os.path.realpath(store)}-wal" for store in stores)
    return [*stores, *logs, *_configuration(place)]


def _can_be_kept(workspace: ProjectContext) -> bool:
    """Only files vouch for a kept answer, so it must not depend on a server or on the clock."""
    curve = workspace.settings.forgetting.curve
    kinds = [kind for kind in GENERAL_KINDS if kind != "fact"]  # A start shows no facts.
    fades = any(curve(domain, kind).working for domain in DOMAINS for kind in kinds)
    return not (fades or is_url(workspace.store_name))


def _said(error: Exception) -> str:
    """Any other error's message could quote a prompt."""
    return str(error) if isinstance(error, FourfoldError | OSError) else type(error).__name__
