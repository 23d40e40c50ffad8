"""The memory of a server, which must start and keep running whether or not its store is there."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fourfold import FourfoldError, Memory
from fourfold_services.workspace import NoStoreError, Workspace

_log = logging.getLogger(__name__)

Chore = Callable[[Memory], list[str]]

#: Late enough to leave the processor to the handshake.
FIRST_ROUND_SECONDS = 2.0
ROUND_SECONDS = 30.0
#: A look at an empty queue is one read, and notes that arrive together come to share a call.
REFINING_SECONDS = 3.0
#: A round that is cut short leaves its jobs to the next process, so exit hardly waits for it.
_EXIT_SECONDS = 0.5


class Keeper:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._opening = threading.Lock()
        self._memory: Memory | None = None

    def memory(self, *, create: bool = False) -> Memory:
        """Opens the store on first use, and tries again on the next if that fails. It blocks."""
        with self._opening:
            if self._memory is None:
                self._memory = self.workspace.open(create=create)
            return self._memory

    @contextmanager
    def running(self) -> Iterator[None]:
        """Meanwhile finish the jobs that a crash, a missing model or another process has left,
        and let the LLM judge what has been linked."""
        stop = threading.Event()
        chores: dict[str, tuple[Chore, float]] = {
            "catch-up": (lambda memory: memory.catch_up(wait=False), ROUND_SECONDS)
        }
        if self.workspace.llm:  # In its own thread, so that a slow model holds up no linking.
            chores["refine"] = lambda memory: memory.refine(wait=False), REFINING_SECONDS
        workers = [
            threading.Thread(target=self._work, args=(stop, *chore), name=name, daemon=True)
            for name, chore in chores.items()
        ]
        for worker in workers:
            worker.start()
        try:
            yield
        finally:
            stop.set()
            for worker in workers:
                worker.join(_EXIT_SECONDS)
            if self._memory and not any(worker.is_alive() for worker in workers):
                self._memory.close()

    def _work(self, stop: threading.Event, chore: Chore, every: float) -> None:
        pause, said = FIRST_ROUND_SECONDS, list[str]()
        while not stop.wait(pause):
            notices = self._round(chore)
            for notice in notices:
                if notice not in said:
                    _log.warning("%s", notice)
            pause, said = every, notices

    def _round(self, chore: Chore) -> list[str]:
        try:
            return chore(self.memory())
        except NoStoreError:
            return []
        except FourfoldError as error:
            return [str(error)]
        except Exception:
            _log.exception("Catching up failed, and will be tried again")
            return []
