from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from fourfold import Memory


@pytest.fixture
def clock():
    """Later than every date in the tests' notes, and a second later at each reading."""
    ticks = count()
    return lambda: datetime(2025, 9, 1, tzinfo=UTC) + timedelta(seconds=next(ticks))


@pytest.fixture
def open_file(tmp_path, clock):
    """Opens memories on one SQLite file, by words alone unless a model is named."""
    opened = []

    def open_file(project="library", **options):
        options = {"model": None, "clock": clock} | options
        opened.append(Memory(tmp_path / "library.db", project, **options))
        return opened[-1]

    yield open_file
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(open_file):
    return open_file()


@pytest.fixture
def on_each_store(open_memory, clock):
    """As `open_file`, on each kind of store in turn."""
    return lambda project="", **options: open_memory(
        project, **{"model": None, "clock": clock} | options
    )
