"""Every verdict is in the history, names the state that it was given on, and can be taken back."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from fourfold import Atom, Choice, InputError, NotFoundError, StaleVerdictError
from fourfold.model.access import Access
from tests.library.notes import (
    CEILING,
    CHOICE,
    DEMAND,
    NEED,
    OUTAGE,
    add,
    between,
    edited,
    get,
    raised,
)
from tests.library.writing.test_undo_log import ALIKE, PROJECT, some_verdict
from tests.services.server.web.site import FLOOD, UNASKED, UNMET, propose, suggest


def choice(item, action):
    if item.link:
        ends = {"source": item.link.source, "target": item.link.target, "type": item.link.type}
        return Choice(action=action, seen=item.seen, **ends)
    return Choice(action=action, id=(item.finding or item.notes[0]).id, seen=item.seen)


def standings(memory):
    return [one.standing for verdict in memory.verdicts().verdicts for one in verdict.choices]


def test_any_verdict_is_taken_back_with_what_followed(on_each_store):
    memory = on_each_store(viewer="ines")
    add(memory, CEILING, DEMAND, UNASKED, FLOOD, *ALIKE)
    propose(memory, "INC-2", "ADR-9")
    propose(memory, "LIB-3", "ADR-9", origin="local")
    before = list(memory.export())
    (doubt,) = memory.agenda(words="LIB-3 ADR-9").matters
    tuned = memory.give_verdict([choice(doubt, "reject")])
    caveat = memory.give_verdict(
        [Choice(action="accept", source="INC-2", target="ADR-9")], by="agent"
    )
    assert [revision.caveat for revision in caveat.revisions] == [True]
    memory.settle(memory.findings()[0].id, "dismissed")
    memory.revise("ADR-3", "Not on Sundays.")

    history = on_each_store(viewer="omar").verdicts()
    assert [(one.choices[0].action, one.by, one.author) for one in history.verdicts] == [
        ("revise", "person", "ines"),
        ("dismiss", "person", "ines"),
        ("accept", "agent", "ines"),
        ("reject", "person", "ines"),
    ]
    assert memory.verdicts(limit=1, skip=2).verdicts == history.verdicts[2:3]
    memory.take_back(caveat.verdict)
    assert (get(memory, "ADR-9").caveats, raised(memory)) == ((), [])
    assert standings(memory) == ["standing", "standing", "taken_back", "standing"]
    assert memory.tune(apply=False).verdicts == 1
    for id in (tuned.verdict, history.verdicts[0].id, history.verdicts[1].id):
        memory.take_back(id)
    assert list(memory.export()) == before


@pytest.mark.slow
def test_verdicts_are_taken_back_by_id_in_any_order(memory):
    dice = random.Random(3)
    notes = [add(memory, draft) for draft in PROJECT]

    def in_force():
        past = {finding.id for finding in memory.findings("resolved")}
        return [line for line in memory.export() if line.get("id") not in past]

    before = in_force()
    for _ in range(25):
        with suppress(InputError, IndexError):  # There may be no revision left to undo.
            some_verdict(memory, notes, dice.choice)
    assert memory.verdicts().total > 15
    while left := [v for v in memory.verdicts().verdicts if v.choices[0].standing == "standing"]:
        memory.take_back(dice.choice(left).id)
    assert in_force() == before


def test_a_replaced_verdict_waits_for_the_later_one_however_the_clocks_stand(open_file, clock):
    moment = clock()
    ines, omar = open_file(viewer="ines"), open_file(viewer="omar", clock=lambda: moment)
    add(ines, NEED, CHOICE)
    before, reject = list(ines.export()), Choice(action="reject", source="LIB-1", target="ADR-1")
    ids = [ines.give_verdict([reject]).verdict]
    assert ines.give_verdict([reject]).verdict is None
    for action in ["accept", "reject"] * 6:
        ids.append(omar.give_verdict([reject.but(action=action)]).verdict)
    assert standings(ines) == ["standing"] + ["replaced"] * 12
    with pytest.raises(StaleVerdictError, match=f"replaced by omar .* take back {ids[-1]} first"):
        ines.take_back(ids[0])
    for id in reversed(ids):
        ines.take_back(id)
    assert list(ines.export()) == before
    with pytest.raises(StaleVerdictError, match="taken back already"):
        ines.take_back(ids[0])


def test_a_group_is_one_verdict_and_one_of_it_can_be_taken_back(memory):
    add(memory, FLOOD, UNASKED, CHOICE, ALIKE[1])
    names = ("ADR-9", "ADR-1", "ADR-3")
    for name in names:
        propose(memory, "INC-2", name)
    before = list(memory.export())
    group = memory.agenda(group=memory.agenda().matters[0].group.id).matters
    choices = [choice(item, "accept") for item in group]
    with pytest.raises(StaleVerdictError):
        memory.give_verdict([*choices[:2], choices[2].but(seen="rejected")])
    assert list(memory.export()) == before
    given = memory.give_verdict(choices)
    assert (len(given.revisions), memory.verdicts().total) == (3, 1)
    memory.take_back("INC-2", "ADR-1")
    assert [bool(get(memory, name).caveats) for name in names] == [True, False, True]
    memory.take_back(given.verdict)
    assert list(memory.export()) == before


def test_a_stale_verdict_is_refused_and_says_why(open_file):
    ines, omar = open_file(viewer="ines"), open_file(viewer="omar")
    add(ines, CEILING, DEMAND, UNASKED, UNMET)
    propose(ines, "LIB-7", "ADR-9")
    finding, link = ines.agenda().matters[0], ines.agenda(words="LIB-7 ADR-9").matters[0]
    accept = choice(link, "accept")
    omar.link("LIB-7", "ADR-9", accept=False)
    for seen in (link.seen, "proposed", "rejected:llm", "none"):
        with pytest.raises(StaleVerdictError, match="was rejected by omar on 2025-09-01"):
            ines.give_verdict([accept.but(seen=seen)])
    with pytest.raises(InputError, match="seen: give"):
        ines.give_verdict([accept.but(seen="porposed")])
    assert between(ines, "LIB-7", "ADR-9") == {("decided_by", "rejected")}
    assert ines.give_verdict([accept.but(seen="rejected:person")]).verdict

    add(omar, edited(CEILING, content=CEILING.content.replace("200", "100")))
    with pytest.raises(StaleVerdictError, match="has changed"):
        ines.give_verdict([choice(finding, "dismiss")])
    assert raised(ines) == ["conflict"]


def test_of_two_verdicts_at_one_moment_one_is_refused(on_each_store):
    memories = [on_each_store(viewer=name) for name in ("ines", "omar")]
    add(memories[0], UNASKED, UNMET)
    propose(memories[0], "LIB-7", "ADR-9")
    (item,) = memories[0].agenda().matters

    def give(memory, action):
        with suppress(StaleVerdictError):
            return memory.give_verdict([choice(item, action)]).verdict

    with ThreadPoolExecutor() as pool:
        for _ in range(5):
            (id,) = filter(None, pool.map(give, memories, ("accept", "reject")))
            memories[0].take_back(id)


@pytest.mark.parametrize(
    ("location", "action"),
    [("sqlite", "keep"), ("sqlite", "share"), ("sqlite", "discard"), ("neo4j", "share")],
    indirect=["location"],
)
def test_a_verdict_on_a_suggestion_is_taken_back_and_leaves_no_copy(on_each_store, action):
    ines, omar = on_each_store(viewer="ines"), on_each_store(viewer="omar")
    suggest(ines, "Shelve atlases before noon.")
    for _ in range(2):
        (item,) = ines.agenda().matters
        given = ines.give_verdict([choice(item, action)])
        assert len(ines.notes(kinds=["fact"])) == (action != "discard")
        with pytest.raises(StaleVerdictError, match="by ines"):
            ines.give_verdict([choice(item, "share")])
        assert omar.verdicts().total == 0
        ines.take_back(given.verdict)
        assert ines.search("atlases").notes == ()
        assert "atlases" not in str(list(omar.export()))
    assert ines.agenda().counts == {"suggestion": 1}


def test_taking_back_a_shared_correction_restores_what_it_ended(open_file):
    ines = open_file(viewer="ines")
    old = ines.capture("x", [Atom(content="The kiosk listens on port 8080.")]).notes[0].id
    fix = Atom(content="The kiosk listens on port 8443.", kind="correction", corrects=old)
    ines.share(ines.capture("y", [fix], private=True).notes[0].id)
    assert not get(ines, old).current
    ines.take_back(ines.verdicts().verdicts[0].id)
    assert get(ines, old).current
    assert "8443" not in str(list(open_file(viewer="omar").export()))


def test_the_history_shows_nothing_of_hidden_or_purged_notes(on_each_store):
    ines, omar = on_each_store(viewer="ines"), on_each_store(viewer="omar")
    own = add(ines, NEED, CHOICE, OUTAGE, edited(UNMET, private=True, author="ines"))
    ines.link(own, "ADR-1")
    ines.link("INC-1", "ADR-1", accept=False)
    ines.link("LIB-1", "ADR-1", accept=False)
    _, incident, private = (verdict.id for verdict in ines.verdicts().verdicts)
    limited = omar._for_caller("ci", Access(domains=("requirements", "architecture")), None)
    assert [memory.verdicts().total for memory in (ines, omar, limited)] == [3, 2, 1]
    for memory, id in ((omar, private), (limited, incident)):
        with pytest.raises(NotFoundError):
            memory.take_back(id)
    with pytest.raises(InputError, match="only read"):
        omar._for_caller("ci", Access(read_only=True), None).take_back(incident)
    assert incident not in str(list(ines.export()))
    ines.purge([get(ines, "INC-1").id])
    assert incident not in str(ines._store.state(ines._project, ""))
    assert ines.verdicts().total == 2


def test_a_verdict_that_a_sync_replaced_is_not_taken_back(open_file):
    ours, theirs, pages = open_file("ours"), open_file("theirs"), {}

    def sync(*memories):
        for memory in memories:
            pages.update(memory.exchange(pages).pages)
            memory.catch_up()

    add(ours, NEED, CHOICE)
    ours.link("LIB-1", "ADR-1", accept=False)
    sync(ours, theirs)
    assert (standings(ours), standings(theirs)) == (["standing"], [])
    theirs.link("LIB-1", "ADR-1")
    sync(theirs, ours)
    with pytest.raises(StaleVerdictError, match="a sync or an edit replaced it"):
        ours.take_back(ours.verdicts().verdicts[0].id)
    assert between(ours, "LIB-1", "ADR-1") == {("decided_by", "accepted")}
