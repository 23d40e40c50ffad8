import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.library.notes import (
    CEILING,
    CHOICE,
    DEMAND,
    NEED,
    add,
    between,
    commit,
    edited,
    fact,
    get,
    ids,
    raised,
    sha,
)

#: Dies once its note is stored and leased, as the judge is about to rule.
CRASH = """
import os, sys
from fourfold import Draft, Memory
from fourfold.linking.judges.local import LocalJudge
from fourfold.writing import pipeline

pipeline.LEASE_SECONDS = 0.5
LocalJudge.rule = lambda *_: os._exit(9)
Memory(sys.argv[1], "library", model=None).add(Draft.model_validate_json(sys.argv[2]))
"""


def unlinked(memory):
    return sum(queue.waiting for queue in memory.status().jobs if queue.stage == "link")


@pytest.mark.slow
def test_another_process_finishes_the_work_of_one_that_died(memory, tmp_path):
    add(memory, CEILING)
    arguments = [tmp_path / "library.db", DEMAND.model_dump_json()]
    assert subprocess.run([sys.executable, "-c", CRASH, *arguments], check=False).returncode == 9
    assert (get(memory, "LIB-2").links, raised(memory), unlinked(memory)) == ((), [], 1)
    memory.catch_up()
    assert (raised(memory), unlinked(memory)) == (["conflict"], 0)


def test_recorded_notes_are_searchable_at_once_and_linked_by_anyone(open_file):
    writer, worker = open_file(), open_file()
    need, _ = writer.record([NEED, CHOICE]).ids
    assert (ids(worker.search("renew")), unlinked(worker)) == ([need], 2)
    worker.catch_up()
    assert between(writer, "LIB-1", "ADR-1") == {("decided_by", "accepted")}


def test_a_retry_finishes_what_the_first_attempt_left(memory):
    add(memory, CEILING)
    memory.record([DEMAND])
    retry = memory.add(DEMAND)
    assert (retry.outcome, len(retry.findings)) == ("unchanged", 1)


def test_a_judge_that_fails_loses_no_write_and_commits_no_part(memory, monkeypatch):
    add(memory, CEILING)
    monkeypatch.setattr("fourfold.rules.consequences.update_findings", lambda *_: 1 / 0)
    added = memory.add(DEMAND)
    assert any("ZeroDivisionError" in notice for notice in added.notices)
    assert (get(memory, "LIB-2").content, added.links) == (DEMAND.content, ())
    assert [q.failed for q in memory.status().jobs if q.stage == "link"] == [1]


def test_an_interrupted_run_resumes_without_waiting(memory, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    memory.record([CEILING, DEMAND])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("fourfold.rules.consequences.update_findings", interrupt)
        memory.catch_up()
    memory.catch_up(wait=False)
    assert raised(memory) == ["conflict"]


def together(work, items):
    with ThreadPoolExecutor(6) as pool:
        return list(pool.map(work, items))


def test_threads_lose_no_note_and_no_link(on_each_store):
    memory = on_each_store()
    choice = add(memory, CHOICE)

    def write_and_read(number):
        id = add(memory, commit(f"Step {number} of ADR-1", sha(str(number)), "2025-03-01"))
        assert choice in ids(memory.search("ledger"))
        return id

    written = together(write_and_read, range(12))
    assert {link.source for link in get(memory, choice).links} == set(written)
    assert unlinked(memory) == 0


def test_one_note_written_by_many_at_once_is_new_once(memory):
    outcomes = [added.outcome for added in together(memory.add, [NEED] * 6)]
    assert sorted(outcomes) == ["new"] + ["unchanged"] * 5


def test_edits_and_revisions_at_once_are_all_kept(memory):
    add(memory, fact("Draft", "DOC-1"))

    def change(number):
        memory.revise("DOC-1", f"Remark {number}")
        memory.add(edited(fact(f"Draft {number}", "DOC-1")))

    together(change, range(6))
    note = get(memory, "DOC-1")
    assert (len(note.history), len(note.revisions)) == (6, 6)


def test_the_two_halves_of_a_conflict_written_at_once_still_meet(open_file):
    for round in range(5):
        memory = open_file(str(round))
        together(memory.add, [CEILING, DEMAND])
        assert raised(memory) == ["conflict"]
