"""How many calls are made, what they cost, and that nothing is paid for twice."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from fourfold import LLM, InputError
from fourfold.linking.judges.llm import rulings
from tests.library.linking.llm.clinic import CHOICE, COMMIT, GROWTH, NEED, OUTAGE, add, note, queue
from tests.library.linking.llm.provider import USAGE, says

pytestmark = pytest.mark.slow  # Importing litellm takes seconds.

PRICED = "openai/gpt-4o-mini"


def test_a_bulk_run_is_batched_and_asks_about_each_pair_once(memory, provider):
    commits = [note("code", "commit", f"Send reminder variant {n}", 7) for n in range(29)]
    memory.record([NEED, CHOICE, OUTAGE, *commits])
    memory.catch_up()
    estimate = memory.estimate()
    assert provider.requests == []
    assert memory.refine() == []
    subjects = Counter(
        text
        for data in provider.data
        for text in {
            data["notes"][label]["text"]
            for label in [p["first"] for p in data.get("pairs", {}).values()] or data["notes"]
        }
    )
    assert (len(subjects), max(subjects.values())) == (32, 2)
    assert len(provider.pairs) == len(set(provider.pairs))
    assert len(provider.requests) == estimate.calls < 16
    assert (estimate.notes, estimate.cost) == (32, None)


def test_trivial_commits_cost_nothing(memory, provider):
    typo = note("code", "commit", "Fix a typo in the reminder for patients", 3)
    add(memory, typo, NEED)
    assert queue(memory).waiting == 1
    memory.refine(everything=True)
    assert len(provider.requests) == 1
    assert "typo" not in json.dumps(provider.data)


def test_tokens_and_cost_add_up_across_processes(judged, provider):
    first, second = judged(PRICED), judged(PRICED)
    add(first, NEED)
    assert first.estimate().cost > 0
    first.refine()
    one = first.status().llm
    add(second, GROWTH)
    second.refine()
    two = first.status().llm
    assert (two.calls, two.input_tokens, two.output_tokens) == (2, 2000, 200)
    assert two.cost == pytest.approx(2 * one.cost)
    assert one.cost > 0


def test_a_server_that_reports_no_usage_is_still_counted(memory, provider):
    provider.always = lambda request: says(provider.answer(request), usage=None)
    add(memory, NEED)
    memory.refine()
    assert memory.status().llm.output_tokens > 0


@pytest.mark.parametrize("budget", [{"budget": 0.0006}, {"token_budget": 2500}])
def test_a_budget_stops_it_cleanly_and_a_higher_one_resumes(judged, provider, budget):
    provider.describes(NEED, keywords=["appointment"])
    memory = judged(PRICED, **budget)
    need, *_ = add(memory, NEED, CHOICE, COMMIT, OUTAGE)
    (notice,) = memory.refine()
    usage = memory.status().llm
    assert "budget" in notice
    assert 0 < usage.cost <= 0.0006
    assert usage.tokens <= 2500
    assert "appointment" in memory.get([need])[0].keywords
    assert (queue(memory).waiting, queue(memory).failed, usage.faults) == (4, 0, {})
    assert judged(PRICED, budget=1).refine() == []
    assert (queue(memory), len(provider.requests)) == (None, 5)


def test_a_call_in_flight_counts_against_another_process(judged, provider):
    budget = 2 * USAGE["total_tokens"] - 1
    first, second = judged(token_budget=budget, batch=1), judged(token_budget=budget)
    add(first, NEED, GROWTH)
    notices = []
    provider.script.append(lambda _: notices.extend(second.refine()))
    first.refine()
    assert "budget" in notices[0]
    assert len(provider.requests) == 1


def test_a_dollar_budget_for_a_model_without_a_price_makes_no_call(judged, provider):
    memory = judged(budget=5)
    add(memory, NEED)
    assert "no price for openai/scripted" in memory.refine()[0]
    assert provider.requests == []


def test_answers_outlive_a_crash_and_do_not_travel(judged, provider, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    provider.describes(NEED, keywords=["appointment"])
    memory = judged()
    need, _ = add(memory, NEED, CHOICE)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rulings, "apply", crash)
        memory.refine()
    assert "appointment" not in json.dumps(list(memory.export()))
    assert judged(batch=1).refine() == []
    assert "appointment" in memory.get([need])[0].keywords
    assert judged().refine(everything=True) == []
    assert len(provider.requests) == 3


def test_a_write_during_the_call_costs_no_second_call(memory, provider):
    provider.describes(NEED, keywords=["appointment"])
    (need,) = add(memory, NEED)

    def meanwhile(_):
        memory.revise(need, "Agreed with the clinics.")

    provider.script.append(meanwhile)
    memory.refine()
    (read,) = memory.get([need])
    assert (len(provider.requests), read.context) == (1, "Agreed with the clinics.")
    assert "appointment" in read.keywords


def test_nobody_else_takes_a_job_during_its_call(judged, provider):
    first, second = judged(), judged()
    add(first, NEED)
    provider.script.append(lambda _: second.refine() and None)
    first.refine()
    assert (len(provider.requests), queue(first)) == (1, None)


def test_notes_from_before_the_llm_wait_until_they_are_asked_for(open_file, memory, provider):
    plain = open_file()
    add(plain, NEED, GROWTH)
    assert (plain.status().llm, memory.estimate().notes) == (None, 0)
    assert memory.estimate(everything=True).notes == 2
    assert queue(memory) is None
    memory.refine(everything=True)
    assert plain.status().llm.calls == 1
    with pytest.raises(InputError, match="FOURFOLD_LLM"):
        plain.refine()


def test_adding_a_note_does_not_even_import_litellm(tmp_path, provider):
    program = (
        "import sys; from fourfold import LLM, Draft, Memory\n"
        "memory = Memory(sys.argv[1], model=None, llm=LLM('openai/scripted', sys.argv[2]))\n"
        "memory.add(Draft(domain='code', content='Text the patients')); memory.catch_up()\n"
        "print(memory.status().jobs[-1].stage, 'litellm' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "other.db", provider.url]
    assert subprocess.check_output(command, text=True).split() == ["refine", "False"]


@pytest.mark.parametrize("options", [{"timeout": 0}, {"batch": 0}, {"budget": float("nan")}])
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError, match="llm:"):
        LLM("openai/scripted", **options)
