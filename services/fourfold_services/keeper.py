"""The memory of a server, which must start and keep running whether or not its store is there."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from fourfold import FourfoldError, Memory
from fourfold_services.workspace import NoStoreError, Workspace

_log = logging.getLogger(__name__)

#: Late enough to leave the processor to the handshake.
FIRST_ROUND_SECONDS = 2.0
ROUND_SECONDS = 30.0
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
        """Meanwhile finish the jobs that a crash, a missing model or another process has left."""
        stop = threading.Event()
        worker = threading.Thread(target=self._work, args=(stop,), name="catch-up", daemon=True)
        worker.start()
        try:
            yield
        finally:
            stop.set()
            worker.join(_EXIT_SECONDS)
            if self._memory and not worker.is_alive():
                self._memory.close()

    def _work(self, stop: threading.Event) -> None:
        pause, said = FIRST_ROUND_SECONDS, list[str]()
        while not stop.wait(pause):
            notices = self._round()
            for notice in notices:
                if notice not in said:
                    _log.warning("%s", notice)
            pause, said = ROUND_SECONDS, notices

    def _round(self) -> list[str]:
        try:
            return self.memory().catch_up(wait=False)
        except NoStoreError:
            return []
        except FourfoldError as error:
            return [str(error)]
        except Exception:
            _log.exception("Catching up failed, and will be tried again")
            return []
