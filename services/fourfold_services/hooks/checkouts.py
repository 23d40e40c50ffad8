"""Keeps each checkout's project, memory and guard open in the worker, between hooks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fourfold.memory import MemoryAPI
from fourfold.model.times import moment
from fourfold_services.check.guard import Guard
from fourfold_services.config import hook_files, trust
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.config.settings import NO_MODEL
from fourfold_services.runtime.project import ProjectContext


class OpenCheckout:
    """Finding a project and opening its memory run git, which takes longer than a lookup."""

    def __init__(self, hook_paths: HookFiles, now: str | None) -> None:
        self.hook_paths = hook_paths
        self._now, self._stamps = now, hook_files.file_stamps(configuration(hook_paths))
        root = hook_paths.root if Path(hook_paths.root).is_dir() else hook_paths.main
        found = ProjectContext.find(Path(root), model=NO_MODEL)
        clock = {"now": moment(now) if now else None}
        self.project = replace(found, settings=found.settings.model_copy(update=clock))
        self._store = self.project.store_name
        self._memory: MemoryAPI | None = None
        self._inode: int | None = None
        self._guard = Guard(self.project.root)
        self._opening, self._guarding = threading.Lock(), threading.Lock()

    def is_current(self, now: str | None) -> bool:
        stamps = hook_files.file_stamps(configuration(self.hook_paths))
        return (now, stamps) == (self._now, self._stamps)

    def memory(self) -> MemoryAPI:
        """Return the memory, which is opened again if its file was replaced."""
        with self._opening:
            if self._memory and self._inode != _inode(self._store):
                self.close()
            if not self._memory:
                self._memory, self._inode = self.project.open(), _inode(self._store)
            return self._memory

    @contextmanager
    def guard(self) -> Iterator[Guard]:
        with self._guarding:
            yield self._guard

    def close(self) -> None:
        memory, self._memory = self._memory, None
        if memory:
            memory.close()


def configuration(hook_paths: HookFiles) -> list[str]:
    """Return the files that decide which memory is opened, and for which user."""
    repository = Path(hook_paths.shared if Path(hook_paths.shared).is_dir() else hook_paths.root)
    return [*hook_paths.configuration(), str(trust.record_of(repository))]


def _inode(store: str) -> int | None:
    return os.stat(store).st_ino if os.path.exists(store) else None  # noqa: PTH110, PTH116
