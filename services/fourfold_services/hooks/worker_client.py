"""Reaching the worker, or starting one that outlives this process."""

import json
import os
import socket
import sys

from fourfold_services.config.hook_files import HookFiles, parsed, worker_name

_WORKER = "fourfold_services.hooks.worker"


def ask(place: HookFiles, request: dict[str, object], *, wait: bool = True) -> dict[str, object]:
    """A new worker gets the request on its stdin, so all works, if slowly, without sockets."""
    line = json.dumps(request | {"wait": wait}).encode() + b"\n"
    reply = _over_socket(place, line, wait)
    if reply is None:
        reply = detach(_WORKER, place.main, line, wait)
    return parsed(reply)


def detach(module: str, root: str, line: bytes = b"", wait: bool = False) -> bytes:
    """It holds none of the hook's pipes, for whose end the agent and git would wait."""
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


def _over_socket(place: HookFiles, line: bytes, wait: bool) -> bytes | None:
    if not hasattr(socket, "AF_UNIX"):
        return None
    try:
        os.chdir(place.folder)  # A socket's whole path may have only about a hundred bytes.
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(f"{worker_name()}.sock")
            connection.sendall(line)
            # No reply means that the worker was just leaving, or died.
            return (connection.makefile("rb").readline() or None) if wait else b""
    except OSError:
        return None
