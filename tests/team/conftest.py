import uuid

import pytest

from tests.command import anyio_backend, folder, real_model

__all__ = ["anyio_backend", "folder", "real_model"]


@pytest.fixture
def project(folder, monkeypatch):
    """A fresh one, which every command and server of the test is set to."""
    name = f"team-{uuid.uuid4().hex}"
    monkeypatch.setenv("FOURFOLD_PROJECT", name)
    return name
