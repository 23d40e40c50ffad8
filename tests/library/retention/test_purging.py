"""A purge leaves no word of a note, and the note does not come back."""

import json
from contextlib import closing

import pytest

from fourfold import LLM, InputError, Memory, NotFoundError
from fourfold.model.captures import Atom
from fourfold.stores.records import Change
from fourfold.writing.validation import validate_draft
from tests.library.linking.llm.provider import Provider, refuses
from tests.library.notes import (
    CEILING,
    CHOICE,
    DEMAND,
    NEED,
    OUTAGE,
    SUCCESSOR,
    add,
    edited,
    fact,
    get,
    ids,
    raised,
    write_lines,
)
from tests.library.retention.days import captured

FIRST = edited(OUTAGE, content="Zyxwaq kiosks froze at term start: the lock of ADR-1 starved them.")
SECOND = edited(FIRST, content="Qovjub kiosks froze again, since the lock of ADR-1 starved them.")
SAID = "The vault code of the Qovjub office is on the whiteboard."


def said(memory):
    state = memory._store.state(memory._project, "")
    return json.dumps([list(memory.export()), state]).lower()


def files_of(folder):
    return b"".join(file.read_bytes() for file in folder.glob("library.db*")).lower()


def test_nothing_of_a_note_is_left_and_its_neighbours_stand(on_each_store):
    memory, never = on_each_store(), on_each_store("-never")
    add(never, NEED, CHOICE)
    outage = add(memory, NEED, CHOICE, FIRST, SECOND)
    memory.revise("LIB-1", "Recall that Qovjub kiosks froze again, since the lock was held.")
    memory.link("LIB-1", "ADR-1", reason="see “ZYXWAQ kiosks  froze at term start”")
    assert get(memory, "ADR-1").caveats
    before = said(memory)
    planned = memory.purge(["INC-1"], apply=False)
    assert said(memory) == before

    report = memory.purge(["INC-1"])
    assert (report.erased, report.removed) == ((outage,), planned.removed)
    assert (report.removed["versions"], report.removed["quotes"]) == (2, 2)
    assert any("git history" in place for place in report.beyond_reach)
    assert not any(word in said(memory) for word in ("zyxwaq", "qovjub", "kiosk"))
    memory.catch_up()
    assert (
        ids(memory.search("qovjub kiosks"))
        == ids(memory.search("zyxwaq", as_of="2025-05-01"))
        == []
    )
    assert (get(memory, "ADR-1").caveats, len(get(memory, "ADR-1").links)) == ((), 1)
    terms = ["", "#incident", "kiosk", "qovjub", "zyxwaq", "lock", "loan", "adr"]
    assert memory._store.word_counts(memory._project, terms) == never._store.word_counts(
        never._project, terms
    )
    assert (memory.purged(), memory.status().notes) == ([outage], never.status().notes)
    with pytest.raises(NotFoundError):
        get(memory, outage)


def test_no_byte_is_left_in_the_file_or_its_log(open_file, tmp_path):
    memory, other = open_file(), open_file()
    add(memory, NEED, CHOICE, FIRST, SECOND)
    memory.record(fact(f"Shelf {n}") for n in range(200))
    memory.link("INC-1", "ADR-1", accept=False)  # Its revision is withdrawn, but still stored.
    assert ids(other.search("qovjub"))
    assert b"xwaq" in files_of(tmp_path)
    memory.purge(["INC-1"])
    assert not any(word in files_of(tmp_path) for word in (b"xwaq", b"vjub", b"kiosk", b"inc-1"))
    assert (ids(other.search("qovjub")), len(other.search("shelf").notes)) == ([], 10)


def test_what_rested_on_it_is_taken_back(memory):
    add(memory, CEILING, DEMAND, CHOICE, SUCCESSOR)
    assert (raised(memory), get(memory, "ADR-1").status) == (["conflict"], "superseded")
    memory.purge(["CFG-1", "ADR-2"])
    memory.catch_up()
    assert (raised(memory, None), get(memory, "ADR-1").status) == ([], "active")
    assert "200 requests" not in said(memory)


