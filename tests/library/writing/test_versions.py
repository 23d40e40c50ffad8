import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold import Memory, NotFoundError
from tests.library.notes import (
    CHOICE,
    NEED,
    OUTAGE,
    add,
    between,
    edited,
    fact,
    get,
    ids,
    story,
)


def policy(words, month=None):
    return fact(words, path="policy.md", changed=month and f"2025-{month:02}-01")


def history(memory, name="policy.md"):
    note = get(memory, name)
    return [version.content for version in (*note.history, note)]


def test_writing_the_current_version_again_does_nothing(open_file):
    memory = open_file()
    story(memory)
    before = list(memory.export())
    retry = memory.add(edited(CHOICE, author="omar", source="cli"))
    assert retry.outcome == "unchanged"
    assert len(retry.links) >= 3
    assert list(memory.export()) == before


def test_other_line_ends_are_no_edit(memory):
    add(memory, policy("Fines\n\nare capped.\n"))
    assert memory.add(policy("Fines\r\n\r\nare capped.\r\n")).outcome == "unchanged"


def test_there_and_back_is_three_versions(on_each_store):
    memory = on_each_store()
    outcomes = [memory.add(policy(words)).outcome for words in ("apples", "pears", "apples")]
    assert outcomes == ["new", "changed", "changed"]
    assert history(memory) == ["apples", "pears", "apples"]
    assert len(memory.search("apples").notes) == 1
    assert memory.search("pears").notes == ()


def test_versions_in_one_batch_are_kept_apart(memory):
    recorded = memory.record(map(policy, ["apples", "apples", "pears", "apples"]))
    assert (recorded.new, recorded.changed, recorded.unchanged) == (1, 2, 1)
    assert history(memory) == ["apples", "pears", "apples"]


def test_a_late_write_goes_into_the_history(memory):
    add(memory, policy("apples", 1), policy("plums", 5), policy("pears", 3))
    assert history(memory) == ["apples", "pears", "plums"]
    assert get(memory, "policy.md", as_of="2025-04-01").content == "pears"
    assert memory.search("pears").notes == ()
    assert len(memory.search("pears", as_of="2025-04-01").notes) == 1


def test_a_late_write_is_kept_although_the_note_has_since_returned_to_its_words(memory):
    add(memory, policy("apples", 5), policy("pears", 3), policy("apples", 1))
    assert history(memory) == ["apples", "pears", "apples"]


def test_a_late_write_of_what_the_note_then_said_does_nothing(memory):
    add(memory, policy("apples", 1), policy("pears", 5))
    assert memory.add(policy("apples", 3)).outcome == "unchanged"


@pytest.mark.parametrize("field", ["changed", "at"])
def test_a_redelivered_write_does_not_bring_old_words_back(memory, field):
    first = fact("apples", "DOC-1", **{field: "2025-01-01"})
    add(memory, first, fact("pears", "DOC-1", **{field: "2025-02-01"}))
    assert memory.add(first).outcome == "unchanged"
    assert history(memory, "DOC-1") == ["apples", "pears"]


def test_the_same_words_with_another_date_correct_the_date(memory):
    add(memory, NEED, edited(NEED, at="2025-01-02"))
    assert get(memory, "LIB-1").at.day == 2


@pytest.mark.slow
@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.permutations([1, 2, 3, 4]), st.lists(st.integers(1, 4), max_size=3))
def test_the_order_of_delivery_does_not_matter(tmp_path_factory, months, again):
    words = {1: "apples", 2: "pears", 3: "plums", 4: "figs"}
    with Memory(tmp_path_factory.mktemp("order") / "store.db", model=None) as memory:
        for month in [*months, *again]:
            memory.record([edited(policy(words[month], month), at="2025-01-01")])
        assert history(memory) == list(words.values())
        for month, word in words.items():
            as_of = f"2025-{month:02}-15"
            assert [n.title for n in memory.search(word, as_of=as_of).notes] == [word]
            later = " ".join(words[m] for m in words if m > month) or "quinces"
            assert memory.search(later, as_of=as_of).notes == ()


def test_an_edit_keeps_links_verdicts_and_revisions_and_raises_nothing(open_file):
    memory = open_file()
    story_ids = story(memory)
    memory.link("INC-1", "LIB-1", accept=False)
    added = memory.add(edited(CHOICE, content="Loans live in one embedded database."))
    assert (added.note.id, added.outcome) == (story_ids.choice, "changed")
    assert between(memory, "LIB-1", "ADR-1") == {("decided_by", "accepted")}
    add(memory, edited(OUTAGE, content=f"{OUTAGE.content} This hurt LIB-1."))
    assert between(memory, "INC-1", "LIB-1") == {("affects", "rejected")}
    assert len(get(memory, "ADR-1").caveats) == 1
    assert memory.findings(None) == []


def test_a_renamed_file_keeps_its_note(memory):
    id = add(memory, policy("apples"), fact("apples", path="rules.md", first_path="policy.md"))
    assert (get(memory, "rules.md").id, len(get(memory, id).history)) == (id, 1)
    with pytest.raises(NotFoundError):
        get(memory, "policy.md")


def test_a_retired_note_is_marked_and_was_alive_before(memory):
    id = add(memory, policy("apples", 1))
    assert memory.retire([id, "unknown"]) == 1
    assert memory.retire([id]) == 0
    assert [note.status for note in memory.search("apples").notes] == ["retired"]
    assert id not in ids(memory.context("apples"))
    assert get(memory, id, as_of="2025-02-01").status == "active"


def test_writing_the_source_again_revives_its_note(memory):
    id = add(memory, policy("apples"))
    memory.retire([id])
    assert memory.add(policy("apples")).outcome == "changed"
    note = get(memory, id)
    assert [v.status for v in (*note.history, note)] == ["active", "retired", "active"]


def test_a_redelivered_write_does_not_revive_a_retired_note(memory):
    id = add(memory, policy("apples", 1))
    memory.retire([id])
    assert memory.add(policy("apples", 1)).outcome == "unchanged"
    assert get(memory, id).status == "retired"
