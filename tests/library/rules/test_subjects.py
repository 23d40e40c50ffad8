import pytest

from fourfold import Atom, InputError
from tests.library.notes import add, fact, incident, spelled


def about(memory, subject):
    return {note.id for note in memory.notes(subject=subject)}


def test_a_subject_has_the_same_id_everywhere_and_is_found_by_any_name(on_each_store):
    memory = on_each_store()
    older = add(memory, incident("It fell over", attributes={"service": "pay-api"}))
    payments = memory.name_subject("Payments", "service", ["pay-api", "the till"])
    newer = add(memory, fact("The Till rounds half up"))
    add(memory, fact("Late payments and the tiller are something else"))
    assert about(memory, "PAY-API") == about(memory, payments.id) == {older, newer}
    assert on_each_store("-other").name_subject("payments").id == payments.id
    assert payments.id not in spelled(memory.traverse(start=newer).notes, memory.search("Payments"))


def test_a_captured_note_makes_the_subjects_that_it_names(open_file):
    memory = open_file(viewer="ines")
    (note,) = memory.capture("x", [Atom(content="She owns the rota", subjects=["Ana"])]).notes
    memory.capture("y", [Atom(content="He is leaving", subjects=["Bo"])], private=True)
    assert [subject.name for subject in memory.subjects()] == ["Ana"]
    assert about(memory, "ana") == {note.id}


@pytest.fixture
def namesakes(memory):
    return [memory.name_subject(name, "person", ["Alex"]).id for name in ("Alex Kim", "Alex Roy")]


def test_an_ambiguous_mention_is_unconfirmed_until_a_verdict(memory, namesakes):
    kim, roy = namesakes
    clear = add(memory, fact("Alex Kim set the rota up, and Alex keeps it"))
    unclear = add(memory, fact("Alex knows the tax rules"))
    assert {(k.source, k.target) for k in memory.mentions()} == {(unclear, kim), (unclear, roy)}
    assert (about(memory, kim), about(memory, roy)) == ({clear}, set())
    with pytest.raises(InputError, match="fits 2 subjects"):
        memory.subject("Alex")
    memory.link(roy, unclear)
    assert (memory.mentions(), about(memory, roy)) == ([], {unclear})


def test_a_new_namesake_makes_an_old_mention_unconfirmed(memory):
    memory.name_subject("Alex Kim", aliases=["Alex"])
    note = add(memory, fact("Alex knows the tax rules"))
    assert about(memory, "Alex Kim") == {note}
    memory.name_subject("Alex Roy", aliases=["Alex"])
    assert (about(memory, "Alex Kim"), len(memory.mentions())) == (set(), 2)


def test_a_merge_keeps_both_ids_and_a_split_takes_it_back(on_each_store):
    memory = on_each_store()
    till, payments = (memory.name_subject(name).id for name in ("Till", "Payments"))
    a, b, c = (
        add(memory, fact(text)) for text in ("Till rounds up", "Payments retries", "It logs")
    )
    memory.link(c, till)
    assert memory.merge_subjects("Till", "Payments").aliases == ("Till",)
    assert memory.subject(till).id == payments
    assert about(memory, till) == {a, b, c}
    assert memory.split_subject("Payments", "Till", notes=[c]).id == till
    assert (about(memory, till), about(memory, payments)) == ({a, c}, {b})
