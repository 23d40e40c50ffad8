"""A model that reasons first, although no table says so."""

import json

import pytest

from fourfold import LLM, Draft
from tests.library.linking.llm.clinic import NEED, add
from tests.library.linking.llm.provider import says

pytestmark = pytest.mark.slow  # Importing litellm takes seconds.

THOUGHTS = 3_000


@pytest.mark.parametrize("begun", ["", "<think>So {n1} is", "The user wants"])
def test_it_gets_room_to_answer_and_keeps_it(open_file, provider, begun):
    def respond(request):
        if request["max_tokens"] < THOUGHTS:
            return says(begun, finish="length")
        return says("The shape is {n1}.</think>" + json.dumps(provider.answer(request)))

    provider.always = respond
    provider.describes(NEED, keywords=["appointment"])
    memory = open_file(llm=LLM("openai/thinker", provider.url))
    (need,) = add(memory, NEED)
    assert memory.refine() == []
    assert "appointment" in memory.get([need])[0].keywords
    add(memory, Draft(domain="requirements", content="Invoices are kept for ten years."))
    assert memory.refine() == []
    short = [request["max_tokens"] < THOUGHTS for request in provider.requests]
    assert short[:2] == [True, False] and sum(short) == 1
