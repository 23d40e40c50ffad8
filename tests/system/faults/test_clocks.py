"""A clock that jumps, either way."""

import pytest

from fourfold.admin.doctor import Doctor
from fourfold.stores.records import Change, Job, Lease, StaleError
from tests.library import notes
from tests.library.retention.days import Calendar, captured, standing
from tests.system.faults.damage import flaws, pass_on_the_store

YEAR = 365


@pytest.fixture
def calendar():
    return Calendar()


@pytest.fixture
def memory(open_memory, calendar):
    return open_memory(model=None, clock=calendar)


def leased(memory, holder):
    return memory._store.take(memory._project, "link", Lease(holder, 45), 9)


@pytest.mark.parametrize("jumps", [(-YEAR, 0), (YEAR, -YEAR), (YEAR, -2 * YEAR)])
def test_the_last_edit_is_the_current_one(memory, calendar, jumps):
    texts = ["The limit is 1.", "The limit is 2.", "The limit is 3."]
    for text, days in zip(texts, (0, *jumps), strict=True):
        calendar.wait(days)
        notes.add(memory, notes.fact(text, "LIM-1"))
        assert notes.get(memory, "LIM-1").content == text
        assert [note.title for note in memory.search("limit").notes] == [text]
    assert [r["content"] for r in memory.export() if r["record"] == "version"] == texts
    assert flaws(memory) == {}


def test_fading_follows_the_clock_back_and_a_dream_in_between_can_be_undone(memory, calendar):
    id = notes.add(memory, captured("The kiln is emptied every night."))
    calendar.wait(YEAR)
    assert standing(memory, id).stage != "active"
    calendar.wait(-2 * YEAR)
    assert standing(memory, id).stage == "active" and memory.dream().steps == ()
    calendar.wait(2 * YEAR)
    assert memory.dream().steps and not memory.search("kiln").notes
    calendar.wait(-YEAR)
    memory.undream()
    assert notes.ids(memory.search("kiln")) == [id] and standing(memory, id).stage == "active"


def test_after_a_jump_forward_a_job_still_commits_only_once(memory):
    (id,) = memory.record([notes.NEED]).ids
    assert (leased(memory, "slow"), leased(memory, "quick")) == ([id], [])
    pass_on_the_store(memory, YEAR * 86_400)
    memory.catch_up()
    late = Change(lease=Lease("slow", 45), held=[Job(id, "link")])
    with pytest.raises(StaleError):
        memory._store.commit(memory._project, late)


def test_after_a_jump_back_doctor_frees_a_dead_process_s_job(memory):
    (id,) = memory.record([notes.NEED]).ids
    assert leased(memory, "dead") == [id]
    assert flaws(memory) == {}
    pass_on_the_store(memory, -YEAR * 86_400)
    assert flaws(memory) == {"stuck_job": (f"link {id}",)}
    assert Doctor(memory).repair() == [] and leased(memory, "next") == [id]
