"""The process behind the hooks. It keeps the library loaded, answers them, and stores for them.

There is one for each repository, user and set of variables. It exits when it has been idle for a
while, or when its socket is removed.
"""

import json
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from fourfold_services.config import hook_settings
from fourfold_services.config.hook_files import HookFiles, worker_name
from fourfold_services.config.hook_json import parse_object
from fourfold_services.hooks import cache, spool
from fourfold_services.hooks.worker_client import NO_SOCKET

if TYPE_CHECKING:
    from fourfold_services.hooks.handler import HookHandler

_TICK_SECONDS = 0.25
#: Long enough for the start that follows `/clear`, and for the second reading of a transcript.
_AFTER_END_SECONDS = 15
#: A store that is down is tried again this often, and at every hook.
_RETRY_SECONDS = 5
#: A start or a finish waits for the spool to be stored, for this share of the hook's timeout.
_CATCHING_UP_SHARE = 0.4
#: These put something in the spool, or depend on what is in it.
_SPOOLING = ("start", "prompt", "reply", "stop", "compact", "end")


class Worker:
    def __init__(self, hook_paths: HookFiles) -> None:
        self._hook_paths = hook_paths
        self._opening, self._opened = threading.Lock(), list["HookHandler"]()
        self._due, self._drained = threading.Event(), threading.Condition()
        self._busy: dict[int, float] = {}
        """The start time of each thread that is answering."""
        self._last: dict[str, Any] = {}
        self._sessions: set[str] = set()
        """The conversations that have not ended."""
        self._until = 0.0

    def run(self, first: bytes) -> None:
        name = worker_name()
        lock = FileLock(self._hook_paths.file(f"{name}.lock"), blocking=False)
        starting = Path(self._hook_paths.file(f"{name}.starting"))
        try:
            lock.acquire()
        except Timeout:
            # Another worker is running. It drains the spool, and again after releasing the lock.
            starting.unlink(missing_ok=True)
            if parse_object(first).get("wait"):
                self._drain()
                self._answer(first, _print)
            return
        listener = _listen(self._hook_paths, f"{name}.sock") if hook_settings.linger() else None
        starting.unlink(missing_ok=True)
        threading.Thread(target=self._keep_draining, daemon=True).start()
        self._until = time.monotonic() + hook_settings.linger()
        answering = threading.Thread(target=self._answer, args=(first, _print), daemon=True)
        answering.start()
        if listener:
            self._serve(listener, Path(self._hook_paths.file(f"{name}.sock")))
        answering.join(hook_settings.timeout())
        lock.release()
        self._drain()
        self._handler.close()
        if listener and time.monotonic() >= self._until:
            time.sleep(cache.SETTLED_SECONDS)  # Closing the store may have written to it.
        if self._last:
            self._handler.prepare_start(self._last)

    @property
    def _handler(self) -> "HookHandler":
        """The handler.

        It is imported only once the socket exists, so that no second worker starts during the
        import.
        """
        with self._opening:
            from fourfold_services.hooks.handler import HookHandler

            if not self._opened:
                self._opened.append(HookHandler(self._hook_paths))
            return self._opened[0]

    def _serve(self, listener: socket.socket, address: Path) -> None:
        with listener:
            while time.monotonic() < self._until and address.exists():
                with suppress(TimeoutError):
                    connection, _ = listener.accept()
                    threading.Thread(
                        target=self._serve_connection, args=(connection,), daemon=True
                    ).start()
            address.unlink(missing_ok=True)

    def _serve_connection(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as stream:
            connection.settimeout(hook_settings.timeout())
            self._answer(stream.readline(), connection.sendall)

    def _answer(self, line: bytes, send: Callable[[bytes], object]) -> None:
        if not (request := parse_object(line)):
            return
        self._note_activity(request)
        if request["wait"]:
            with suppress(OSError):  # The hook has given up.
                send(json.dumps(self._look_up(request)).encode() + b"\n")
        if request["action"] in _SPOOLING:
            self._due.set()
        if hook_settings.linger():
            self._handler.follow_up(request)

    def _note_activity(self, request: dict[str, Any]) -> None:
        ending = request["action"] == "end"
        (self._sessions.discard if ending else self._sessions.add)(request["session"])
        stay = hook_settings.linger()
        stay = stay if self._sessions else min(stay, _AFTER_END_SECONDS)
        self._last = {name: request[name] for name in ("root", "now")}
        self._until = time.monotonic() + stay

    def _look_up(self, request: dict[str, Any]) -> dict[str, object]:
        handler, me = self._handler, threading.get_ident()
        # A store that hangs should cost one edit its time-out, not every edit.
        if (
            time.monotonic() - min(self._busy.copy().values(), default=1e99)
            > hook_settings.timeout()
        ):
            return {"fault": "the store has not answered an earlier hook yet"}
        if request["action"] in ("start", "stop") and spool.waiting_tasks(self._hook_paths):
            with self._drained:
                self._due.set()
                self._drained.wait_for(
                    lambda: not spool.waiting_tasks(self._hook_paths),
                    hook_settings.timeout() * _CATCHING_UP_SHARE,
                )
        self._busy[me] = time.monotonic()
        try:
            return handler.answer(request)
        finally:
            del self._busy[me]

    def _keep_draining(self) -> None:
        while True:
            self._due.clear()
            self._drain()
            with self._drained:
                self._drained.notify_all()
            self._due.wait(_RETRY_SECONDS)

    def _drain(self) -> None:
        handler = self._handler
        # Taking the lock would recreate a deleted repository's folder.
        if Path(self._hook_paths.folder).is_dir():
            with suppress(OSError), FileLock(self._hook_paths.file("spool.lock")):
                handler.drain()


def _listen(hook_paths: HookFiles, name: str) -> socket.socket | None:
    """Open the worker's socket. None if the system or file system has no Unix sockets."""
    if not hasattr(socket, "AF_UNIX"):
        return None
    listener = socket.socket(socket.AF_UNIX)
    try:
        with chdir(hook_paths.folder):
            Path(name).unlink(missing_ok=True)
            listener.bind(name)
            Path(name).chmod(0o600)
    except OSError:
        listener.close()
        with suppress(OSError):
            Path(hook_paths.file(NO_SOCKET)).touch()
        return None
    Path(hook_paths.file(NO_SOCKET)).unlink(missing_ok=True)
    listener.listen()
    listener.settimeout(_TICK_SECONDS)
    return listener


def _print(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    # Each of numpy's threads costs memory and time to start, and nothing here multiplies matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        Worker(HookFiles(sys.argv[1])).run(sys.stdin.buffer.readline())
    finally:
        os._exit(0)  # A thread may be waiting for a store that hangs.
