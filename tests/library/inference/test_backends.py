"""A new back end takes one file and one line."""

import pytest

from fourfold import LLM
from fourfold.admin.doctor import Doctor
from fourfold.inference.embedding import backends as embedding_backends
from fourfold.inference.llm import backends as chat_backends
from tests.library.notes import add, fact, ids

EMBEDDER = """
import numpy as np

class TopicEmbedder:
    def __init__(self, model):
        self._words = model.partition("/")[2].split("+")

    def encode(self, texts):
        on_topic = [any(word in text for word in self._words) for text in texts]
        return np.array([[hit, not hit] for hit in on_topic], np.float32)
"""

CHAT = """
import json
from fourfold.inference.llm.interface import Chat, ChatReply, TokenCount

class FixedChat(Chat):
    def __init__(self, options):
        self._keyword = options.model.partition("/")[2]

    def complete(self, request, *, structured):
        entry = {"keywords": [self._keyword], "tags": [], "context": ""}
        text = json.dumps(dict.fromkeys(request.schema["required"], entry))
        return ChatReply(text, "stop", TokenCount(30, 12), reasoned=False)
"""

VAN = fact("A car brings returns back", "DOC-1")


@pytest.fixture(autouse=True)
def new_backends(tmp_path, monkeypatch):
    (tmp_path / "topic_embedder.py").write_text(EMBEDDER)
    (tmp_path / "fixed_chat.py").write_text(CHAT)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(embedding_backends.BACKENDS, "topic", "topic_embedder:TopicEmbedder")
    monkeypatch.setitem(chat_backends.BACKENDS, "fixed", "fixed_chat:FixedChat")


def test_an_embedder_is_chosen_by_its_prefix_and_remembered(open_file):
    van = add(open_file(model="topic/car+automobile"), fact("A fine is due", "DOC-2"), VAN)
    reopened = open_file(model="auto")
    assert ids(reopened.search("automobile"))[0] == van
    assert Doctor(reopened).check_model() == ("topic/car+automobile", True)


def test_doctor_does_not_look_for_another_back_ends_model_on_the_hub(open_file):
    assert Doctor(open_file(model="topic/car")).check_model() == ("topic/car", True)


def test_a_chat_model_is_chosen_by_its_prefix_and_counted(open_file):
    memory = open_file(llm=LLM("fixed/courier", token_budget=10_000))
    van = add(memory, VAN)
    assert memory.estimate().cost is None
    assert memory.refine() == []
    assert "courier" in memory.get([van])[0].keywords
    assert memory.status().llm.tokens == 42
