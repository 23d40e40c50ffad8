"""Working notes fade by the clock, and last by being used."""

import pytest
from pydantic import ValidationError

from fourfold import InputError, NotFoundError
from fourfold.model.captures import Atom
from fourfold.schema.retention_policy import Forgetting
from tests.library.notes import add, edited, fact, get, ids, write_lines
from tests.library.retention.days import captured, standing

KILN = "The kiln controller reboots on Sundays."


def test_the_score_is_uses_to_the_beta_times_decay_times_strength(memory, clock):
    plain, strong = add(memory, captured(KILN)), add(memory, captured("Glaze sets.", strength=2))
    assert standing(memory, plain).score == 1
    clock.wait(3)
    assert (standing(memory, plain).score, standing(memory, strong).score) == (0.5, 1)
    memory.use([plain])
    clock.wait(6)
    assert standing(memory, plain).score == pytest.approx(2**0.6 / 4, abs=1e-4)


@pytest.mark.parametrize(
    "draft",
    [fact(KILN), captured(KILN, "convention"), captured(KILN, pinned=True)],
    ids=["not captured", "another kind", "pinned"],
)
def test_only_captured_facts_fade(memory, clock, draft):
    id = add(memory, draft)
    clock.wait(400)
    assert standing(memory, id).score is None
    assert memory.dream().steps == ()


def test_the_narrowest_setting_wins():
    policy = Forgetting(
        half_life_days=5,
        kinds={"procedure": {"working": True, "half_life_days": 30, "beta": 1}},
        domains={"code": {"half_life_days": 9, "kinds": {"fact": {"working": False}}}},
    )
    curves = [policy.curve(d, k) for d in ("code", "architecture") for k in ("fact", "procedure")]
    assert [(c.working, c.half_life_days, c.beta) for c in curves] == [
        (False, 9, 0.6),
        (True, 9, 1),
        (True, 5, 0.6),
        (True, 30, 1),
    ]


@pytest.mark.parametrize(
    "bad", [{"strength": 3}, {"half_life_days": 0}, {"kinds": {"facts": {}}}, {"halflife": 1}]
)
def test_a_bad_setting_is_refused(bad):
    with pytest.raises(ValidationError):
        Forgetting(**bad)


def test_a_search_is_no_use_and_an_unfamiliar_use_counts_more(memory):
    usual, novel = add(memory, captured(KILN)), add(memory, captured(KILN, domain="infrastructure"))
    assert len(memory.search("kiln").notes) == 2
    assert standing(memory, usual).uses == 0
    assert memory.use([usual], "fix the kiln controller")[0].score == round(2**0.6, 4)
    assert memory.use([novel], "plan holiday staffing")[0].score == round(2.5**0.6, 4)
    assert memory.use([novel], "holiday staffing again")[0].score == round(3.5**0.6, 4)


def test_five_uses_in_a_fortnight_or_three_on_two_days_promote(memory, clock):
    burst, steady = add(memory, captured(KILN)), add(memory, captured("Glaze sets overnight."))
    assert [memory.use([burst])[0].stage for _ in range(5)] == ["active"] * 4 + ["promoted"]
    assert [memory.use([steady])[0].stage for _ in range(2)] == ["active"] * 2
    clock.wait(1)
    assert memory.use([steady])[0].stage == "promoted"
    clock.wait(400)
    assert [(s.id, s.score) for s in memory.standings(["promoted"])] == [
        (burst, None),
        (steady, None),
    ]


def test_a_note_goes_stale_then_to_review_then_to_the_archive_and_back(on_each_store, clock):
    memory = on_each_store()
    id, seen = add(memory, captured(KILN)), []
    for days in (1, 5, 6, 20):
        clock.wait(days)
        seen += [standing(memory, id).stage]
    assert seen == ["active", "stale", "review", "review"]
    assert ids(memory.search("kiln")) == [id]
    assert [step.action for step in memory.dream().steps] == ["archived"]
    assert ids(memory.search("kiln")) == ids(memory.traverse("when does the kiln reboot")) == []
    assert ids(memory.search("kiln", as_of="2026-03-03")) == [id]
    assert (get(memory, id).stage, get(memory, id).content) == ("archived", KILN)
    memory.use([id])
    assert (get(memory, id).stage, ids(memory.search("kiln"))) == ("active", [id])


