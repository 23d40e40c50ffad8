import os
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from fourfold import Memory
from fourfold_services.sources.trackers import api


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on PATH, with git in it. No token or address of the machine's is left."""
    for name in list(os.environ):
        theirs = name.startswith(("GH_", "GITHUB_", "GITLAB_", "GL_", "JIRA_", "CI_API_", "OAUTH_"))
        if theirs or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    (folder := tmp_path / "programs").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds of each wait, which takes no time."""
    slept = []
    monkeypatch.setattr(api, "time", SimpleNamespace(**vars(api.time) | {"sleep": slept.append}))
    return slept


@pytest.fixture
def serve(monkeypatch):
    """Start a stand-in, and point the variables at it."""
    with ExitStack() as stack:

        def start(stand_in):
            for name, value in stack.enter_context(stand_in).variables().items():
                monkeypatch.setenv(name, value)
            return stand_in

        yield start


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "pulled.db", model=None) as opened:
        yield opened
