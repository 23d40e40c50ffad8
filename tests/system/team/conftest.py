import uuid

import pytest


@pytest.fixture
def project(folder, monkeypatch):
    """A fresh one, which every command and server of the test is set to."""
    name = f"team-{uuid.uuid4().hex}"
    monkeypatch.setenv("FOURFOLD_PROJECT", name)
    return name
