"""The team service for a test: a real process, or a real socket served by a thread of this one."""

import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from tests.support.command import PROGRAM, run_json

_START_SECONDS = 60


@dataclass
class Service:
    url: str
    process: subprocess.Popen
    log: Path


@contextmanager
def service(*arguments, env=None):
    """`fourfold serve --http`, with the settings of the environment and the current folder."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        command = [PROGRAM, "serve", "--http", "--port", "0", *map(str, arguments)]
        with log.open("w") as stream, subprocess.Popen(command, stderr=stream, env=env) as process:
            try:
                deadline = time.monotonic() + _START_SECONDS
                while "/mcp/" not in (said := log.read_text()):
                    assert process.poll() is None, said
                    assert time.monotonic() < deadline
                    time.sleep(0.05)
                address = said.partition("Serving ")[2].partition("/mcp/")[0]
                yield Service(address, process, log)
            except BaseException:
                faults = [line for line in log.read_text().splitlines() if '"exception"' in line]
                sys.stderr.write("\n".join(faults[:3]))
                raise
            finally:
                process.terminate()


@contextmanager
def in_thread(app=None, **settings):
    """Yields the URL. It starts in a tenth of the time that a process takes."""
    app = app or build_app(MemoryProvider(ProjectContext.find(**settings)), SERVER_NAMES)
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def token(name, *flags):
    return run_json("token", "create", name, *flags)["token"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}
