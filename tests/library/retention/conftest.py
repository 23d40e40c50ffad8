import pytest

from tests.library.retention.days import Calendar


@pytest.fixture
def clock():
    return Calendar()
