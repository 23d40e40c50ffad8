"""The memory of a server, which must start and keep running whether or not its store is there."""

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
from fourfold_services.runtime.project import NoStoreError, ProjectContext

if TYPE_CHECKING:
    from fourfold import Memory

_log = logging.getLogger(__name__)

#: Late enough to leave the processor to the handshake.
FIRST_ROUND_SECONDS = 2.0
ROUND_SECONDS = 30.0
#: A look at an empty queue is one read, and notes that arrive together come to share a call.
REFINING_SECONDS = 3.0
#: A round that is cut short leaves its jobs to the next process, so exit hardly waits for it.
_EXIT_SECONDS = 0.5


@dataclass
class PeriodicTask:
    """Work that a server does again and again, in a thread of its own."""

    name: str
    do: Callable[[Memory], list[str]]
    every: float
    at_exit: bool = False
    """It gets one more round when the server stops."""
    due: threading.Event = field(default_factory=threading.Event)
    """Set this to begin the next round now."""
    said: list[str] = field(default_factory=list)
    """The notices of its last round."""


class MemoryProvider:
    #: Held while the library is imported and its schemas are made. Two threads that import from
    #: different ends can deadlock, and Python 3.11 cannot parse source in two at once.
    loading = threading.Lock()

    def __init__(self, workspace: ProjectContext) -> None:
        self.workspace = workspace
        self.catching_up = PeriodicTask("catch-up", lambda m: m.catch_up(wait=False), ROUND_SECONDS)
        self._opening = threading.Lock()
        self._memory: Memory | None = None

    def memory(self, *, create: bool = False) -> Memory:
        """Opens the store on first use, and tries again on the next if that fails. It blocks."""
        with self._opening:
            if self._memory is None:
                with self.loading:
                    import_module("fourfold.memory")
                self._memory = self.workspace.open(create=create)
            return self._memory

    @contextmanager
    def running(
        self,
        more: Sequence[PeriodicTask] = (),
        projects: Callable[[Memory], list[Memory]] = lambda memory: [memory],
        finishing: float = _EXIT_SECONDS,
    ) -> Iterator[None]:
        """Meanwhile finish the jobs that a crash, a missing model or another process has left,
        and let the LLM judge what has been linked. At the end, wait `finishing` seconds at most."""
        chores = [] if self.workspace.service else [self.catching_up, *more]
        if self.workspace.llm:
            chores.append(PeriodicTask("refine", lambda m: m.refine(wait=False), REFINING_SECONDS))
        stop = threading.Event()
        workers = [
            threading.Thread(target=self._work, args=(c, projects, stop), name=c.name, daemon=True)
            for c in chores
        ]
        for worker in workers:
            worker.start()
        try:
            yield
        finally:
            stop.set()
            for chore in chores:
                chore.due.set()
            deadline = time.monotonic() + finishing
            for worker in workers:
                worker.join(max(0, deadline - time.monotonic()))
            if self._memory and not any(worker.is_alive() for worker in workers):
                self._memory.close()

    def _work(
        self, chore: PeriodicTask, projects: Callable[[Memory], list[Memory]], stop: threading.Event
    ) -> None:
        pause, last = min(FIRST_ROUND_SECONDS, chore.every), False
        while not last:
            chore.due.wait(pause)
            chore.due.clear()
            last = stop.is_set()
            if last and not chore.at_exit:
                return
            notices = self._round(chore, projects)
            for notice in notices:
                if notice not in chore.said:
                    _log.warning("%s", notice)
            pause, chore.said = chore.every, notices

    def _round(self, chore: PeriodicTask, projects: Callable[[Memory], list[Memory]]) -> list[str]:
        try:
            return [notice for memory in projects(self.memory()) for notice in chore.do(memory)]
        except NoStoreError:
            return []
        except FourfoldError as error:
            return [str(error)]
        except Exception:
            _log.exception("The %s round failed, and will be tried again", chore.name)
            return []