def test_traces_suggestions_duplicates_and_deliveries_go_with_it(open_file, clock, tmp_path):
    memory = open_file(viewer="ann")
    memory.capture(f"Overheard: {SAID}", [Atom(content=SAID, suggested=True)])
    atoms = [Atom(content=SAID), Atom(content="Lunch is at noon.")]
    secret, lunch = memory.capture("Qovjub: code on the board. Lunch at noon.", atoms).notes
    twin = add(memory, captured(SAID.removeprefix("The ").rstrip(".")))
    (merge,) = memory.dream().steps
    memory.deliver("github", "issues", json.dumps({"issue": {"body": f"FYI\n{SAID}"}}))
    other = memory.deliver(
        "github", "issues", json.dumps({"issue": {"body": "The vault is shut."}})
    )
    report = memory.purge([merge.kept])
    assert {secret.id, twin} < set(report.erased)
    assert b"vjub" not in files_of(tmp_path)
    assert [delivery.id for delivery in memory.take_deliveries(9)] == [other.id]
    assert get(memory, lunch.id).content == "Lunch is at noon."
    assert memory.undream().steps == ()


@pytest.mark.parametrize("scope", ["project", "personal"])
def test_the_private_original_of_a_shared_note_goes_too(open_file, tmp_path, scope):
    memory = open_file(viewer="ann")
    (private,) = memory.capture(SAID, [Atom(content=SAID)], private=True, scope=scope).notes
    memory.purge([memory.share(private.id).id])
    assert b"vjub" not in files_of(tmp_path)


def test_an_answer_that_arrives_after_the_purge_is_not_kept(open_file, tmp_path):
    with closing(Provider()) as provider:
        memory = open_file(llm=LLM("openai/scripted", provider.url))
        provider.describes(FIRST, keywords=["Zyxwaq"])
        outage = add(memory, FIRST)
        provider.script.append(lambda _: open_file().purge([outage]) and None)
        assert memory.refine() == []
    assert (len(provider.requests), b"xwaq" in files_of(tmp_path)) == (1, False)


def test_what_is_suppressed_or_opted_out_goes_to_no_llm(open_file):
    with closing(Provider()) as provider:
        memory = open_file(llm=LLM("openai/scripted", provider.url))
        memory.suppress([add(memory, captured(SAID, llm=False), FIRST)])
        assert (memory.refine(everything=True), provider.requests) == ([], [])


def test_cached_replies_of_an_llm_go(open_file):
    with closing(Provider()) as provider:
        memory = open_file(llm=LLM("openai/scripted", provider.url))
        provider.describes(FIRST, keywords=["Zyxwaq"])
        outage = add(memory, CHOICE, FIRST)
        provider.script.extend([None, None, None, refuses(503, "Overloaded")])
        memory.refine()
        assert outage in str(memory._store.state("library", "llm answer"))
        assert memory.purge([outage]).removed["cached replies"]
        assert outage not in str(memory._store.state("library", ""))
        assert "zyxwaq" not in said(memory)


def test_it_says_what_it_cannot_reach_and_spares_others_private_notes(open_file):
    ann, bob = open_file(viewer="ann"), open_file(viewer="bob")
    id = add(ann, edited(fact(SAID), path="docs/office.md"))
    echo, his = add(ann, fact(f"Beware. {SAID}")), add(bob, captured(SAID, owner="bob"))
    ann._store.commit("library", Change(state={"bookmark x": SAID}))
    with pytest.raises(NotFoundError):
        ann.purge([his])
    report = ann.purge([id])
    assert (report.erased, report.still_in, get(bob, his).content) == ((id,), (echo,), SAID)
    assert {"its source, docs/office.md", "a stored bookmark that has its words"} < set(
        report.beyond_reach
    )


def test_a_purged_note_is_not_stored_again(on_each_store):
    memory, outage = on_each_store(), validate_draft(FIRST).id
    assert memory.purge([outage]).absent == (outage,)
    with pytest.raises(InputError, match="was purged"):
        memory.add(SECOND)
    recorded = memory.record([FIRST, NEED])
    assert (recorded.ids, recorded.new, recorded.unchanged) == (
        [outage, validate_draft(NEED).id],
        1,
        1,
    )
    assert add(on_each_store("-other"), FIRST) == outage


def test_a_tombstone_travels_and_an_old_export_brings_nothing_back(open_file, tmp_path):
    here, there = open_file(), Memory(tmp_path / "clone.db", model=None)
    outage = add(here, NEED, CHOICE, FIRST)
    here.revise("LIB-1", "Zyxwaq kiosks froze at term start.")
    old = write_lines(tmp_path / "old.jsonl", here.export())
    with there:
        there.load(old)
        here.purge([outage])
        there.load(write_lines(tmp_path / "new.jsonl", here.export()))
        for memory in (here, there):
            memory.load(old)
            assert (memory.purged(), "zyxwaq" in said(memory)) == ([outage], False)
        assert b"xwaq" not in b"".join(file.read_bytes() for file in tmp_path.glob("clone.db*"))
