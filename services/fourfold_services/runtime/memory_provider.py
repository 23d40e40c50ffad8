"""Opens a server's memory on demand and runs its background tasks.

A server must start and keep running whether or not its store is available.
"""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from fourfold import FourfoldError
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.runtime.store_location import NoStoreError

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI

_log = logging.getLogger(__name__)

#: The first round waits this long, to leave the processor to the client's handshake.
FIRST_ROUND_SECONDS = 2.0
ROUND_SECONDS = 30.0
#: Checking an empty queue costs one read, and notes that arrive within this time share an LLM call.
REFINING_SECONDS = 3.0
#: An interrupted round leaves its jobs to the next process, so exit waits only briefly.
_EXIT_SECONDS = 0.5


@dataclass
class PeriodicTask:
    """Work that a server repeats at an interval, in a thread of its own."""

    name: str
    do: Callable[[MemoryAPI], list[str]]
    every: float
    at_exit: bool = False
    """Whether it runs once more when the server stops."""
    creates_store: bool = False
    """Whether it has something to write before there is a store."""
    due: threading.Event = field(default_factory=threading.Event)
    """Set this to begin the next round now."""
    last_notices: list[str] = field(default_factory=list)
    """The notices of its last round."""


class MemoryProvider:
    #: Held while the library is imported and its schemas are built. Two threads that import it in
    #: different orders can deadlock, and Python 3.11 cannot parse source in two threads at once.
    loading = threading.Lock()

    def __init__(self, project: ProjectContext) -> None:
        self.project = project
        self.catch_up_task = PeriodicTask(
            "catch-up", lambda m: m.catch_up(wait=False), ROUND_SECONDS
        )
        self._opening = threading.Lock()
        self._memory: MemoryAPI | None = None

    def memory(self, *, create: bool = False) -> MemoryAPI:
        """Return the memory, opening the store on first use.

        This blocks. If opening fails, the next call tries again.
        """
        with self._opening:
            if self._memory is None:
                with self.loading:
                    import_module("fourfold.memory")
                self._memory = self.project.open(create=create)
            return self._memory

    @contextmanager
    def running(
        self,
        more: Sequence[PeriodicTask] = (),
        projects: Callable[[MemoryAPI], list[MemoryAPI]] = lambda memory: [memory],
        finishing: float = _EXIT_SECONDS,
    ) -> Iterator[None]:
        """Run the background tasks until the block ends.

        They finish the jobs that a crash, a missing model or another process has left, and let the
        LLM judge the notes that have been linked.

        Args:
            more: Further tasks to run.
            projects: Returns the memories on which each task runs.
            finishing: The longest time to wait for the tasks at the end, in seconds.
        """
        tasks = [] if self.project.service else [self.catch_up_task, *more]
        if self.project.llm:
            tasks.append(PeriodicTask("refine", lambda m: m.refine(wait=False), REFINING_SECONDS))
        stop = threading.Event()
        workers = [
            threading.Thread(
                target=self._run_task, args=(c, projects, stop), name=c.name, daemon=True
            )
            for c in tasks
        ]
        for worker in workers:
            worker.start()
        try:
            yield
        finally:
            stop.set()
            for task in tasks:
                task.due.set()
            deadline = time.monotonic() + finishing
            for worker in workers:
                worker.join(max(0, deadline - time.monotonic()))
            if self._memory and not any(worker.is_alive() for worker in workers):
                self._memory.close()

    def _run_task(
        self,
        task: PeriodicTask,
        projects: Callable[[MemoryAPI], list[MemoryAPI]],
        stop: threading.Event,
    ) -> None:
        pause, last = min(FIRST_ROUND_SECONDS, task.every), False
        while not last:
            task.due.wait(pause)
            task.due.clear()
            last = stop.is_set()
            if last and not task.at_exit:
                return
            notices = self._run_once(task, projects)
            for notice in notices:
                if notice not in task.last_notices:
                    _log.warning("%s", notice)
            pause, task.last_notices = task.every, notices

    def _run_once(
        self, task: PeriodicTask, projects: Callable[[MemoryAPI], list[MemoryAPI]]
    ) -> list[str]:
        try:
            own = self.memory(create=task.creates_store)
            return [notice for memory in projects(own) for notice in task.do(memory)]
        except NoStoreError:
            return []
        except FourfoldError as error:
            return [str(error)]
        except Exception:
            _log.exception("The %s round failed, and will be tried again", task.name)
            return []
