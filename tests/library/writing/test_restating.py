"""A different statement is kept, and one that is made again is current and holds everywhere."""

import pytest

from fourfold import Atom, Draft
from fourfold.admin.doctor import Doctor
from fourfold.text.supersession import find_replacing_sentence
from tests.library.notes import add, between, get, ids
from tests.library.retention.days import Calendar
from tests.library.writing.test_capture import one

FIVE, FIFTY = "The attachment limit is 5 MB.", "The attachment limit is 50 MB."
RULE = "Amounts are whole cents."
LONG = "the uploader sends each part twice before it gives up"


@pytest.fixture
def clock():
    return Calendar()


def added(memory, content, kind="fact", **fields):
    return add(memory, Draft(domain="code", kind=kind, content=content, **fields))


def overheard(memory, content, at, **fields):
    memory.capture(content, [Atom(content=content, **fields)], overheard=True, at=at)
    memory.catch_up()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Alert when space is > 10 GB.", "Alert when space is < 10 GB."),
        ("The clock is UTC+2.", "The clock is UTC-2."),
        ("The driver is in C++.", "The driver is in C#."),
        ("The link carries 5 MB.", "The link carries 5 Mb."),
        ("The fee is $5.", "The fee is €5."),
        ("The ratio is 1.5", "The ratio is 1,5"),
        ("Run make with -j", "Run make with -J"),
        ("The cache is shared?", "The cache is shared."),
        (f"On staging, {LONG}.", LONG),
        (f"It is untrue that {LONG}.", LONG),
        (f"This was the plan. {LONG}.", LONG),
        (f"{LONG} unless it is paused.", LONG),
    ],
)
def test_a_statement_that_differs_at_all_is_stored_and_outlasts_a_dream(
    memory, clock, first, second
):
    pair = [one(memory, first)]
    clock.wait(1)
    pair.append(one(memory, second))
    memory.dream()
    assert [(n.content, n.status) for n in memory.get(pair)] == [
        (first, "active"),
        (second, "active"),
    ]


def test_a_remark_on_a_line_of_a_pack_is_stored(memory):
    one(memory, FIVE)
    line = memory.context("attachment limit").text.strip()
    assert memory.capture(line, [Atom(content=line)]).notes == ()
    assert one(memory, f"{line} That is true on staging only.")


@pytest.mark.parametrize(
    ("correction", "options", "supersedes"),
    [
        ("On staging, the export uses port 8443, not 8080.", {}, True),
        ("No, on staging, the export uses not port 8080 but port 8443", {}, True),
        ("On production, the export uses port 8443, not 8080.", {}, False),
        ("The export uses port 8443, not 8080.", {}, False),
        ("On staging, the import uses port 8443, not 8080.", {}, False),
        ("On staging, the export used port 8443, not 8080.", {}, False),
        ("On staging, the export uses port 8443, not 8080.", {"paths": ["b.py"]}, False),
        ("On staging, the export uses port 8443, not 8080.", {"scope": "repository"}, False),
    ],
)
def test_a_correction_ends_only_the_statement_under_the_same_conditions(
    memory, correction, options, supersedes
):
    earlier = one(memory, "On staging, the export uses port 8080.")
    one(memory, correction, kind="correction", **options)
    assert get(memory, earlier).current != supersedes


@pytest.mark.parametrize(
    ("later", "supersedes"),
    [
        ("We replace the Redis session cache in production with Memcached.", True),
        ("We replace the Redis session cache in staging with Memcached.", False),
        ("For staging, we replace the Redis session cache with Memcached.", False),
        ("We replace the Redis image cache with Memcached.", False),
    ],
)
def test_a_decision_replaces_only_the_one_about_the_same_thing(later, supersedes):
    old = "Use a Redis session cache in production."
    assert bool(find_replacing_sentence(later, old, old)) == supersedes


