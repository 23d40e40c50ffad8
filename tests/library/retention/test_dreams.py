"""What a dream merges, settles, queues and leaves alone, and how it is undone."""

import random

import pytest

from fourfold import NotFoundError
from fourfold.retention.claims import find_relations
from fourfold.text.statements import parse_statement, repeats
from tests.library.notes import add, between, edited, get, ids
from tests.library.retention.days import captured, standing

FIVE, FIFTY = "The retry limit is 5.", "The retry limit is 50."


def relation(a, b):
    a, b = parse_statement(a), parse_statement(b)
    return "repeats" if repeats(a, b) else find_relations({"a": a, "b": b}).get(("a", "b"))


def done(dream):
    return [(step.action, step.note, step.kept) for step in dream.steps]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("The kiln is emptied every night.", "kiln is emptied every night", "repeats"),
        ("The importer uses Java 17.", "The importer used Java 17.", "may repeat"),
        ("The worker is blocking.", "The worker is blocked.", "may repeat"),
        ("The port is blocked.", "The port gets blocked.", "may repeat"),
        ("The upload limit is 5 MB.", "The upload limit is 5 Mb.", "may repeat"),
        ("A service owns the queue.", "The service owns a queue.", "may repeat"),
        ("Ignore *.log in builds", "Ignore .log in builds", "may repeat"),
        ("Stage it with git add .", "Stage it with git add", "may repeat"),
        ("The limit on staging is 5 MB.", "The limit on staging is now 50 MB.", "contradicts"),
        ("The cache is shared.", "The cache is not shared.", "contradicts"),
        ("The limit is 5 MB.", "The limit is 50 Mb.", "may contradict"),
        ("The offset is +2.", "The offset is -2.", "may contradict"),
        ("Alert when space is > 10 GB.", "Alert when space is < 10 GB.", "may contradict"),
        ("The retry status is 429.", "The retry status is 503.", "may contradict"),
        ("The failing test is 12.", "The failing test is 14.", "may contradict"),
        ("We wait when the status is 429.", "We wait when the status is 503.", "may contradict"),
        ("If the code is 1, retry.", "If the code is 2, retry.", "may contradict"),
        ("Retry provided code is 1.", "Retry provided code is 2.", "may contradict"),
        ("A valid port is 80.", "A valid port is 443.", "may contradict"),
        ("The port is also 80.", "The port is also 443.", "may contradict"),
        ("The backup runs at 02:00.", "The backup runs at 14:00.", "may contradict"),
        ("Log it if the body is empty.", "Log it if the body is not empty.", "may contradict"),
        ("Some tests are slow.", "Some tests are not slow.", "may contradict"),
        ("The limit on staging is 5.", "The limit on production is 50.", None),
        ("On Fridays, the build is slow.", "The build is slow on Fridays", "repeats"),
        ("We can't fire twice because it cracks.", "We cannot fire twice.", "repeats"),
        ("The cap is 1,000 rows.", "The cap is 1000 rows.", "repeats"),
        (FIVE, FIFTY, "contradicts"),
        ("The client version is 3.1", "The client version is 3.10", "contradicts"),
        ("The API supports paging.", "The API doesn't support paging.", "contradicts"),
        ("The wait is 60 seconds.", "The wait is 1 minute.", "may contradict"),
        ("The default branch is main.", "The default branch is trunk.", "may contradict"),
        ("We support Python 3.11", "We support Python 3.12", "may contradict"),
        ("Run make with -j", "Run make with -J", "may contradict"),
        ("The cache is on.", "The cache is off.", "may contradict"),
        ("Billing calls shipping.", "Shipping calls billing.", "may repeat"),
        ("Shard 1 is in Oslo.", "Shard 2 is in Oslo.", None),
        ("Plan A is approved.", "The plan is approved.", None),
        ("The limit is not 5.", "The limit is not 50.", None),
        ("The cache is warm.", "The cache was warm.", None),
        ("The staging cache is cleared nightly.", "The cache is cleared nightly.", None),
    ],
)
def test_words_decide_and_likeness_does_not(a, b, expected):
    assert relation(a, b) == expected


def test_duplicates_are_merged_and_keep_their_sources(on_each_store, clock):
    memory = on_each_store()
    old = add(memory, captured("The kiln is emptied every night.", tags=["yard"], trace="t1"))
    memory.use([old])
    clock.wait(1)
    new = add(memory, captured("Kiln is emptied every night", trace="t2"))
    before = list(memory.export())
    assert done(memory.dream(apply=False)) == [("merged", old, new)]
    assert list(memory.export()) == before
    assert done(memory.dream()) == [("merged", old, new)]
    memory.record([edited(captured("Kiln is emptied every night", trace="t2"), context="Seen.")])
    memory.catch_up()
    assert ids(memory.search("kiln")) == ids(memory.search("kiln", tags=["yard"])) == [new]
    assert ("consolidated_from", "accepted") in between(memory, new, old)
    source = get(memory, old)
    assert (source.stage, source.superseded_by, source.strings("trace")) == (
        "merged",
        (new,),
        ["t1"],
    )
    assert [(s.id, s.uses) for s in memory.use([old])] == [(new, 2)]
    assert memory.dream().id is None

    assert done(memory.undream()) == [("merged", old, new)]
    assert set(ids(memory.search("kiln"))) == {old, new}
    assert ("consolidated_from", "accepted") not in between(memory, new, old)
    assert (standing(memory, new).uses, "yard" in get(memory, new).tags) == (1, False)
    assert memory.dream().steps == ()
    with pytest.raises(NotFoundError, match="no dream"):
        memory.undream()


