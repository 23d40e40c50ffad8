import pytest

from fourfold import Citation, InputError
from tests.library.notes import (
    CHANGE,
    CHOICE,
    NEED,
    SUCCESSOR,
    WITHDRAWAL,
    add,
    commit,
    decision,
    edited,
    fact,
    feedback,
    get,
    ids,
    sha,
    story,
)

REVERT = commit(
    f'Revert "Add the ledger writer"\n\nThis reverts commit {CHANGE.ref}.', sha("r"), "2025-04-01"
)
REAPPLY = commit(
    f'Revert "Revert the writer"\n\nThis reverts commit {REVERT.ref}.', sha("rr"), "2025-05-01"
)


def test_a_superseded_note_comes_marked_and_behind_its_successor_on_every_read(on_each_store):
    memory = on_each_store()
    old = story(memory).choice
    new = add(memory, SUCCESSOR)
    for answer in (
        memory.search("single SQLite ledger"),
        memory.search("ADR-1", "architecture"),
        memory.traverse("why a single SQLite ledger?"),
        memory.traverse(start="ADR-1"),
        memory.traverse(start="LIB-1"),
    ):
        assert ids(answer).index(new) < ids(answer).index(old)
        shown = answer.notes[ids(answer).index(old)]
        assert (shown.status, shown.superseded_by) == ("superseded", (new,))
    assert get(memory, old).status == "superseded"
    packed = ids(memory.context("change the single SQLite ledger"))
    assert new in packed
    assert old not in packed


def test_the_only_result_is_the_end_of_the_chain(memory):
    last = decision("Use a hosted catalogue. Supersedes ADR-2.", "ADR-3", "2025-07-01")
    newest = add(memory, CHOICE, SUCCESSOR, last)
    assert ids(memory.search("single SQLite ledger", limit=1)) == [newest]


def test_the_successor_may_arrive_first(memory):
    add(memory, SUCCESSOR)
    assert memory.add(CHOICE).note.status == "superseded"


def test_the_old_note_may_name_its_successor(memory):
    citation = Citation(target="ADR-2", type="supersedes", inbound=True, quote="Replaced by ADR-2")
    new = add(memory, edited(SUCCESSOR, content="Move circulation to Postgres."))
    assert memory.add(edited(CHOICE, citations=[citation])).note.superseded_by == (new,)


def test_a_proposal_replaces_nothing_until_it_is_accepted(memory):
    add(memory, CHOICE, edited(SUCCESSOR, status="proposed"))
    assert get(memory, "ADR-1").current
    add(memory, edited(SUCCESSOR, status="accepted"))
    assert get(memory, "ADR-1").status == "superseded"


def test_a_status_goes_with_the_words_that_it_rested_on(memory):
    add(memory, CHOICE, SUCCESSOR, edited(SUCCESSOR, content="Move reports to Postgres."))
    assert get(memory, "ADR-1").current


def test_an_implied_supersession_goes_with_its_words(memory):
    old = add(memory, decision("Keep loans in a single SQLite ledger.", at="2025-01-01"))
    new = decision("We retire the single SQLite ledger of loans.", "ADR-2", "2025-05-01")
    add(memory, new)
    assert not get(memory, old).current
    add(memory, edited(new, content="We back up the single SQLite ledger of loans."))
    assert get(memory, old).current


def test_an_edit_does_not_make_a_superseded_note_current(memory):
    add(memory, CHOICE, SUCCESSOR, edited(CHOICE, content="Keep loans in one ledger."))
    assert get(memory, "ADR-1").status == "superseded"


@pytest.mark.parametrize(
    "words",
    [
        "Keep holds in a single SQLite ledger, for LIB-1.",
        "This does not supersede ADR-1.",
        "We might replace ADR-1 one day.",
    ],
)
def test_similarity_denial_and_doubt_retire_nothing(memory, words):
    add(memory, CHOICE, decision(words, "ADR-2", "2025-05-01"))
    assert get(memory, "ADR-1").current


def test_a_true_fact_outlives_a_similar_one(memory):
    first = add(memory, fact("The east branch opens at nine.", at="2025-01-01"))
    add(memory, fact("The west branch opens at ten.", at="2025-02-01"))
    assert get(memory, first).current


def test_a_note_supersedes_only_within_its_domain(memory):
    change = add(memory, NEED, commit("Supersedes LIB-1", sha("bold"), "2025-03-01"))
    with pytest.raises(InputError, match="own domain"):
        memory.link(change, "LIB-1", type="supersedes")
    assert get(memory, "LIB-1").current


def test_two_notes_that_claim_to_supersede_each_other_leave_one_current(memory):
    add(memory, edited(CHOICE, content="Keep the ledger. Supersedes ADR-2."), SUCCESSOR)
    assert sum(note.current for note in memory.get(["ADR-1", "ADR-2"])) == 1


def test_explicit_feedback_drops_a_requirement(memory):
    add(memory, NEED, feedback("Readers love LIB-1.", at="2025-02-01"))
    assert get(memory, "LIB-1").current
    add(memory, WITHDRAWAL)
    assert [note.status for note in memory.search("renew a loan", kinds=["requirement"]).notes] == [
        "dropped"
    ]


def test_a_revert_supersedes_its_commit(memory):
    revert = add(memory, CHANGE, REVERT)
    assert get(memory, CHANGE.ref).superseded_by == (revert,)


@pytest.mark.parametrize("order", ["012", "021", "102", "120", "201", "210", "batch"])
def test_a_reverted_revert_restores_the_commit_in_any_order(memory, order):
    drafts = [CHANGE, REVERT, REAPPLY]
    if order == "batch":
        memory.record(drafts)
        memory.catch_up()
    else:
        add(memory, *(drafts[int(place)] for place in order))
    notes = memory.get(draft.ref for draft in drafts)
    assert [note.status for note in notes] == ["active", "superseded", "active"]


def test_a_commit_was_reverted_between_its_revert_and_the_revert_of_that(memory):
    add(memory, CHANGE, REVERT, REAPPLY)
    assert get(memory, CHANGE.ref, as_of="2025-04-15").status == "superseded"
