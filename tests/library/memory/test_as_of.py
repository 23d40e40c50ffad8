import pytest

from fourfold import InputError, NotFoundError
from tests.library.notes import (
    CEILING,
    CHOICE,
    DEMAND,
    NEED,
    OUTAGE,
    SUCCESSOR,
    WITHDRAWAL,
    add,
    edited,
    fact,
    get,
    ids,
    raised,
    spelled,
    story,
)


def every_read(memory, names, as_of):
    return spelled(
        memory.get(names, as_of=as_of),
        memory.findings(None, as_of=as_of),
        memory.search("loans ledger kiosks Postgres zeppelin ADR-2 INC-1", as_of=as_of),
        memory.traverse("why a ledger? kiosks Postgres zeppelin", as_of=as_of),
        memory.traverse("what broke in the last incident?", as_of=as_of),
        [memory.traverse(start=name, as_of=as_of) for name in names],
    )


def test_nothing_later_shows_in_any_read(on_each_store):
    memory = on_each_store()
    notes = story(memory)
    later = [notes.outage, add(memory, SUCCESSOR), add(memory, WITHDRAWAL)]
    add(memory, edited(NEED, content="Borrowers can renew a zeppelin under ADR-1."))
    memory.revise("ADR-1", "A zeppelin would do.")
    assert raised(memory)
    said = every_read(memory, [notes.need, notes.choice, notes.change], "2025-03-31").lower()
    assert CHOICE.content.lower() in said
    for leak in (*later, "kiosk", "postgres", "zeppelin", '"superseded"', "dropped", "stale_code"):
        assert leak not in said


def test_a_link_that_an_edit_brought_holds_from_the_edit(memory):
    add(memory, NEED, edited(CHOICE, content="Tin boxes."))
    add(memory, edited(CHOICE, content="Tin boxes, for zeppelin LIB-1.", changed="2025-05-01"))
    assert "zeppelin" not in every_read(memory, ["LIB-1", "ADR-1"], "2025-04-30")
    assert "zeppelin" in get(memory, "LIB-1", as_of="2025-05-01").links[0].reason


def test_a_link_does_not_quote_later_words_when_versions_arrive_out_of_order(memory):
    add(memory, edited(CHOICE, content="Tin boxes, for zeppelin LIB-1.", changed="2025-05-01"))
    add(memory, edited(CHOICE, content="Tin boxes.", changed="2025-02-10"), NEED)
    assert "zeppelin" not in every_read(memory, ["LIB-1", "ADR-1"], "2025-04-30")


def test_a_link_that_is_confirmed_after_an_edit_held_before_it(memory):
    add(memory, NEED, CHOICE, edited(CHOICE, content="Tin boxes."))
    memory.link("LIB-1", "ADR-1")
    assert len(get(memory, "LIB-1", as_of="2025-03-01").links) == 1


def test_a_caveat_shows_from_its_evidence(memory):
    story(memory)
    assert get(memory, "ADR-1", as_of="2025-04-09").caveats == ()
    assert len(get(memory, "ADR-1", as_of="2025-04-10").caveats) == 1


def test_editing_the_evidence_does_not_erase_the_past(memory):
    add(memory, CHOICE, SUCCESSOR, edited(SUCCESSOR, content=f"{SUCCESSOR.content} Soon."))
    assert get(memory, "ADR-1", as_of="2025-06-01").status == "superseded"


def test_a_record_read_after_its_supersession_was_accepted_before(memory):
    add(memory, edited(CHOICE, status="superseded"), SUCCESSOR)
    assert get(memory, "ADR-1", as_of="2025-03-01").status == "accepted"
    assert get(memory, "ADR-1", as_of="2025-05-10").status == "superseded"


def test_a_dismissed_finding_was_open_before(memory):
    add(memory, CEILING, DEMAND)
    (finding,) = memory.findings()
    memory.settle(finding.id, "dismissed")
    assert memory.findings(as_of="2025-03-01") == [finding]
    assert memory.findings(None, as_of="2025-02-28") == []
    assert raised(memory, "dismissed", as_of="2025-12-31") == ["conflict"]


def test_a_filter_does_not_see_a_later_tag(memory):
    id = add(memory, NEED, edited(NEED, tags=["urgent"], changed="2025-05-01"))
    assert ids(memory.search("loan", tags=["urgent"], as_of="2025-05-01")) == [id]
    assert ids(memory.search("loan", tags=["urgent"], as_of="2025-04-30")) == []


@pytest.mark.parametrize(
    ("as_of", "found"),
    [
        ("2025-03-01", True),
        ("2025-02-28", False),
        ("2025-03-01T00:00", False),
        ("2025-03-02T00:30+01:00", True),
        ("2025-03-01T23:59:59+01:00", False),
        ("0001-01-01", False),
        ("9999-12-31", True),
    ],
)
def test_a_bare_date_means_its_end_in_utc(memory, as_of, found):
    add(memory, fact("Stocktaking", at="2025-03-01T23:30:00Z"))
    assert bool(memory.search("stocktaking", as_of=as_of).notes) == found
    assert bool(memory.traverse("stocktaking", as_of=as_of).notes) == found


def test_a_period_before_the_calendar_is_empty(memory):
    add(memory, OUTAGE)
    assert memory.traverse("what happened last week?", as_of="0001-01-01").notes == ()


def test_a_note_is_not_found_before_its_time(memory):
    add(memory, OUTAGE)
    with pytest.raises(NotFoundError, match="at that date"):
        memory.traverse(start="INC-1", as_of="2025-01-01")


@pytest.mark.parametrize("as_of", ["yesterday", "01/02/2025", "2025-02-30", "", 2025])
def test_an_unreadable_date_is_refused_with_an_example(memory, as_of):
    with pytest.raises(InputError, match=r"as_of: .* write 2026-03-31"):
        memory.search("loan", as_of=as_of)


def test_reindexing_does_not_read_an_old_version_under_a_later_title(open_file):
    memory = open_file(model="auto")
    first = edited(CHOICE, title="Storage", content="Keep them in tin boxes.")
    add(memory, first, edited(first, title="Zeppelins and airships", changed="2025-05-01"))
    memory.reindex()
    assert ids(memory.search("dirigible balloon aircraft", as_of="2025-04-30")) == []
    assert len(memory.search("dirigible balloon aircraft").notes) == 1
