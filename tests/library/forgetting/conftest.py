import pytest

from tests.library.forgetting.days import Calendar


@pytest.fixture
def clock():
    return Calendar()
