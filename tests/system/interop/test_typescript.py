"""Other people's MCP code against the server. It is installed from npm, once, into the cache."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.services.server.service import in_thread, token
from tests.support.command import PROGRAM

HERE = Path(__file__).parent
#: The conformance suite crashes on older ones.
OLDEST_NODE = 22
SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
)


def node(*arguments, **options):
    done = subprocess.run(
        ["node", *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed():
    if not shutil.which("node") or int(node("-p", "parseInt(process.versions.node)")) < OLDEST_NODE:
        lacking = (
            pytest.fail if os.environ.get("FOURFOLD_TEST_REQUIRE_NODE") == "1" else pytest.skip
        )
        lacking(f"needs Node.js {OLDEST_NODE} or later")
    name = hashlib.sha256((HERE / "package.json").read_bytes()).hexdigest()[:12]
    home = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "fourfold", f"npm-{name}")
    if not (home / "installed").exists():
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(HERE / "package.json", home)
        flags = ["--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([shutil.which("npm"), "install", *flags], cwd=home, check=True)
        (home / "installed").touch()
    shutil.copy(HERE / "drive.mjs", home)
    return home


@pytest.mark.parametrize("way", ["stdio", "http"])
def test_the_typescript_clients_drive_the_server(installed, way):
    if way == "stdio":
        printed = node(installed / "drive.mjs", way, PROGRAM)
    else:
        secret = token("ines")
        with in_thread() as url:
            printed = node(installed / "drive.mjs", way, f"{url}/mcp/all", secret)
    current, first = map(json.loads, printed.splitlines())
    for told in (current, first):
        id = told["added"]["note"]["id"]
        assert told["tools"] == 16
        assert told["found"]["notes"][0]["id"] == id
        assert id in told["pack"]["text"]
        assert told["kept"]["trace"]
        assert told["refused"]["isError"]


def test_the_conformance_scenarios_pass(installed):
    suite = (
        installed / "node_modules" / "@modelcontextprotocol" / "conformance" / "dist" / "index.js"
    )
    with in_thread() as url:
        for scenario in SCENARIOS:
            assert " 0 failed" in node(
                suite, "server", "--url", f"{url}/mcp/all", "--scenario", scenario
            )
