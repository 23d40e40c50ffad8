"""Stores that sync by exchanging pages directly, without git."""

import json
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from fourfold import Draft, InputError, Memory
from fourfold.errors import AccessError
from fourfold.model.access import Access
from fourfold.model.captures import Atom
from fourfold.stores.records import PurgedError

START = datetime(2025, 3, 1, tzinfo=UTC)
SECRET = "The vault combination is hidden behind the third portrait upstairs."


class Remote:
    def __init__(self):
        self.pages = {}

    def sync(self, *memories):
        for memory in memories:
            done = memory.exchange(self.pages)
            self.pages = done.pages
            memory.catch_up()
        return done

    @property
    def text(self):
        return "".join(self.pages.values())


@pytest.fixture
def remote():
    return Remote()


@pytest.fixture
def clone(tmp_path):
    opened = []

    def clone(name, **options):
        opened.append(Memory(tmp_path / f"{name}.db", model=None, viewer=name, **options))
        return opened[-1]

    yield clone
    for memory in opened:
        memory.close()


def add(memory, content, domain="architecture", **fields):
    return memory.add(Draft(domain=domain, content=content, **fields)).note.id


def knowledge(memory):
    """Return everything that clones must agree on."""
    known = set()
    for row in memory.export():
        if row["record"] == "note" and not row["private"]:
            row["editions"] = sorted({(e["changed"], e["fingerprint"]) for e in row["editions"]})
            row = {k: row[k] for k in ("id", "content", "editions", "life", "stage")}
        elif row["record"] == "tombstone":
            row = row["id"]
        elif not (row.get("undone") or {row.get("origin"), row.get("judge")} & {"person", "agent"}):
            continue
        known.add(json.dumps(row, sort_keys=True))
    return known


def test_a_day_of_work_arrives_whole(open_memory, remote):
    ada, bob = (open_memory(name, model=None, viewer=name) for name in ("ada", "bob"))
    ada.name_subject("Dana Reyes", "person", ["Dana"])
    atoms = [
        Atom(content="Dana has not renewed the signing key.", kind="blocker"),
        Atom(content="Invoices are rounded half up."),
        Atom(content="The printer is on floor two."),
    ]
    captured = ada.capture("What we said at the stand-up.", atoms)
    blocker, rounding, printer = (note.id for note in captured.notes)
    ada.resolve(blocker, add(ada, "A fresh certificate is in place.", "code", kind="fact"))
    ada.suppress([printer])
    for _ in range(5):
        ada.use([rounding])
    asked = add(ada, "Exports must handle 900 requests per second.", "requirements")
    crash = add(
        ada, "Exports crashed at 100 requests per second.", "infrastructure", kind="incident"
    )
    ada.link(asked, crash)
    ada.settle(ada.findings()[0].id, "dismissed")

    remote.sync(ada, bob)
    assert knowledge(bob) == knowledge(ada)
    assert [note.stage for note in bob.get([rounding, printer])] == ["promoted", "suppressed"]
    assert bob.get([blocker])[0].status == "superseded"
    assert bob.get([captured.trace])[0].content == "What we said at the stand-up."
    assert [note.id for note in bob.notes(subject="Dana")] == [blocker]
    assert bob.findings() == []
    done = remote.sync(bob, ada)
    assert not any([*done.sent.values(), *done.received.values()])


def test_private_notes_holds_and_personal_projects_stay_home(clone, remote):
    ada = clone("ada")
    shared = add(ada, "Orders go through a queue.")
    private = add(ada, "Zebra doubts about the order queue.", private=True, author="ada")
    ada.link(private, shared, reason="zebra")
    ada.revise(private, "Zebra again.")
    ada.pin([private])
    ada.hold("Zebra, half done.")
    ada.capture("Zebra talk.", [Atom(content="Zebra habit.")], scope="personal")
    ada.capture("Zebra chat.", [Atom(content="Zebra rumour.")], overheard=True)
    remote.sync(ada)
    assert shared in remote.text and private not in remote.text
    assert "zebra" not in remote.text.lower()
    with pytest.raises(InputError, match="personal project"):
        clone("ada", project="~ada").exchange({})

    # Nor does anything that comes in reach one.
    tombstone = json.dumps({"record": "tombstone", "id": private, "at": START.isoformat()})
    ada.exchange({"forged": remote.text.replace(shared, private)})
    ada.exchange({"forged": tombstone})
    assert ada.get([private])[0].history == ()


def test_a_later_verdict_replaces_an_earlier_one_and_a_clash_ends_in_no(clone, remote):
    ada, bob = clone("ada"), clone("bob")
    pair = add(ada, "Orders must not be lost.", "requirements"), add(ada, "Use a durable log.")
    remote.sync(ada, bob)

    def states():
        remote.sync(ada, bob, ada)
        return [link.state for memory in (ada, bob) for link in memory.get(pair)[0].links]

    ada.link(*pair)
    bob.link(*pair, accept=False)
    assert states() == ["rejected"] * 2
    ada.link(*pair, by="agent")
    assert states() == ["accepted"] * 2


def test_edits_within_one_instant_keep_their_order(clone, remote):
    ada, bob = (clone(name, clock=lambda: START) for name in ("ada", "bob"))
    for writer, said in [
        (ada, "One."),
        (bob, "Two."),
        (ada, "One."),
        (bob, "Three."),
        (ada, "Two."),
    ]:
        add(writer, said, ref="D-1")
        remote.sync(writer, ada, bob)
        assert [memory.get(["D-1"])[0].content for memory in (ada, bob)] == [said] * 2


