"""Installed as a user would install it, and run far from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.command import CHECKOUT
from tests.support.repositories import Repository

pytestmark = pytest.mark.skipif(shutil.which("uv") is None, reason="needs uv")


def output_of(*command):
    environment = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "PYTHONPATH")}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = Repository(tmp_path / "source")
    for name in ("graph", "services", "prompts", "examples"):
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, copy.root / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy.root)
    copy.commit("Copy the working tree")
    return copy.root


def wheel(source):
    # With neither --wheel nor --sdist, the wheel is built from the source distribution.
    output_of("uv", "build", "--out-dir", source / "dist", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_it_answers_and_plays_the_demo(package, source, repository, tmp_path):
    output_of("uv", "venv", "--python", sys.executable, tmp_path / "venv")
    output_of("uv", "pip", "install", "--python", tmp_path / "venv", package(source))
    shutil.rmtree(source)
    program = shutil.which(
        "fourfold", path=tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    )
    repository.commit("Expire carts after a week\n\nStale carts held stock that others wanted.")
    assert "Expire carts" in output_of(program, "why", "--ingest", "Why do carts expire?")
    *_, last = output_of(program, "demo", "--json").splitlines()
    assert json.loads(last)["reply"]["reasons"]