def test_a_faded_note_ranks_lower_with_no_dream(memory, clock):
    trivia = add(memory, captured("Kiln controller reboots."))
    lasting = add(memory, fact("The kiln controller reboots after each firing of the big batch."))
    asked = "kiln controller reboots"
    assert ids(memory.search(asked)) == ids(memory.traverse(asked)) == [trivia, lasting]
    clock.wait(30)
    assert ids(memory.search(asked)) == ids(memory.traverse(asked)) == [lasting, trivia]
    assert ids(memory.traverse(start=trivia))[0] == trivia


@pytest.mark.parametrize(("share", "places"), [(0.3, 3), (0.1, 1), (0, 0)])
def test_notes_about_to_fade_get_a_share_of_a_search(open_file, clock, share, places):
    memory = open_file(forgetting=Forgetting(share=share))
    stale = memory.record(captured(f"Kiln shelf s{n} warps") for n in range(5)).ids
    memory.record([captured("Invoices go out monthly")])
    memory.record(fact(f"Kiln shelf t{n} holds") for n in range(12))
    clock.wait(7)
    found = ids(memory.search("kiln shelf"))
    assert len(found) == 10
    assert [id in stale for id in found] == [False] * (10 - places) + [True] * places


def test_the_archive_crowds_out_no_living_note(memory, clock):
    memory.record(captured(f"Kiln k{n}") for n in range(70))
    living = memory.record([captured("The kiln is in the yard, by the gate.", "convention")]).ids
    clock.wait(30)
    memory.dream()
    assert ids(memory.search("kiln")) == living


def test_suppressing_is_reversible_and_outlasts_use_and_edits(on_each_store, clock):
    memory, draft = on_each_store(), fact(KILN, "KILN-1")
    id = add(memory, draft)
    memory.suppress(["KILN-1"])
    memory.use([id])
    add(memory, edited(draft, content="The kiln controller reboots daily."))
    assert ids(memory.search("kiln")) == ids(memory.search("kiln", as_of=clock())) == []
    assert (memory.context("kiln controller").text, get(memory, id).stage) == ("", "suppressed")
    assert memory.restore([id])[0].stage == "active"
    assert ids(memory.search("kiln")) == [id]


def test_a_pin_holds_a_note_and_it_fades_afresh_without(memory, clock):
    id = add(memory, captured(KILN))
    memory.pin([id])
    clock.wait(90)
    assert (standing(memory, id).stage, memory.dream().steps) == ("pinned", ())
    memory.pin([id], pinned=False)
    clock.wait(3)
    assert standing(memory, id).score == 0.5


def test_a_bad_name_changes_nothing(open_file):
    ann, bob = open_file(viewer="ann"), open_file(viewer="bob")
    shared, hers = add(ann, captured(KILN)), add(ann, captured("Glaze sets.", owner="ann"))
    with pytest.raises(NotFoundError):
        bob.use([shared, hers])
    with pytest.raises(InputError, match="give a list"):
        bob.suppress(shared)
    assert [(s.id, s.uses) for s in bob.standings(["active"])] == [(shared, 0)]


def test_personal_notes_are_tended_from_any_project(open_file, clock):
    memory = open_file(viewer="ann")
    (note,) = memory.capture(KILN, [Atom(content=KILN)], scope="personal").notes
    assert memory.use([note.id])[0].uses == 1
    clock.wait(40)
    assert [step.note for step in memory.dream().steps] == [note.id]
    assert [step.note for step in memory.undream().steps] == [note.id]
    assert note.id in memory.purge([note.id]).erased


@pytest.mark.slow
def test_two_copies_join_their_uses_and_keep_the_later_word(open_file, clock, tmp_path):
    here, there = open_file(), open_file("clone")

    def send(source, target):
        target.load(write_lines(tmp_path / "export.jsonl", source.export()))

    id = add(here, captured(KILN))
    here.use([id])
    send(here, there)
    here.suppress([id])
    clock.wait(0.1)
    there.use([id])
    for _ in range(2):
        send(here, there)
        send(there, here)
    assert standing(here, id) == standing(there, id)
    assert (standing(here, id).stage, standing(here, id).uses) == ("suppressed", 2)
    there.restore([id])
    send(there, here)
    assert ids(here.search("kiln")) == [id]


def test_an_export_of_format_one_loads(open_file, tmp_path):
    id = add(open_file(), captured(KILN))
    old = [{k: v for k, v in r.items() if k not in ("life", "stage")} for r in open_file().export()]
    old[0]["format"] = 1
    assert open_file("clone").load(write_lines(tmp_path / "old.jsonl", old)).ids == [id]
    assert standing(open_file("clone"), id).score == 1
