"""However a call fails, the local result stands, `status` says why, and calls slow down."""

import json
import sys

import pytest

from fourfold import ModelError
from fourfold.linking.judges.llm import construction, refining
from tests.library.linking.llm.clinic import (
    CHOICE,
    GROWTH,
    INSTANT,
    NEED,
    OUTAGE,
    add,
    graph,
    queue,
)
from tests.library.linking.llm.provider import Response, refuses, says

pytestmark = pytest.mark.slow  # Importing litellm takes seconds.

FAULTS = [
    ("rate limit", refuses(429, "Slow down", retry_after="600")),
    ("unreachable", refuses(503, "Overloaded")),
    ("unreachable", Response(b"<html>A proxy's page</html>")),
    ("refused", refuses(401, "Incorrect API key provided")),
    ("refused", refuses(404, "No such model")),
    ("bad request", refuses(400, "Unknown parameter")),
    ("too long", refuses(400, "This model's maximum context length is 512 tokens")),
    ("filtered", says("", finish="content_filter")),
    ("cut off", says('{"n1": {"keywords": ["remi', finish="length")),
    ("malformed", says("I think that these notes are related.")),
    ("malformed", says('{"n1": {"keywords": 3}, "p1": []}')),
    ("malformed", says('{"a": ' + "[" * 100_000)),
]


@pytest.mark.parametrize(("kind", "response"), FAULTS, ids=[kind for kind, _ in FAULTS])
def test_a_fault_leaves_the_local_result_and_shows_in_status(
    memory, provider, capfd, kind, response
):
    add(memory, CHOICE, OUTAGE, GROWTH)
    before = graph(memory)
    provider.always = response
    (notice,) = memory.refine()
    usage = memory.status().llm
    assert graph(memory) == before
    assert kind in notice
    assert usage.faults == {kind: len(provider.requests)}
    assert len(provider.requests) <= 3
    assert usage.paused_until
    assert (queue(memory).failed, queue(memory).error.partition(":")[0]) == (3, kind)
    assert capfd.readouterr().out == ""


def test_a_slow_model_times_out_and_is_charged_for(judged, provider):
    memory = judged(timeout=0.2)
    add(memory, CHOICE, OUTAGE)
    before = graph(memory)
    provider.always = lambda _: provider.closing.wait(30) and None
    (notice,) = memory.refine()
    assert "no reply within 0.2 s" in notice
    assert (graph(memory), len(provider.requests)) == (before, 1)
    assert memory.status().llm.faults == {"time-out": 1}
    assert memory.status().llm.input_tokens > 0


def test_a_server_that_is_down_costs_nothing(memory, provider):
    add(memory, NEED)
    provider.close()
    assert "unreachable" in memory.refine()[0]
    assert memory.status().llm.tokens == 0


def test_servers_share_a_pause_that_doubles_and_a_person_need_not_wait(judged, provider, clock):
    first, second = judged(), judged()
    add(first, NEED)
    provider.script.extend([refuses(503, "Overloaded")] * 3)
    pauses = []
    for _ in range(3):
        first.refine()
        pauses.append((first.status().llm.paused_until - clock()).total_seconds())
    assert second.refine(wait=False) == []
    assert len(provider.requests) == 3
    assert pauses[2] - pauses[1] == 2 * (pauses[1] - pauses[0]) > 0
    assert second.refine() == []
    assert (queue(first), first.status().llm.paused_until) == (None, None)


def test_a_short_rate_limit_is_sat_out_for_as_long_as_it_asks(memory, provider, monkeypatch):
    slept = []
    monkeypatch.setattr(refining.time, "sleep", slept.append)
    add(memory, NEED)
    provider.script.append(refuses(429, "Slow down", retry_after="30"))
    assert memory.refine() == []
    assert slept == [pytest.approx(30, abs=3)]
    assert (queue(memory), memory.status().llm.faults) == (None, {"rate limit": 1})


def test_a_note_that_spoils_its_batch_is_set_aside(memory, provider):
    provider.describes(NEED, keywords=["appointment"])
    provider.always = lambda request: "5000" in json.dumps(request["messages"]) and says("No.")
    need, *_ = add(memory, NEED, GROWTH, INSTANT)
    assert "1 note " in memory.refine()[0]
    assert "appointment" in memory.get([need])[0].keywords
    assert (queue(memory).waiting, queue(memory).failed, len(provider.requests)) == (1, 1, 4)
    memory.refine()
    assert len(provider.requests) == 4


def test_a_note_that_a_reply_leaves_out_is_asked_about_again(memory, provider):
    provider.describes(GROWTH, keywords=["volume"])
    provider.script.append(lambda request: says({"n1": provider.answer(request)["n1"]}))
    _, growth = add(memory, NEED, GROWTH)
    assert memory.refine() == []
    assert [len(data["notes"]) for data in provider.data] == [2, 1]
    assert "volume" in memory.get([growth])[0].keywords


def test_a_model_without_structured_output_is_asked_in_words(memory, provider):
    def in_a_fence(request):
        if "response_format" in request:
            return refuses(400, "'response_format' of type 'json_schema' is not supported")
        return says(
            f"<think>{{hm}}</think>Here:\n```json\n{json.dumps(provider.answer(request))}```"
        )

    provider.always = in_a_fence
    provider.describes(NEED, keywords=["appointment"])
    need, _ = add(memory, NEED, CHOICE)
    assert memory.refine() == []
    assert "appointment" in memory.get([need])[0].keywords
    assert ["response_format" in r for r in provider.requests] == [True, False, False, False]
    assert memory.status().llm.faults == {"no structured output": 1}
    memory.refine(everything=True)
    assert memory.status().llm.unstructured == ()


def test_a_key_that_the_provider_echoes_is_not_kept(judged, provider):
    memory = judged(api_key="open-sesame")
    add(memory, NEED)
    provider.always = refuses(401, "Nobody has the key open-sesame")
    said = memory.refine()[0] + memory.status().model_dump_json()
    assert provider.keys == ["Bearer open-sesame"]
    assert "Nobody has the key" in said
    assert "sesame" not in said


def test_a_bug_over_one_note_holds_up_no_other(memory, provider, monkeypatch):
    need, _ = add(memory, NEED, GROWTH)
    monkeypatch.setattr(construction, "apply", lambda _, revision: 1 / (revision.note != need))
    memory.refine()
    assert (queue(memory).waiting, len(provider.requests)) == (1, 1)
    assert need in queue(memory).error


def test_without_litellm_the_message_names_the_extra(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "litellm", None)
    add(memory, NEED)
    assert "fourfold[llm]" in memory.refine()[0]
    assert "fourfold[llm]" in memory.status().llm.last_fault
    with pytest.raises(ModelError, match=r"fourfold\[llm\]"):
        memory.estimate()
