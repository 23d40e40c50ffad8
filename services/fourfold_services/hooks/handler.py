"""The worker's use of the library: it answers the hooks, and stores what is spooled."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fourfold import FourfoldError
from fourfold.model.kinds import KINDS
from fourfold.schema.domains import DOMAINS
from fourfold_services.config import hook_files, user_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.config.settings import is_url
from fourfold_services.hooks import answers, cache, dialogue, packs, spool
from fourfold_services.hooks.answers import Request
from fourfold_services.hooks.capture import CaptureTask
from fourfold_services.hooks.checkouts import OpenCheckout, configuration
from fourfold_services.hooks.parts import Part
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.runtime.store_location import NoStoreError

#: Claude Code finishes writing a transcript within this time.
_LAG_SECONDS = 2
#: A conversation's files are kept this long. Claude Code can resume one for 30 days.
_KEPT_SECONDS = 45 * 86_400
_EXPIRING = (
    ".shown",
    ".began",
    ".dialogue",
    ".heard",
    ".owed",
    ".offset",
    ".held",
    ".start",
    ".draft",
)


class HookHandler:
    def __init__(self, hook_paths: HookFiles) -> None:
        self._hook_paths = hook_paths
        self._checkouts: dict[str, OpenCheckout] = {}
        self._locating, self._learning = threading.Lock(), threading.Lock()
        self._unanswered: dict[tuple[str, str], Request] = {}
        """Each conversation's prompt, if its hook could not pass on what it recalls."""

    def answer(self, request: Request) -> dict[str, object]:
        try:
            owed = _at_start(self._locate(request), request) if request.get("with_start") else []
            return {"parts": [part for part in (*owed, *self._parts(request)) if part["lines"]]}
        except NoStoreError:
            return {"parts": []}
        except Exception as error:
            return {"fault": _describe_error(error)}

    def follow_up(self, request: Request) -> None:
        """Do what makes the next hook quicker, now that this one has its answer."""
        with suppress(Exception):
            if request["action"] == "prompt" and not request["wait"]:
                self._unanswered[request["session"], request["agent"]] = request
            if request["action"] in ("start", "prompt", "read", "edit"):
                self._locate(request).memory()
            if request["action"] == "read":
                answers.prepare_edit(self._locate(request), request)

    def close(self) -> None:
        for checkout in list(self._checkouts.values()):
            checkout.close()

    def prepare_start(self, last: Request) -> None:
        """Cache the answer for the next session's start, and remove files that have expired."""
        with suppress(OSError):
            cache.remove_outdated(self._hook_paths)
            for file in Path(self._hook_paths.folder).iterdir():
                if file.suffix in _EXPIRING and file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()
        with suppress(Exception):
            checkout = self._locate(last)
            if _is_cacheable(checkout.project):
                _at_start(checkout, {"thread": checkout.hook_paths.branch()})
        self.close()

    def drain(self) -> None:
        """Run the tasks in the spool. Each is removed only once all of it is in the store."""
        fault = None
        for name in spool.waiting_tasks(
            self._hook_paths, (spool.MESSAGE, spool.TRANSCRIPT, spool.AGAIN)
        ):
            task, file = hook_files.load_json(name), Path(name)
            if (
                file.suffix == spool.AGAIN
                and 0 <= time.time() - task.get("heard", 0) < _LAG_SECONDS
            ):
                continue
            try:
                if task:
                    finder = self._project_finder(task, fault)
                    with self._learning, CaptureTask(self._hook_paths, task, finder) as capture:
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
            return self._locate(task).project

        return find_project

    def _parts(self, request: Request) -> list[Part]:
        checkout, action = self._locate(request), request["action"]
        if action in ("start", "subagent"):
            return _at_start(checkout, request)
        if action == "prompt":
            return answers.for_prompt(checkout, request)
        if action == "edit":
            return answers.for_edit(checkout, request)
        if action == "read":
            prompt = self._unanswered.pop((request["session"], request["agent"]), None)
            recalled = answers.for_prompt(checkout, prompt) if prompt else []
            return [*answers.for_read(checkout, request), *recalled]
        parts = answers.for_diff(checkout, request)
        if action == "stop" and not request["agent"]:
            with self._learning:
                sentences = dialogue.finish_turn(
                    self._hook_paths,
                    request["session"],
                    checkout.memory,
                    may_ask=request["may_continue"],
                )
            parts.append(packs.asking_to_record(sentences))
        return parts

    def _locate(self, request: Request) -> OpenCheckout:
        root = request["root"] if Path(request["root"]).is_dir() else self._hook_paths.root
        with self._locating:
            known = self._checkouts.get(root)
            if known and known.is_current(request["now"]):
                return known
            if known:
                self._checkouts.pop(root).close()
            self._checkouts[root] = OpenCheckout(HookFiles(root), request["now"])
            return self._checkouts[root]


def _at_start(checkout: OpenCheckout, request: Request) -> list[Part]:
    hook_paths, project = checkout.hook_paths, checkout.project
    files = _files_to_watch(hook_paths, project)
    before = cache.stable_stamps(files) if _is_cacheable(project) else None
    thread = request["thread"] or project.thread
    parts = [packs.at_start(checkout.memory(), thread, untrusted=bool(project.ignored))]
    if before and thread == request["thread"]:
        cache.save_answer(hook_paths, thread, {"parts": parts}, files, before)
    return parts


def _files_to_watch(hook_paths: HookFiles, project: ProjectContext) -> list[str]:
    stores = (project.store_name, str(user_files.personal_store()))
    logs = (f"{os.path.realpath(store)}-wal" for store in stores)
    return [*stores, *logs, *configuration(hook_paths)]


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
