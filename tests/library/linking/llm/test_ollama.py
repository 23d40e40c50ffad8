"""Ollama has a protocol of its own, which litellm translates."""

import json

import pytest

from fourfold import LLM
from tests.library.linking.llm.clinic import NEED, add
from tests.library.linking.llm.provider import Response

pytestmark = pytest.mark.slow  # Importing litellm takes seconds.


@pytest.fixture
def memory(open_file, provider, monkeypatch):
    address = provider.url.removesuffix("/v1")
    # litellm also looks a model up, and would do that on Ollama's usual port.
    monkeypatch.setenv("OLLAMA_API_BASE", address)
    return open_file(llm=LLM("ollama_chat/scripted", address))


def as_ollama(provider, done_reason):
    def respond(request):
        if "messages" not in request:
            return Response({"template": "", "model_info": {}})
        message = {"role": "assistant", "content": json.dumps(provider.answer(request))}
        counts = {"prompt_eval_count": 300, "eval_count": 40}
        return Response({"message": message, "done": True, "done_reason": done_reason} | counts)

    return respond


def test_the_schema_reaches_it_and_its_reply_is_used(memory, provider):
    provider.always = as_ollama(provider, "stop")
    provider.describes(NEED, keywords=["appointment"])
    (need,) = add(memory, NEED)
    assert memory.refine() == []
    (chat,) = [request for request in provider.requests if "messages" in request]
    assert chat["format"]["required"] == ["n1"]
    assert chat["think"] is False
    assert "appointment" in memory.get([need])[0].keywords
    assert memory.status().llm.tokens == 340


def test_a_model_that_cannot_stop_thinking_is_asked_for_the_least(memory, open_file, provider):
    provider.always = as_ollama(provider, "stop")
    thinker = open_file(llm=LLM("ollama_chat/gpt-oss:20b", provider.url.removesuffix("/v1")))
    add(thinker, NEED)
    assert thinker.refine() == []
    assert [request["think"] for request in provider.requests if "messages" in request] == ["low"]


def test_a_reply_that_it_cut_off_is_a_fault(memory, provider):
    provider.always = as_ollama(provider, "length")
    add(memory, NEED)
    memory.refine()
    assert memory.status().llm.faults == {"cut off": 1}
