"""Sends requests to the worker, and starts one that outlives this process if none is running."""

import _socket  # Importing `socket` takes a third as long as Python takes to start.
import os
import sys
import time

from fourfold_services.config import hook_settings
from fourfold_services.config.hook_files import HookFiles, worker_name
from fourfold_services.config.hook_json import dump, parse_object

_WORKER = "fourfold_services.hooks.worker"
#: A new worker opens its socket well within this time, unless it has failed.
_STARTING_SECONDS = 2
_POLL_SECONDS = 0.01
_CHUNK_BYTES = 1 << 16
#: A worker leaves this file where the file system has no sockets.
NO_SOCKET = "no-socket"


def ask(
    hook_paths: HookFiles, request: dict[str, object], *, wait: bool = True, patient: bool = False
) -> dict[str, object]:
    """Send a request, and return the answer.

    A new worker needs about a second to load, and only a `patient` request waits for that. It gets
    the request on its stdin, so hooks also work without sockets, though slowly.
    """
    name = worker_name()
    starting = hook_paths.file(f"{name}.starting")
    while (reply := _over_socket(hook_paths, name, _encode(request, wait), wait)) is None:
        if not _is_recent(starting):
            break
        time.sleep(_POLL_SECONDS)
    if reply is not None:
        return parse_object(reply)
    without_socket = not hasattr(_socket, "AF_UNIX") or os.path.exists(hook_paths.file(NO_SOCKET))
    waits = wait and (patient or without_socket or hook_settings.waits_for_new_worker())
    if hook_settings.linger() and not without_socket:
        open(starting, "w").close()
    reply = detach(_WORKER, hook_paths.main, _encode(request, waits), waits)
    if wait and not waits:
        return {"fault": "the worker was not running; it will answer from the next hook on"}
    return parse_object(reply)


def detach(module: str, root: str, line: bytes = b"", wait: bool = False) -> bytes:
    """Start a module in a detached process.

    It inherits none of the hook's pipes, because the agent and git would wait for those to close.
    """
    import subprocess

    no_console = getattr(subprocess, "DETACHED_PROCESS", 0)
    process = subprocess.Popen(
        # -P keeps the repository's own modules off the path.
        [sys.executable, "-P", "-m", module, root],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if wait else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=root,
        start_new_session=True,
        creationflags=no_console,
    )
    if process.stdin:
        process.stdin.write(line)
        process.stdin.close()
    return process.stdout.readline() if process.stdout else b""


def _encode(request: dict[str, object], wait: bool) -> bytes:
    return dump(request | {"wait": wait}).encode() + b"\n"


def _is_recent(file: str) -> bool:
    try:
        return abs(time.time() - os.stat(file).st_mtime) < _STARTING_SECONDS
    except OSError:
        return False


def _over_socket(hook_paths: HookFiles, name: str, line: bytes, wait: bool) -> bytes | None:
    if not hasattr(_socket, "AF_UNIX"):
        return None
    connection, reply = _socket.socket(_socket.AF_UNIX), b""
    try:
        # A socket's path is limited to about a hundred bytes, so use a relative one.
        os.chdir(hook_paths.folder)
        connection.connect(f"{name}.sock")
        connection.sendall(line)
        while wait and not reply.endswith(b"\n"):
            if not (chunk := connection.recv(_CHUNK_BYTES)):
                return None  # The worker was just exiting, or died.
            reply += chunk
    except OSError:
        return None
    finally:
        connection.close()
    return reply
