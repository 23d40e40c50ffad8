"""A pytest plugin that finds the tests a Neo4j. Run as a module, it starts an empty one.

FOURFOLD_TEST_NEO4J            the URL of a server to use, with its user and password
FOURFOLD_TEST_NEO4J_VERSION    the release to start otherwise: `lts`, `current` or a number
FOURFOLD_TEST_REQUIRE_NEO4J=1  fail, where the tests would be skipped for want of a server
"""

import argparse
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.neo4j_process import Neo4jProcess, UnavailableError

RELEASES = {"lts": "5.26.30", "current": "2026.08.1"}


def chosen_version() -> str:
    name = os.environ.get("FOURFOLD_TEST_NEO4J_VERSION") or "lts"
    return RELEASES.get(name, name)


def missing(what: str) -> None:
    """Skip the test, or fail it where the team's set-up must be tested."""
    if os.environ.get("FOURFOLD_TEST_REQUIRE_NEO4J") == "1":
        pytest.fail(what, pytrace=False)
    pytest.skip(what)


@pytest.fixture(scope="session")
def neo4j_url(request: pytest.FixtureRequest) -> Iterator[str]:
    """A running server, with the credentials in its URL. Use a fresh project in it."""
    if url := os.environ.get("FOURFOLD_TEST_NEO4J"):
        yield url
    elif _docker_answers():
        with _container() as url:
            yield url
    else:
        yield request.getfixturevalue("own_neo4j").url


@pytest.fixture(scope="session")
def own_neo4j() -> Iterator[Neo4jProcess]:
    """A server that is nobody else's: a test may kill it or break it, and then puts it right."""
    try:
        with _process() as server:
            yield server
    except UnavailableError as cause:
        missing(
            f"No Neo4j: {cause}. Install Java and Maven. For most tests it is enough to start "
            "Docker, or to set FOURFOLD_TEST_NEO4J=neo4j://user:password@host:7687."
        )


def _docker_answers() -> bool:
    docker = shutil.which("docker")
    return docker is not None and not subprocess.run([docker, "ps"], capture_output=True).returncode


@contextmanager
def _container() -> Iterator[str]:
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(12)
    container = Neo4jContainer(f"neo4j:{chosen_version()}-community", password=password)
    with container.with_env("NEO4J_dbms_usage__report_enabled", "false"):
        yield container.get_connection_url().replace("://", f"://neo4j:{password}@")


@contextmanager
def _process(port: int | None = None) -> Iterator[Neo4jProcess]:
    with tempfile.TemporaryDirectory(prefix="fourfold-neo4j-") as home:
        server = Neo4jProcess(chosen_version(), Path(home), port)
        # In a run of minutes, Java's optimising compiler takes more time than it saves.
        server.options = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m")
        # It would also verify each of the many thousand classes that Neo4j loads.
        server.options += ("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")
        server.start()
        try:
            yield server
        finally:
            server.kill()


def _serve_until_stopped() -> None:
    parser = argparse.ArgumentParser(description="Start an empty Neo4j, and print its URL.")
    parser.add_argument("--port", type=int)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _process(parser.parse_args().port) as server:
        sys.stdout.write(f"{server.url}\n")
        sys.stdout.flush()
        signal.pause()


if __name__ == "__main__":
    _serve_until_stopped()