@pytest.mark.parametrize("state", [one, added])
@pytest.mark.parametrize("dream_between", [True, False])
def test_a_value_that_returns_is_current(memory, clock, state, dream_between):
    five = state(memory, FIVE)
    clock.wait(1)
    fifty = state(memory, FIFTY)
    if dream_between:
        memory.dream()
    then = clock()
    clock.wait(1)
    assert state(memory, FIVE) == five
    assert get(memory, five).current
    memory.dream()
    assert ids(memory.context("attachment limit")) == [five]
    assert get(memory, five, as_of=then).current != dream_between
    clock.wait(1)
    state(memory, FIFTY)
    memory.dream()
    assert ids(memory.context("attachment limit")) == [fifty]


@pytest.mark.parametrize("captured", [True, False])
def test_a_value_that_returns_without_its_reason_is_current(memory, clock, captured):
    for content in ("The limit is 5 because of the proxy.", "The limit is 50.", "The limit is 5."):
        if captured:
            memory.capture(content, [Atom(content=content)])
        else:
            added(memory, content)
        clock.wait(1)
    memory.dream()
    assert "50" not in memory.context("limit").text != ""


def test_another_spelling_states_the_stored_note_again(memory, clock):
    five = one(memory, FIVE, paths=["a.py"])
    clock.wait(12)
    again = memory.capture("x", [Atom(content="the attachment limit is 5 MB", paths=["b.py"])])
    assert (again.notes, [note.id for note in memory.notes()]) == ((), [five])
    assert all(ids(memory.context("", paths=[path])) == [five] for path in ("a.py", "b.py"))


@pytest.mark.parametrize("named", [True, False])
def test_a_corrected_fact_and_its_correction_take_turns(memory, named):
    fact, right = one(memory, "The port is 8080"), "The port is 8443, not 8080"
    fields = {"corrects": fact} if named else {"kind": "correction"}
    for _ in range(2):
        correction = one(memory, right, **fields)
        assert ids(memory.context("port")) == [correction]
        one(memory, "The port is 8080")
        assert ids(memory.context("port")) == [fact]


def test_an_agent_does_not_end_a_persons_correction(memory):
    fact = one(memory, "The port is 8080")
    (right,) = memory.capture("x", [Atom(content="It is 8443", corrects=fact)], by="person").notes
    one(memory, "The port is 8080")
    assert ids(memory.context(""))[0] == right.id


@pytest.mark.parametrize("way", ["captured", "reviewed"])
def test_a_blocker_that_returns_is_open_until_it_is_resolved_again(memory, way):
    for _ in range(3):
        blocker = one(memory, "The sandbox key has expired", kind="blocker")
        assert ids(memory.context("")) == [blocker]
        if way == "captured":
            one(memory, "Renewed it", resolves=blocker)
        else:
            memory.resolve(blocker)
        assert ids(memory.context("")) == []


def test_under_a_ref_only_the_same_words_reopen_a_blocker(memory):
    blocker = added(memory, "The disk is ful", "blocker", ref="OPS-1")
    memory.resolve(blocker)
    added(memory, "The disk is full", "blocker", ref="OPS-1")
    assert not get(memory, blocker).current
    added(memory, "The disk is full", "blocker", ref="OPS-1")
    assert get(memory, blocker).current


def test_what_is_current_again_is_so_in_another_clone(on_each_store, clock):
    ours, theirs, pages = on_each_store(), on_each_store("-theirs"), {}
    for content in (FIVE, FIFTY, FIVE):
        said = one(ours, content)
        ours.dream()
        for memory in (ours, theirs):
            pages |= memory.exchange(pages).pages
            memory.catch_up()
            assert ids(memory.context("attachment limit")) == [said]
        clock.wait(1)
    assert Doctor(ours).examine() == Doctor(theirs).examine() == []


def test_a_merged_note_and_an_archived_one_come_back(memory, clock):
    old = added(memory, "The kiln is emptied every night.")
    idle = one(memory, "The replica is behind the VPN.")
    clock.wait(60)
    new = added(memory, "Kiln is emptied every night")
    memory.dream()
    assert [note.stage for note in memory.get([old, idle])] == ["merged", "archived"]
    added(memory, "The kiln is emptied every night.")
    one(memory, "The replica is behind the VPN.")
    assert old in ids(memory.search("kiln")) and ids(memory.search("replica")) == [idle]
    assert ("consolidated_from", "accepted") not in between(memory, old, new)