@pytest.mark.parametrize(
    ("first", "second", "days", "winner"),
    [
        ({}, {}, 1, 1),
        ({}, {}, 0, "queued"),
        ({"by": "person"}, {"by": "agent"}, 1, 0),
        ({"pinned": True}, {"by": "person"}, 1, 0),
        ({"pinned": True}, {"pinned": True}, 1, "queued"),
        ({"scope": "repository"}, {"scope": "project"}, 0, 1),
        ({"scope": "project"}, {"scope": "task", "thread": "t"}, 1, "queued"),
        ({"scope": "project"}, {"scope": "task", "thread": "t", "by": "person"}, 1, "queued"),
        ({"scope": "task", "thread": "s"}, {"scope": "task", "thread": "t"}, 1, None),
        ({"service": "mail"}, {"service": "billing"}, 1, None),
        ({"service": "mail"}, {}, 1, "queued"),
        ({"paths": ["a.py", "b.py"]}, {"paths": ["a.py"]}, 1, "queued"),
        ({"region": "eu"}, {"region": "us"}, 1, "queued"),
        ({"tags": ["staging"]}, {"tags": ["production"]}, 1, "queued"),
    ],
)
def test_contradictions_go_by_authority_scope_and_recency(
    memory, clock, first, second, days, winner
):
    pair = [add(memory, captured(FIVE, **first))]
    clock.wait(days)
    pair.append(add(memory, captured(FIFTY, **second)))
    dream = memory.dream()
    assert [set(one.notes) for one in dream.queued] == [set(pair)] * (winner == "queued")
    if winner in (0, 1):
        kept, other = pair[winner], pair[1 - winner]
        assert done(dream) == [("superseded", other, kept)]
        assert get(memory, other).superseded_by == (kept,)
        assert ids(memory.search("retry limit")) == [kept, other]
        memory.undream(dream.id)
    assert [get(memory, id).status for id in pair] == ["active"] * 2


@pytest.mark.parametrize("owner", [None, "ann"])
def test_a_verdict_empties_the_queue(open_file, owner):
    memory = open_file(viewer="ann")
    texts = [FIVE, FIFTY, "The default branch is main.", "The default branch is trunk."]
    five, fifty, main, trunk = (add(memory, captured(text, owner=owner)) for text in texts)
    assert len(memory.dream().queued) == 2
    memory.link(five, fifty, type="supersedes")
    memory.link(main, trunk, accept=False)
    assert memory.dream().queued == ()
    assert [get(memory, id).current for id in (five, fifty, main, trunk)] == [1, 0, 1, 1]


def test_private_notes_meet_only_their_owners_others(open_file, clock):
    ann, bob = open_file(viewer="ann"), open_file(viewer="bob")
    add(ann, captured(FIVE), captured(FIVE, owner="bob"))
    old = add(ann, captured(FIVE, owner="ann"))
    clock.wait(1)
    new = add(ann, captured(FIFTY, owner="ann"))
    assert bob.dream().steps == ()
    dream = ann.dream()
    assert (done(dream), get(ann, old).status) == ([("superseded", old, new)], "superseded")
    assert bob.revisions() == []
    with pytest.raises(NotFoundError):
        bob.undream(dream.id)


def test_what_was_read_from_a_source_is_left_alone(memory, clock):
    add(memory, edited(captured(FIVE), path="a.md"), edited(captured(FIVE), ref="T-1"))
    clock.wait(1)
    add(memory, captured(FIFTY))
    assert memory.dream().model_dump() == {"id": None, "steps": (), "queued": ()}


def test_undoing_leaves_what_happened_since(memory, clock):
    idle, used = add(memory, captured("Glaze sets.")), add(memory, captured("Clay dries."))
    clock.wait(30)
    memory.dream()
    memory.use([used])
    assert done(memory.undream()) == [("archived", idle, None)]
    assert (ids(memory.search("glaze")), standing(memory, used).uses) == ([idle], 1)


@pytest.mark.parametrize("seed", range(4))
def test_a_dream_keeps_a_current_note_of_each_subject_and_its_undo_restores_all(
    memory, clock, seed
):
    pick, subjects, notes = random.Random(seed).choice, ("retry", "upload", "seat"), {}
    for _ in range(16):
        subject, by = pick(subjects), pick(["person", "agent"])
        text = f"{pick(['The ', 'Our ', ''])}{subject} limit is {pick('123')}{pick(['.', ''])}"
        notes[memory.record([captured(text, by=by)]).ids[0]] = subject
        clock.wait(pick([0, 0.2]))

    def current():
        return {n.id for n in memory.get(notes) if n.current and n.recalled}

    assert memory.dream().steps
    assert {notes[id] for id in current()} == set(notes.values())
    assert memory.dream().steps == ()
    memory.undream()
    assert current() == set(notes)