def test_a_purge_travels_both_ways_and_takes_its_quotes_and_traces(clone, remote):
    ada, bob = clone("ada"), clone("bob")
    secret = add(ada, SECRET)
    remote.sync(ada, bob)
    pair = add(bob, "Use a durable log."), add(bob, "Orders must not be lost.", "requirements")
    bob.link(*pair, reason=f"as was said: {SECRET}")
    bob.capture(f"I heard this. {SECRET}", [Atom(content="Lunch is at noon.")])
    remote.sync(bob)

    ada.purge([secret])  # She has seen neither the quote nor the trace.
    remote.sync(ada)
    assert "portrait" not in remote.text
    assert remote.sync(bob).received["tombstones"] == 2
    for memory in (ada, bob):
        assert "portrait" not in json.dumps(list(memory.export())) + remote.text
    assert knowledge(ada) == knowledge(bob)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"kind": "hold"}, "not a shared kind"),
        ({"note": "../x"}, "note: "),
        ({"at": "soon"}, "at: "),
        ({"private": True}, "private note"),
        ({"content": "\ud800"}, "not valid Unicode"),
        ({"record": "state"}, "record: use one of"),
        ({"record": "header", "format": 99}, "newer Fourfold"),
        ({"record": "verdict", "on": "pair", "id": "0" * 16, "notes": ["1" * 16]}, "not those of"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(clone, remote, damage, cause):
    ada, bob = clone("ada"), clone("bob")
    add(ada, "Use a durable log.")
    remote.sync(ada)
    bad = json.dumps(json.loads(remote.text.splitlines()[1]) | damage)
    with pytest.raises(InputError, match=f"page, line 3: .*{cause}"):
        bob.exchange({"page": remote.text + bad})
    assert bob.notes() == []


def test_a_secret_on_the_remote_is_masked(clone, remote):
    ada, bob, key = clone("ada"), clone("bob"), "ghp_" + "a1B2c3" * 6
    add(ada, "Sign in with PLACE.")
    remote.sync(ada)
    done = bob.exchange({"page": remote.text.replace("PLACE", key)})
    assert done.received["notes"] == 1
    assert key not in json.dumps([*bob.export(), done.pages])


@pytest.mark.parametrize(
    "access", [Access(read_only=True), Access(domains=("code",)), Access(subjects=("0" * 16,))]
)
def test_a_limited_token_cannot_sync(clone, access):
    with pytest.raises(AccessError):
        clone("ada")._for_caller("ci", access, None).exchange({})


def test_a_token_purges_by_sync_no_more_than_it_may_by_hand(clone):
    ada = clone("ada")
    secret = add(ada, SECRET)
    trace = ada.capture(f"Aside. {SECRET}", [Atom(content="Lunch is at noon.")], private=True).trace
    tombstone = json.dumps({"record": "tombstone", "id": secret, "at": START.isoformat()})
    done = ada._for_caller("ci", Access(), None).exchange({"page": tombstone})
    assert (ada.purged(), len(ada.get([trace]))) == ([secret], 1)
    assert "Lunch" not in "".join(done.pages.values())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_clones_converge_whatever_they_do_and_whenever_they_sync(clone, remote, seed):
    dice, now = random.Random(seed), [START]
    clones = [clone(name, clock=lambda: now[0]) for name in ("ada", "bob", "cy")]
    words = ["orders", "queue", "cache", "invoices", "disk", "login", "retry", "mail"]
    for _ in range(45):
        now[0] += timedelta(hours=dice.choice([0, 0, 0, 1, -1]))  # Ties, and clocks that differ.
        memory, said = dice.choice(clones), " ".join(dice.sample(words, 4))
        ids = sorted(note.id for note in memory.notes())
        act = dice.choice(["add", "edit", "edit"] if len(ids) < 2 else list(ACTS))
        ACTS[act](memory, dice, said, dice.sample(ids, min(2, len(ids))))
        if dice.random() < 0.3:
            memory.exchange(remote.pages) if dice.random() < 0.2 else remote.sync(memory)
    remote.sync(*clones, *clones)
    settled = dict(remote.pages)
    remote.sync(fresh := clone("fresh"), *clones)
    assert remote.pages == settled
    assert [knowledge(memory) ^ knowledge(fresh) for memory in clones] == [set()] * 3


def _write(memory, said, **fields):
    with suppress(PurgedError):
        add(memory, said, **fields)


ACTS = {
    "add": lambda m, dice, said, ids: _write(m, said, domain="requirements"),
    "edit": lambda m, dice, said, ids: _write(m, said, ref=f"D-{dice.randrange(3)}"),
    "accept": lambda m, dice, said, ids: m.link(*ids, reason=said),
    "reject": lambda m, dice, said, ids: m.link(*ids, accept=False, by="agent"),
    "revise": lambda m, dice, said, ids: m.revise(ids[0], said, evidence=ids[1:]),
    "undo": lambda m, dice, said, ids: [m.undo(r.id) for r in m.revisions()[:1]],
    "tend": lambda m, dice, said, ids: dice.choice([m.use, m.pin, m.suppress])(ids[:1]),
    "retire": lambda m, dice, said, ids: m.retire(ids[:1]),
    "purge": lambda m, dice, said, ids: m.purge(ids[:1]) if dice.random() < 0.4 else None,
}
