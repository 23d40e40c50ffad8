import pytest

from fourfold import InputError
from tests.library.notes import (
    CEILING,
    CHANGE,
    CHOICE,
    DEMAND,
    NEED,
    SUCCESSOR,
    add,
    between,
    edited,
    get,
    ids,
    raised,
    story,
    write_lines,
)
from tests.library.notes import fact as remark


def rejudge(memory, *drafts):
    add(memory, *(edited(draft, content=f"{draft.content}\n\nReworded.") for draft in drafts))


def test_a_rejected_link_is_not_followed_and_does_not_come_back(on_each_store):
    memory = on_each_store()
    need = add(memory, CHOICE, NEED)
    memory.link("ADR-1", "LIB-1", accept=False, by="agent")
    rejudge(memory, NEED, CHOICE)
    assert between(memory, "LIB-1", "ADR-1") == {("decided_by", "rejected")}
    assert ids(memory.traverse(start="LIB-1")) == [need]
    assert memory.add(NEED).links == ()


def test_a_link_can_be_rejected_before_any_judge_makes_it(memory):
    memory.record([NEED, CHOICE])
    memory.link("LIB-1", "ADR-1", accept=False)
    memory.catch_up()
    assert between(memory, "LIB-1", "ADR-1") == {("decided_by", "rejected")}


def test_a_retyped_link_keeps_its_type_and_reason(memory):
    add(memory, NEED, CHOICE)
    ruled = memory.link("ADR-1", "LIB-1", type="supports", reason="it only helps")
    rejudge(memory, NEED, CHOICE)
    assert get(memory, "LIB-1").links == (ruled,)
    assert (ruled.origin, ruled.confidence, ruled.reason) == ("person", 1, "it only helps")


def test_an_added_link_takes_its_type_from_the_kinds_in_either_order(memory):
    need, change = memory.record([NEED, CHANGE]).ids
    assert memory.link(need, change).key == (change, need, "implements")
    memory.catch_up()
    assert set(ids(memory.traverse(start=need))) == {need, change}


def test_the_last_verdict_stands(memory):
    add(memory, NEED, CHOICE)
    memory.link("LIB-1", "ADR-1", accept=False)
    memory.link("LIB-1", "ADR-1", by="agent")
    assert between(memory, "LIB-1", "ADR-1") == {("decided_by", "accepted")}


def test_rejecting_a_link_takes_back_what_rested_on_it(memory):
    story(memory)
    add(memory, SUCCESSOR)
    memory.link("INC-1", "ADR-1", accept=False)
    memory.link("ADR-2", "ADR-1", accept=False)
    note = get(memory, "ADR-1")
    assert (note.status, note.caveats, raised(memory)) == ("active", (), [])
    assert memory.search("kiosks", "architecture").notes == ()


def test_a_verdict_can_turn_a_supersession_round(memory):
    add(memory, CHOICE, SUCCESSOR)
    memory.link("ADR-1", "ADR-2", type="supersedes")
    assert [note.status for note in memory.get(["ADR-1", "ADR-2"])] == ["active", "superseded"]


def test_a_stated_conflict_raises_a_finding_and_keeps_the_other_link(memory):
    add(memory, NEED, CHOICE)
    memory.link("ADR-1", "LIB-1", type="conflicts_with", reason="no remote writes", by="agent")
    (finding,) = memory.findings()
    assert "no remote writes" in finding.sentence
    assert ("decided_by", "accepted") in between(memory, "LIB-1", "ADR-1")


def test_rejecting_a_conflict_resolves_its_finding_for_good(memory):
    add(memory, CEILING, DEMAND)
    memory.link("LIB-2", "CFG-1", accept=False, type="conflicts_with")
    rejudge(memory, CEILING, DEMAND)
    assert raised(memory) == []


def test_confirming_the_link_behind_a_conflict_keeps_the_finding(memory):
    add(memory, CEILING, DEMAND)
    memory.link("LIB-2", "CFG-1")
    assert raised(memory) == ["conflict"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "LIB-1"}, "same note"),
        ({"target": "ADR-9"}, "no note has"),
        ({"type": "loves"}, "type: use one of"),
        ({"reason": "x" * 2_001}, "reason: at most"),
        ({"by": "local"}, "by: give"),
    ],
)
def test_a_bad_verdict_is_refused_and_changes_nothing(memory, arguments, message):
    add(memory, NEED, CHOICE)
    before = list(memory.export())
    with pytest.raises(InputError, match=message):
        memory.link(**{"source": "LIB-1", "target": "ADR-1"} | arguments)
    assert list(memory.export()) == before


@pytest.fixture
def doubts(open_file, memory, tmp_path):
    """Thirty links as the local judge might have scored them, every other one at 0.42 or 0.27."""
    source = open_file("source")
    hub, *spokes = source.record(remark(f"Shelf {n}", at="2025-01-01") for n in range(31)).ids
    header, *records = source.export()
    links = [
        {"record": "link", "source": spoke, "target": hub, "type": "relates_to"}
        | {"state": "proposed", "confidence": (0.42, 0.27)[n % 2], "origin": "local"}
        | {"reason": "alike", "since": "2025-01-01"}
        for n, spoke in enumerate(spokes)
    ]
    memory.load(write_lines(tmp_path / "doubts.jsonl", [header, *links, *records]))
    return [(link["source"], hub, link["confidence"] > 0.3) for link in links]


def rule(memory, doubts):
    for source, target, accept in doubts:
        memory.link(source, target, accept=accept)


def test_tuning_fits_the_threshold_to_the_verdicts_and_can_be_undone(memory, open_file, doubts):
    rule(memory, doubts)
    trial = memory.tune(apply=False)
    assert (trial.applied, trial.verdicts, trial.right_before, trial.right_after) == (
        False,
        30,
        15,
        30,
    )
    assert memory.tune() == trial.but(applied=True)
    assert 0.27 < memory.tune().threshold_before <= 0.42
    assert open_file("another").tune().threshold_before == trial.threshold_before
    assert memory.untune() == memory.tune(apply=False).threshold_before == trial.threshold_before
    assert memory.untune() is None


def test_a_few_verdicts_tune_nothing(memory, doubts):
    rule(memory, doubts[:10])
    tuning = memory.tune()
    assert (tuning.applied, tuning.verdicts) == (False, 10)
    assert tuning.threshold_after == tuning.threshold_before


def test_tuning_learns_from_a_corrected_verdict(memory, doubts):
    rule(memory, doubts)
    rule(memory, [(source, target, False) for source, target, _ in doubts])
    assert not memory.tune().applied


def test_tuning_leaves_every_verdict_standing(memory, doubts):
    rule(memory, doubts)
    hub = doubts[0][1]
    before = get(memory, hub).links
    assert memory.tune().applied
    memory.catch_up()
    assert get(memory, hub).links == before