def test_a_write_that_is_delivered_again_revives_nothing(open_file, clock):
    memory, said = open_file(viewer="ines"), clock()
    dated = added(memory, "The disk is full", "blocker", at=said)
    overheard(memory, "The VPN is down", said, kind="blocker")
    clock.wait(1)
    blockers = [note.id for note in memory.notes(kinds=["blocker"])]
    for blocker in blockers:
        memory.resolve(blocker)
    added(memory, "The disk is full", "blocker", at=said)
    overheard(memory, "The VPN is down", said, kind="blocker")
    assert ids(memory.context("")) == []
    clock.wait(1)
    overheard(memory, "The VPN is down", clock(), kind="blocker")
    assert ids(memory.context("")) == [id for id in blockers if id != dated]


def test_a_rule_holds_wherever_it_was_captured(open_file):
    shop, depot, yard = (open_file(viewer="ines", repo=repo) for repo in ("shop", "depot", "yard"))
    options = {"kind": "convention", "scope": "repository"}
    rule = one(shop, RULE, paths=["orders/total.py"], subjects=["Ana"], pinned=True, **options)
    one(shop, RULE, paths=["refunds"], subjects=["Bo"], **options)
    one(depot, RULE, **options)
    for path in ("orders/total.py", "refunds/total.py"):
        assert ids(shop.context("", paths=[path])) == [rule]
    assert [ids(memory.context("")) for memory in (shop, depot, yard)] == [[], [rule], []]
    assert [note.id for name in ("Ana", "Bo") for note in shop.notes(subject=name)] == [rule] * 2
    assert get(shop, rule).stage == "pinned"


def test_a_rule_for_everything_is_not_narrowed(open_file):
    shop, depot = open_file(repo="shop"), open_file(repo="depot")
    rule = one(shop, RULE, kind="convention")
    one(shop, RULE, kind="convention", scope="repository", paths=["a.py"])
    assert ids(depot.context("")) == ids(shop.context("", paths=["a.py"])) == [rule]


def test_a_rule_holds_for_two_files_of_one_capture_and_of_two_adds(memory):
    atoms = [Atom(content=RULE, kind="convention", paths=[path]) for path in ("a.py", "b.py")]
    rule = memory.capture("x", atoms).notes[0].id
    added(memory, RULE, "convention", attributes={"paths": ["c.py"]})
    assert get(memory, rule).strings("paths") == ["a.py", "b.py", "c.py"]


def test_a_rule_holds_in_each_of_its_threads(memory):
    for thread in ("tabs", "billing"):
        one(memory, RULE, kind="convention", scope="task", thread=thread)
    assert [len(memory.context("", thread=t).notes) for t in ("tabs", "billing", "x")] == [1, 1, 0]


def test_names_paths_and_tags_are_one_in_either_unicode_form(memory):
    forms = "Ren\u00e9e", "Rene\u0301e"
    assert len({memory.name_subject(f"{name} Dupont").id for name in forms}) == 1
    text = f"Ask {forms[1]} Dupont first"
    rule = one(memory, text, kind="convention", paths=[f"{forms[1]}/a.py"], tags=[forms[1]])
    for name in forms:
        assert [note.id for note in memory.notes(subject=f"{name} Dupont", tags=[name])] == [rule]
        assert ids(memory.context("", paths=[f"{name}/a.py"])) == [rule]
        assert ids(memory.search(name, path=name)) == [rule]


def test_a_rule_of_two_repositories_is_found_under_each(open_file):
    rule = Atom(content="Weights are in grams.", kind="convention")
    for repo in ("shop", "depot"):
        open_file(repo=repo).capture(rule.content, [rule], scope="repository")
    assert all(open_file().search("grams", repo=repo).notes for repo in ("shop", "depot"))
