"""The worker's use of the library: it builds packs for the hooks, and stores what is spooled."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from fourfold import FourfoldError
from fourfold.model.kinds import KINDS
from fourfold.model.times import moment
from fourfold.schema.domains import DOMAINS
from fourfold_services.config import hook_files, trust, user_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.config.settings import NO_MODEL, is_url
from fourfold_services.hooks import cache, packs, spool
from fourfold_services.hooks.capture import CaptureTask
from fourfold_services.hooks.packs import Answer
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.runtime.store_location import NoStoreError

Request = Mapping[str, Any]

#: An answer also depends on the time, but notes fade over days, so it can be reused this long.
_FRESH_SECONDS = 300
#: Claude Code finishes writing a transcript within this time.
_LAG_SECONDS = 2
#: A conversation's files are kept this long. Claude Code can resume one for 30 days.
_KEPT_SECONDS = 45 * 86_400


class HookHandler:
    def __init__(self, hook_paths: HookFiles) -> None:
        self._hook_paths = hook_paths
        self._file_answers: tuple[object, dict[str, tuple[float, Answer]]] = None, {}
        """The answers for files, and the state of the store for which they are valid."""

    def answer(self, request: Request) -> Answer:
        try:
            if request["event"] == "SessionStart":
                return self._at_start(request)
            return self._for_file(request)
        except NoStoreError:
            return {}
        except Exception as error:
            return {"fault": _describe_error(error)}

    def prepare_start(self, last: Request) -> None:
        """Cache the answer for the next session's start, and remove files that have expired."""
        with suppress(OSError):
            cache.remove_outdated(self._hook_paths)
            for file in Path(self._hook_paths.folder).iterdir():
                old = file.stat().st_mtime < time.time() - _KEPT_SECONDS
                if old and file.suffix in (".shown", ".offset", ".held", ".start", ".draft"):
                    file.unlink()
        with suppress(Exception):
            hook_paths, project = self._locate(last)
            if _is_cacheable(project):
                self._at_start({**last, "thread": hook_paths.branch()})

    def drain(self) -> None:
        """Run the tasks in the spool. Each is removed only once all of it is in the store."""
        fault = None
        for name in spool.waiting_tasks(
            self._hook_paths, (spool.PROMPT, spool.TRANSCRIPT, spool.AGAIN)
        ):
            task, file = hook_files.load_json(name), Path(name)
            if (
                file.suffix == spool.AGAIN
                and 0 <= time.time() - task.get("heard", 0) < _LAG_SECONDS
            ):
                continue
            try:
                if task:
                    with CaptureTask(
                        self._hook_paths, task, self._project_finder(task, fault)
                    ) as capture:
                        capture.run()
            except Exception as error:
                fault = fault or error
                continue
            with suppress(FileNotFoundError):  # A purge has removed it.
                if file.suffix == spool.TRANSCRIPT:
                    file.replace(file.with_suffix(spool.AGAIN))
                else:
                    file.unlink()
        if fault:
            folder, cause = self._hook_paths.folder, _describe_error(fault)
            message = f"prompts and transcripts in {folder} are not stored yet: {cause}"
            hook_files.save_json(self._hook_paths.file("capture.fault"), {"fault": message})
        else:
            hook_files.remove(self._hook_paths.file("capture.fault"))

    def _project_finder(
        self, task: Request, fault: Exception | None
    ) -> Callable[[], ProjectContext]:
        def find_project() -> ProjectContext:
            # After the store has failed once, finish only the tasks that have nothing to store.
            if isinstance(fault, FourfoldError):
                raise fault
            return self._locate(task)[1]

        return find_project

    def _at_start(self, request: Request) -> Answer:
        hook_paths, project = self._locate(request)
        files = _files_to_watch(hook_paths, project)
        before = cache.stable_stamps(files) if _is_cacheable(project) else None
        thread = request["thread"] or project.thread
        with project.open() as memory:
            answer = packs.at_start(memory, thread, untrusted=bool(project.ignored))
        if before and thread == request["thread"]:
            cache.save_answer(hook_paths, thread, answer, files, before)
        return answer

    def _for_file(self, request: Request) -> Answer:
        hook_paths, project = self._locate(request)
        path, on_disk = project.relative_path(request["file"]), not is_url(project.store_name)
        if Path(path).is_absolute() or (request["event"] == "PostToolUse" and not on_disk):
            return {}
        thread = request["thread"] or project.thread
        stamps = cache.stable_stamps(_files_to_watch(hook_paths, project)) if on_disk else None
        state, (known, answers) = (
            (hook_paths.root, thread, request["now"], stamps),
            self._file_answers,
        )
        if state != known:
            self._file_answers = state, (answers := {})
        when, answer = answers.get(path, (0, None))
        if stamps and answer and 0 <= time.time() - when < _FRESH_SECONDS:
            return answer
        with project.open() as memory:
            answer = packs.for_file(memory, path, thread)
        if stamps:
            answers[path] = time.time(), answer
        return answer

    def _locate(self, request: Request) -> tuple[HookFiles, ProjectContext]:
        hook_paths = (
            HookFiles(request["root"]) if Path(request["root"]).is_dir() else self._hook_paths
        )
        root = hook_paths.root if Path(hook_paths.root).is_dir() else hook_paths.main
        return hook_paths, _find_project(
            root, request["now"], str(hook_files.file_stamps(_configuration(hook_paths)))
        )


@lru_cache(maxsize=8)
def _find_project(root: str, now: str | None, _stamps: str) -> ProjectContext:
    """Find the project. It is cached because it runs git, which takes longer than a lookup."""
    found = ProjectContext.find(Path(root), model=NO_MODEL)
    clock = {"now": moment(now) if now else None}
    return replace(found, settings=found.settings.model_copy(update=clock))


def _configuration(hook_paths: HookFiles) -> list[str]:
    """Return the files that decide which memory is opened, and for which user."""
    repository = Path(hook_paths.shared if Path(hook_paths.shared).is_dir() else hook_paths.root)
    return [*hook_paths.configuration(), str(trust.record_of(repository))]


def _files_to_watch(hook_paths: HookFiles, project: ProjectContext) -> list[str]:
    stores = (project.store_name, str(user_files.personal_store()))
    logs = (f"{os.path.realpath(store)}-wal" for store in stores)
    return [*stores, *logs, *_configuration(hook_paths)]


def _is_cacheable(project: ProjectContext) -> bool:
    """Whether a start's answer can be cached.

    Only files are checked for changes, so the answer must not depend on a server or on the clock.
    """
    curve = project.settings.forgetting.curve
    # The kinds in the pack at a start.
    kinds = KINDS.names(lambda kind: kind.is_guidance)
    fades = any(curve(domain, kind).working for domain in DOMAINS for kind in kinds)
    return not (fades or is_url(project.store_name))


def _describe_error(error: Exception) -> str:
    """Describe an error.

    For an unexpected one give only its type, as its message could quote a prompt.
    """
    return str(error) if isinstance(error, FourfoldError | OSError) else type(error).__name__
