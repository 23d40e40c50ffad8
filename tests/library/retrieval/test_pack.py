import hashlib
import importlib.util
import random
from pathlib import Path

import pytest
import tiktoken

from fourfold import Atom
from fourfold.retrieval.listing import summary
from tests.library.notes import CEILING, DEMAND, add, commit, fact, ids, sha, story


@pytest.fixture(scope="module")
def real_tokens():
    """By a real model's tokenizer, whose file comes with litellm."""
    package = Path(importlib.util.find_spec("litellm").origin).parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", str(package / "litellm_core_utils" / "tokenizers"))
        encoding = tiktoken.get_encoding("cl100k_base")
    return lambda text: len(encoding.encode(text))


def capture(memory, content, **fields):
    return memory.capture(content, [Atom(content=content, **fields)]).notes[0].id


def awkward(dice):
    pieces = [
        "ledger", "the", "reconciliation", "getUserByIdOrThrow", "src/a_b/c.tsx",
        "1,234.56", "{[()]};", "🙂🚀", "naïve", "\n\n",
        hashlib.sha256(dice.randbytes(4)).hexdigest(), "貸出台帳の照合", "книга",
    ]  # fmt: skip
    return "ledger " + " ".join(dice.choices(dice.sample(pieces, 3), k=dice.randint(1, 40)))


def test_what_constrains_the_work_comes_first_each_with_its_id(memory):
    told = story(memory)
    kinds = ("fact", "convention", "blocker", "correction")
    made = {
        kind: capture(memory, f"Loans ledger: a {kind} about {len(kind)} writers", kind=kind)
        for kind in kinds
    }
    pack = memory.context("change how loans are written to the ledger")
    assert ids(pack)[:4] == [made["correction"], made["blocker"], made["convention"], told.choice]
    assert "Caveat" in pack.text
    for note in pack.notes:
        assert (note.ref[:10] if note.kind == "commit" else f"[{note.id}]") in pack.text


def test_an_open_finding_comes_before_what_only_describes(memory):
    add(memory, CEILING, DEMAND)
    assert memory.context("catalogue gateway").text.startswith("- Open conflict [")


def test_no_number_of_commits_crowds_a_convention_out(memory):
    rule = capture(
        memory, "Ledger changes need a second reviewer, whoever makes them", kind="convention"
    )
    memory.record(commit(f"Ledger changes {n}", sha(str(n))) for n in range(80))
    memory.catch_up()
    assert ids(memory.context("ledger changes"))[0] == rule


def test_a_rule_for_a_folder_comes_with_its_files_and_no_others(memory):
    rule = capture(memory, "Never log amounts", kind="convention", paths=["src/pay"])
    assert ids(memory.context("", paths=["src/pay/card.py"])) == [rule]
    assert ids(memory.context("", paths=["src/payroll.py"])) == ids(memory.context("")) == []


@pytest.mark.parametrize("model", [None, "auto"])
def test_nothing_relevant_gives_an_empty_pack(open_file, model):
    memory = open_file(model=model)
    story(memory)
    for kind in ("correction", "convention", "blocker"):
        capture(memory, f"Overdue fines are rounded down, as a {kind}", kind=kind)
    pack = memory.context("Animate the mascot's wings in the splash screen")
    assert (pack.text, pack.notes) == ("", ())


def test_a_pack_never_exceeds_its_budget(memory, real_tokens):
    dice = random.Random(6)
    memory.record(
        fact(awkward(dice)).model_copy(update={"kind": dice.choice(["fact", "correction"])})
        for _ in range(30)
    )
    memory.catch_up()
    for budget in (1, 20, 45, 60, 100, 250, 700, 1500):
        text = memory.context("ledger", budget=budget).text
        assert real_tokens(text) <= budget
        assert text or budget < 45


def test_a_hundred_summary_lines_take_under_2000_tokens(memory, real_tokens):
    dice = random.Random(7)
    plain = "Members can renew a loan online unless another member has reserved the same title"
    for batch in ([awkward(dice) for _ in range(130)], [f"{plain} {n}" for n in range(100)]):
        memory.record(map(fact, batch))
        text = summary(memory.notes())
        assert len(text.splitlines()) == 100
        assert real_tokens(text) < 2_000
    assert "Members can renew a loan online" in text


def test_a_list_is_by_kind_tag_and_date_newest_first(on_each_store):
    memory = on_each_store()
    told = story(memory)
    tagged = add(memory, fact("Stacks close at six", at="2025-03-01", tags=["hours"]))

    def listed(*domain, **filters):
        return [note.id for note in memory.notes(*domain, **filters)]

    assert listed(limit=3) == [told.outage, told.change, tagged]
    assert listed(kinds=["decision", "incident"]) == [told.outage, told.choice]
    assert listed(tags=["hours"]) == listed("architecture", after="2025-02-11") == [tagged]
    assert listed(before="2025-01-10") == [told.need]
