"""Sends requests to the worker, and starts one that outlives this process if none is running."""

import json
import os
import socket
import sys

from fourfold_services.config.hook_files import HookFiles, parse_object, worker_name

_WORKER = "fourfold_services.hooks.worker"


def ask(
    hook_paths: HookFiles, request: dict[str, object], *, wait: bool = True
) -> dict[str, object]:
    """Send a request, and return the answer.

    A new worker gets the request on its stdin, so hooks also work without sockets, though slowly.
    """
    line = json.dumps(request | {"wait": wait}).encode() + b"\n"
    reply = _over_socket(hook_paths, line, wait)
    if reply is None:
        reply = detach(_WORKER, hook_paths.main, line, wait)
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


def _over_socket(hook_paths: HookFiles, line: bytes, wait: bool) -> bytes | None:
    if not hasattr(socket, "AF_UNIX"):
        return None
    try:
        # A socket's path is limited to about a hundred bytes, so use a relative one.
        os.chdir(hook_paths.folder)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(f"{worker_name()}.sock")
            connection.sendall(line)
            # No reply means that the worker was just exiting, or died.
            return (connection.makefile("rb").readline() or None) if wait else b""
    except OSError:
        return None
