from collections.abc import Iterator
from pathlib import Path

import pytest

from fourfold import Memory
from tests.services.sources.reading import record
from tests.support.repositories import Repository


@pytest.fixture
def memory(tmp_path: Path) -> Iterator[Memory]:
    with Memory(tmp_path / "memory.db", model=None) as opened:
        yield opened


@pytest.fixture
def shop(tmp_path: Path) -> Repository:
    repository = Repository(tmp_path / "shop")
    files = {
        "README.md": "# Shop\n\nSells things.\n",
        "docs/0001-queue.md": record(),
        "orders/queue.py": '"""Publish orders, as ADR-1 decides."""\n',
    }
    repository.commit("Open the shop", files)
    return repository
