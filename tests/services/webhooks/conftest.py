import pytest

from fourfold import Memory
from tests.services.webhooks.sending import Hooks


@pytest.fixture
def hooks(tmp_path):
    with Memory(tmp_path / "hooks.db", model=None) as memory:
        yield Hooks(memory)
