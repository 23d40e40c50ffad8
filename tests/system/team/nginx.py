"""A real nginx on loopback, with the configuration in `examples/`."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support.command import CHECKOUT
from tests.support.neo4j_process import free_port

_START_SECONDS = 30
_SCRATCH = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def find_nginx():
    if program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"):
        return program
    if os.environ.get("FOURFOLD_TEST_REQUIRE_NGINX") == "1":
        pytest.fail("nginx is not installed", pytrace=False)
    pytest.skip("nginx is not installed")


@contextmanager
def nginx(folder, replicas):
    """Yields its URL. Only the example's addresses are changed."""
    port = free_port()
    example = (CHECKOUT / "examples" / "nginx.conf").read_text()
    for number, url in enumerate([f"http://127.0.0.1:{port}", *replicas]):
        address = f"127.0.0.1:800{number};"
        assert example.count(address) == 1
        example = example.replace(address, url.removeprefix("http://") + ";")
    scratch = "".join(f"{name}_temp_path {name};" for name in _SCRATCH)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {scratch}\n{example}}}"
    )
    command = [find_nginx(), "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]
    with subprocess.Popen(command) as process:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _listens(port):
                assert process.poll() is None, (folder / "nginx.log").read_text()
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
