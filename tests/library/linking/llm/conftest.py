from contextlib import closing

import pytest

from fourfold import LLM
from tests.library.linking.llm.provider import Provider


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider


@pytest.fixture
def judged(open_file, provider):
    """Opens memories on one file, whose LLM is the scripted one."""

    def judged(model="openai/scripted", **options):
        return open_file(llm=LLM(model, provider.url, **options))

    return judged


@pytest.fixture
def memory(judged):
    return judged()
