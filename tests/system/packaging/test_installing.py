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


def installed_files(venv):
    [record] = venv.glob("**/site-packages/fourfold-*.dist-info/RECORD")
    return {line.partition(",")[0] for line in record.read_text("utf-8").splitlines()}


def test_from_git_or_a_wheel_it_answers_and_plays_the_demo(source, repository, tmp_path):
    venv = tmp_path / "venv"
    output_of("uv", "venv", "--python", sys.executable, venv)
    output_of("uv", "pip", "install", "--python", venv, git_url(source))
    from_git = {path for path in installed_files(venv) if ".dist-info" not in path}
    output_of("uv", "pip", "uninstall", "--python", venv, "fourfold")
    output_of("uv", "pip", "install", "--python", venv, wheel(source))
    assert from_git == {path for path in installed_files(venv) if ".dist-info" not in path}
    shutil.rmtree(source)
    program = shutil.which("fourfold", path=venv / ("Scripts" if os.name == "nt" else "bin"))
    repository.commit("Expire carts after a week\n\nStale carts held stock that others wanted.")
    assert "Expire carts" in output_of(program, "why", "--ingest", "Why do carts expire?")
    *_, last = output_of(program, "demo", "--json").splitlines()
    assert json.loads(last)["reply"]["reasons"]
