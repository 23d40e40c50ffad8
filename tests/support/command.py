"""The real `fourfold` command, in a folder of its own and with none of the caller's settings."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

import pytest
from typer.testing import CliRunner, Result

from fourfold_services.cli.main import build
from tests.support.repositories import Repository

PROGRAM = shutil.which("fourfold", path=sysconfig.get_path("scripts")) or "fourfold"
CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The current folder. The model is off, unless a test asks for `real_model`."""
    for name in list(os.environ):
        theirs = name.startswith(("FOURFOLD_", "GIT_", "CLAUDE_")) or name == "FORCE_COLOR"
        if theirs and not name.startswith("FOURFOLD_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FOURFOLD_MODEL", "none")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    here = tmp_path.resolve() / "shop"
    here.mkdir()
    monkeypatch.chdir(here)
    return here


@pytest.fixture
def real_model(folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("FOURFOLD_MODEL")


@pytest.fixture
def repository(folder: Path) -> Repository:
    return Repository(folder)


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


def attempt(*arguments: object, stdin: bytes | None = None) -> Result:
    """In this process, which saves a second a call. An unexpected exception fails the test."""
    words = list(map(str, arguments))
    return CliRunner().invoke(build(next(iter(words), None)), words, stdin, catch_exceptions=False)


def run(*arguments: object) -> str:
    done = attempt(*arguments)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def run_json(*arguments: object) -> Any:
    return json.loads(run(*arguments, "--json"))


def refusal(*arguments: object) -> str:
    done = attempt(*arguments)
    assert done.exit_code != 0
    assert done.stdout == ""
    return done.stderr


def add(domain: str, content: str, *flags: str) -> str:
    return run_json("add", domain, content, *flags)["note"]["id"]


def exported(record: str) -> list[Any]:
    rows = map(json.loads, run("export").splitlines())
    return [row for row in rows if row["record"] == record]


def start(*arguments: object) -> subprocess.Popen[str]:
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([PROGRAM, *map(str, arguments)], encoding="utf-8", **pipes)
