"""What `fourfold.stores.interface` promises. Every test runs unchanged on every store."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from typing import get_args

import numpy as np
import pytest

from fourfold.model.records import Revision
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import AUTHORITY, DOMAIN_NAMES, LinkType
from fourfold.stores.records import Backlog, Change, Filter, Job, Lease, StaleError
from tests.library.stores.records import (
    day,
    finding,
    link,
    note,
    passage,
    searchable,
    towards,
    version,
)

CODE = Filter("code")
TYPES = get_args(LinkType)
ANN, BOB = Lease("ann", 600), Lease("bob", 600)
AHEAD = towards(0)[None]
ODD_TEXTS = [
    "nul\x00inside",
    "' OR 1=1 --",
    '"}) MATCH (n) DETACH DELETE n // `$x` \\u0060',
    "%_*?[a-z]\\",
    "日本語 é \U0001f600 \uffff\u2028",
    "\U0001f600" * 5000,
]
odd_text = pytest.mark.parametrize("text", ODD_TEXTS, ids=lambda text: ascii(text[:10]))


@pytest.fixture
def commit(store, project):
    return lambda **parts: store.commit(project, Change(**parts))


@pytest.fixture
def scope(project):
    return Scope(project)


class TestNotes:
    def test_an_entry_comes_back_whole_and_unknown_ids_are_left_out(self, store, project, commit):
        revision = Revision(
            id="r", note="a", evidence=("b",), trigger="t", judge="local", at=day(1), tags=("x",)
        )
        latest = version().but(attributes={"deep": {"list": [1, 2.5, None, 2**70]}})
        entry = note("a", owner="ann", latest=latest).entry.but(revisions=(revision,))
        commit(notes=[replace(note("a"), entry=entry)])
        assert {id: s.entry for id, s in store.entries(project, ["a", "a", "z"]).items()} == {
            "a": entry
        }

    def test_a_stamp_grows_by_one_for_each_commit_that_writes_or_touches(
        self, store, project, commit
    ):
        commit(notes=[note("a"), note("b")], touched={"absent"})
        commit(notes=[note("a"), note("a")], touched={"a"})
        commit(touched={"a"}, links=[link("a", "b")])
        found = store.entries(project, ["a", "b", "absent"])
        assert {id: stamped.stamp for id, stamped in found.items()} == {"a": 3, "b": 1}

    def test_versions_are_kept_by_number(self, store, project, commit):
        first, second = version(1, content="one"), version(2, content="two")
        commit(notes=[note("a", latest=first)])
        commit(notes=[note("a", latest=second)])
        wanted = [("a", 1), ("a", 2), ("a", 3), ("z", 1)]
        assert store.versions(project, wanted) == {("a", 1): first, ("a", 2): second}

    def test_ids_are_in_order_whoever_owns_them(self, store, project, commit):
        commit(notes=[note("b2"), note("c"), note("b1", owner="ann"), note("a")])
        assert store.ids(project) == ["a", "b1", "b2", "c"]
        assert store.ids(project, "b") == ["b1", "b2"]
        assert store.ids(project, "b", limit=1) == ["b1"]
        assert store.ids(project, "%") == store.ids(project, limit=0) == []

    def test_newest_goes_by_the_latest_version_and_then_by_id(self, store, scope, commit):
        commit(notes=[note("c", at=2), note("b", at=2), note("a", at=1), note("d", at=5)])
        commit(notes=[note("d", at=0), note("e", domain="architecture", at=9)])
        assert store.newest(scope, CODE, 9) == ["b", "c", "a", "d"]
        assert store.newest(scope, CODE, 1) == ["b"]

    def test_census_counts_what_is_in_scope(self, store, project, commit):
        commit(notes=[note("a"), note("b", owner="ann"), note("c", kind="module", since=5)])
        assert store.count_notes(Scope(project)) == {("code", "commit"): 1, ("code", "module"): 1}
        assert store.count_notes(Scope(project, "ann", day(4))) == {("code", "commit"): 2}

    def test_times_keep_their_microseconds_across_the_calendar(self, store, project, commit):
        first, last = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
        times = [first, datetime(1969, 12, 31, 23, 59, 59, 1, UTC), day(0), last]
        parts = [replace(passage("0", str(i)), since=at, until=at) for i, at in enumerate(times)]
        commit(notes=[note(str(i), latest=version(at=at)) for i, at in enumerate(times)])
        commit(notes=[note("0", latest=version(at=first), passages=parts)])
        assert store.passages(project, ["0"], None) == parts
        assert store.newest(Scope(project), CODE, 9) == ["3", "2", "1", "0"]

    def test_a_bound_in_another_zone_is_the_same_instant(self, store, project, commit):
        commit(notes=[note("a", at=3, since=3)])
        for hours in (-7, 7):
            when = day(3).astimezone(timezone(timedelta(hours=hours)))
            where = Filter("code", after=when, before=when)
            assert store.newest(Scope(project, as_of=when), where, 9) == ["a"]

    @pytest.mark.slow
    def test_thousands_of_ids_go_in_one_call(self, store, project, commit):
        ids = [f"{number:04}" for number in range(2500)]
        links = [link(id, "0000") for id in ids[1:]]
        commit(notes=[note(id, passages=[passage(id)]) for id in ids], links=links)
        assert len(store.entries(project, ids)) == len(store.passages(project, ids, None)) == 2500
        assert list(store.all_links(project)) == store.links(project, ids) == links


class TestKeys:
    def test_lookup_goes_by_time_and_then_by_first_arrival(self, store, scope, commit):
        commit(notes=[note("b", keys=["k"]), note("c", keys=["k"]), note("a", keys=["k"])])
        commit(notes=[note("d", keys=["k"]), note("b", keys=["k"]), note("e", keys=["k"], at=-1)])
        assert store.lookup(scope, ["k", "none"], 9) == {"k": ["d", "a", "c", "b", "e"]}
        commit(notes=[note("e", keys=["k"], at=1)])
        assert store.lookup(scope, ["k"], 2) == {"k": ["e", "d"]}

    def test_a_write_replaces_the_keys(self, store, scope, commit):
        commit(notes=[note("a", keys=["old", "kept"])])
        commit(notes=[note("a", keys=["kept", "new"])])
        assert store.lookup(scope, ["old", "kept", "new"], 9) == {"kept": ["a"], "new": ["a"]}

    def test_notes_out_of_scope_do_not_use_up_the_limit(self, store, project, commit):
        hidden = [note("p", keys=["k"], at=3, owner="ann"), note("l", keys=["k"], at=2, since=9)]
        commit(notes=[note("a", keys=["k"]), *hidden])
        assert store.lookup(Scope(project, "bob", day(5)), ["k"], 1) == {"k": ["a"]}
        assert store.lookup(Scope(project, "ann"), ["k"], 9) == {"k": ["p", "l", "a"]}


class TestPassages:
    def test_they_are_ordered_by_note_position_and_id(self, store, project, commit):
        parts = [passage("a", "z", position=-1), passage("a", "x"), passage("a", "y")]
        commit(notes=[note("b", passages=[passage("b")]), note("a", passages=parts[::-1])])
        assert store.passages(project, ["b", "a", "z"], None) == [*parts, passage("b")]

    @pytest.mark.parametrize("as_of", [None, day(0), day(1), day(2), day(3)])
    def test_a_scope_keeps_those_that_it_covers(self, store, project, commit, as_of):
        parts = [passage("a", "1", since=1, until=2), passage("a", "2", since=2)]
        commit(notes=[note("a", passages=parts)])
        scope = Scope(project, as_of=as_of)
        covered = [part for part in parts if scope.covers(part.since, part.until)]
        assert store.passages(project, ["a"], scope) == covered

    def test_a_replaced_one_keeps_its_vector_and_others_stay(self, store, project, commit):
        vector = towards(33).tobytes()
        commit(notes=[note("a", passages=[passage("a", "1"), passage("a", "2")])])
        commit(vectors={("a", "1"): vector, ("a", "absent"): vector, ("z", "1"): vector})
        changed = passage("a", "1", "other", until=4)
        commit(notes=[note("a", passages=[replace(changed, vector=towards(0).tobytes())])])
        expected = [replace(changed, vector=vector), passage("a", "2")]
        assert store.passages(project, ["a"], None) == expected

    def test_clearing_vectors_queues_every_note(self, store, project, scope, commit):
        store.commit(project, searchable(("b", "x", 0, {}), ("a", "x", 0, {})))
        store.commit(project + "2", searchable(("c", "x", 0, {})))
        commit(clear_vectors=True)
        assert [part.vector for part in store.passages(project, ["a", "b"], None)] == [None, None]
        assert store.nearest(scope, CODE, AHEAD, 5) == [[]]
        assert store.take(project, "index", ANN, 9) == ["b", "a"]
        assert store.nearest(Scope(project + "2"), CODE, AHEAD, 5) == [["c"]]


#: More passages than any store scans.
CROWD = 300


@pytest.fixture(params=["small", "large"])
def crowd(request, store, project):
    """Notes that are far from every query, so that a store must answer from its indexes."""
    size = CROWD if request.param == "large" else 0
    notes = [(f"far{i}", f"far f{i}", 120 + i / 10, {"kind": "far"}) for i in range(size)]
    store.commit(project, searchable(*notes))


class Searching:
    @pytest.fixture
    def project(self, indexed_project):
        return indexed_project


@pytest.mark.usefixtures("crowd")
class TestSearch(Searching):
    def test_nearest_ranks_each_row_by_the_closest_passage(self, store, project, scope, commit):
        store.commit(project, searchable(("a", "x", 10, {}), ("b", "x", 40, {})))
        long = [passage("c", str(i)) for i in range(100)]
        vectors = {("c", str(i)): towards(i / 20).tobytes() for i in range(99)}
        commit(notes=[note("c", passages=long)], vectors=vectors)
        rows = np.stack([towards(0), towards(45)])
        assert store.nearest(scope, CODE, rows, 2) == [["c", "a"], ["b", "a"]]
        assert store.nearest(scope, CODE, rows[:0], 2) == []

    def test_what_was_just_written_is_found(self, store, project, scope):
        for number in range(3):
            id = f"n{number}"
            store.commit(project, searchable((id, id, 30 - 10 * number, {})))
            assert store.nearest(scope, CODE, AHEAD, 1) == [[id]]
            assert store.matching(scope, CODE, [[id]], 1) == [[id]]

    def test_rarer_terms_and_more_of_them_come_first(self, store, project, scope):
        texts = {"both": "rare usual", "rare": "rare pad", "u1": "usual pad"}
        texts |= {f"u{i}": "usual pad pad" for i in (2, 3)}
        texts |= {f"none{i}": "pad pad" for i in range(8)}
        store.commit(project, searchable(*((id, terms, 0, {}) for id, terms in texts.items())))
        queries = [["usual", "rare", "usual"], [], ["absent"], [""], ["rare", "rare"]]
        found = store.matching(scope, CODE, queries, 3)
        assert found[:4] == [["both", "rare", "u1"], [], [], []]
        assert sorted(found[4]) == ["both", "rare"]
        assert store.matching(scope, CODE, [], 3) == []

    def test_a_term_is_text(self, store, project, scope):
        terms = ["or", "AND", "NOT", "a-b", "a", "b", "a*", '"', "(", "x:y", "\\", "/", "~2", "é"]
        terms += ["e", "日本", "日", "a\x00b", "a\u2003b", "\U0001f600", "z" * 300, "z" * 301]
        store.commit(project, searchable(*((f"n{i}", t, 0, {}) for i, t in enumerate(terms))))
        found = store.matching(scope, CODE, [[term] for term in terms], 5)
        assert found == [[f"n{i}"] for i in range(len(terms))]

    def test_a_query_may_have_very_many_terms(self, store, project, scope):
        store.commit(project, searchable(("a", "t999", 0, {})))
        for size in (1024, 1500):
            assert store.matching(scope, CODE, [[f"t{i}" for i in range(size)]], 5) == [["a"]]

    def test_only_covered_passages_count(self, store, project, commit):
        parts = [passage("a", "1", "old", until=5), passage("a", "2", "new", since=5)]
        vectors = {("a", "1"): towards(0).tobytes(), ("a", "2"): towards(60).tobytes()}
        commit(notes=[note("a", passages=parts)], vectors=vectors)
        store.commit(project, searchable(("b", "x", 30, {})))
        now, then = Scope(project), Scope(project, as_of=day(4))
        assert store.nearest(now, CODE, AHEAD, 2) == [["b", "a"]]
        assert store.nearest(then, CODE, AHEAD, 2) == [["a", "b"]]
        assert store.matching(now, CODE, [["old"], ["new"]], 2) == [[], ["a"]]
        assert store.matching(then, CODE, [["old"], ["new"]], 2) == [["a"], []]

    def test_replaced_terms_are_forgotten(self, store, project, scope):
        for terms in ("old", "new"):
            store.commit(project, searchable(("a", terms, 0, {})))
            assert store.matching(scope, CODE, [[terms]], 2) == [["a"]]
        assert store.matching(scope, CODE, [["old"]], 2) == [[]]

    def test_vectors_may_change_length_once_cleared(self, store, project, scope, commit):
        store.commit(project, searchable(("a", "x", 0, {}), ("b", "x", 20, {})))
        assert store.nearest(scope, CODE, AHEAD, 1) == [["a"]]
        commit(clear_vectors=True, vectors={("b", "p"): towards(20, 256).tobytes()})
        assert store.nearest(scope, CODE, towards(0, 256)[None], 5) == [["b"]]
        assert store.nearest(scope, CODE, AHEAD, 5) == [[]]


class TestNothingIsStarved(Searching):
    @pytest.mark.parametrize(
        ("fields", "where", "as_of"),
        [
            ({"domain": "architecture"}, CODE, None),
            ({"owner": "ann"}, CODE, None),
            ({"since": 9}, CODE, day(8)),
            ({"kind": "module"}, Filter("code", kinds=("commit", "review")), None),
            ({"at": -1}, Filter("code", after=day(0)), None),
            ({"at": 1}, Filter("code", before=day(0)), None),
            ({}, Filter("code", ids=frozenset({"a", "b", "absent"})), None),
        ],
        ids=["domain", "viewer", "as_of", "kinds", "after", "before", "ids"],
    )
    def test_by_better_notes_that_do_not_pass(self, store, project, fields, where, as_of):
        better = [(f"n{i}", "word word", i / 100, fields) for i in range(CROWD)]
        store.commit(project, searchable(*better))
        store.commit(project + "2", searchable(("a", "word", 0, {}), ("c", "word", 0, {})))
        for each in (Scope(project, "ann"), Scope(project + "2")):
            store.nearest(each, CODE, AHEAD, 1)
        store.commit(project, searchable(("a", "word pad", 50, {}), ("b", "word pad pad", 60, {})))
        scope = Scope(project, "bob", as_of)
        assert store.nearest(scope, where, AHEAD, 3) == [["a", "b"]]
        assert store.matching(scope, where, [["word"]], 3) == [["a", "b"]]
        assert store.newest(scope, where, 3) == ["a", "b"]

    @pytest.mark.slow
    def test_when_what_passes_is_itself_too_much_to_scan(self, store, project, scope):
        modules = [(f"m{i}", "word", i / 100, {"kind": "module"}) for i in range(CROWD)]
        commits = [(f"c{i}", "word" + " pad" * min(i + 1, 9), 9 + i / 8, {}) for i in range(1100)]
        store.commit(project, searchable(*modules, *commits))
        where = Filter("code", kinds=("commit",))
        assert store.nearest(scope, where, AHEAD, 3) == [["c0", "c1", "c2"]]
        assert store.matching(scope, where, [["word"]], 3) == [["c0", "c1", "c2"]]

    def test_no_ids_is_no_notes(self, store, project, scope):
        store.commit(project, searchable(("a", "word", 0, {})))
        nothing = Filter("code", ids=frozenset())
        assert store.nearest(scope, nothing, AHEAD, 3) == [[]]
        assert store.matching(scope, nothing, [["word"]], 3) == [[]]
        assert store.newest(scope, nothing, 3) == []

    def test_a_large_scope_gives_what_an_exact_search_gives(self, store, project, scope, commit):
        random = np.random.default_rng(3)
        # Like embeddings, these lie near a space of far fewer dimensions than they have.
        vectors = (random.normal(size=(1100, 16)) @ random.normal(size=(16, 384))).astype("<f4")
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        stored, asked = vectors[:1000], vectors[1000:]
        commit(
            notes=[note(str(i), passages=[passage(str(i))]) for i in range(len(stored))],
            vectors={(str(i), "p"): vector.tobytes() for i, vector in enumerate(stored)},
        )
        exact = np.argsort(-asked @ stored.T)[:, :10].astype(str)
        singly = [store.nearest(scope, CODE, row[None], 10)[0] for row in asked[:50]]
        for found in (singly, store.nearest(scope, CODE, asked, 10)):
            shared = [len({*a} & {*b}) for a, b in zip(exact[: len(found)], found, strict=True)]
            assert np.mean(shared) >= 9.8

    def test_hundreds_of_queries_for_common_words_go_in_one_call(self, store, project, scope):
        common = [f"w{i}" for i in range(100)]
        notes = [(f"n{i}", " ".join([f"own{i}", *common]), 0, {}) for i in range(250)]
        store.commit(project, searchable(*notes))
        queries = [[f"own{i % 250}", *common[i % 90 :][:10]] for i in range(512)]
        found = store.matching(scope, CODE, queries, 2)
        assert [(ids[0], len(ids)) for ids in found] == [(f"n{i % 250}", 2) for i in range(512)]


class TestLinks:
    @pytest.fixture(autouse=True)
    def _notes(self, commit):
        commit(notes=[*map(note, "abcde"), note("p", owner="ann"), note("late", since=9)])

    def test_links_of_every_type_and_state_come_back_by_key(self, store, project, commit):
        links = [link("b", "a", type, state="rejected") for type in TYPES]
        links += [link("a", "b"), link("a", "p", state="proposed", confidence=1 / 3)]
        commit(links=[*links, link("c", "d")])
        links.sort(key=lambda each: each.key)
        assert store.links(project, ["a", "b", "absent"]) == links
        assert list(store.all_links(project)) == [*links, link("c", "d")]

    def test_a_proposal_is_doubtful_unless_its_notes_are_joined(self, store, project, commit):
        proposed = [
            link(*pair, type, state="proposed")
            for pair, type in (("ab", "conflicts_with"), ("ad", "supports"), ("ae", "supports"))
        ]
        joined = [link("a", other, "supports", state="proposed") for other in "bc"]
        others = [link("a", "b"), link("c", "a"), link("a", "d", state="rejected")]
        commit(links=[*joined, *others, *proposed])
        assert store.doubtful_links(project) == proposed

    @pytest.mark.parametrize("together", [False, True])
    def test_only_equal_or_higher_authority_replaces(self, store, project, commit, together):
        for type, (old, new) in zip(TYPES * 3, product(AUTHORITY, repeat=2), strict=False):
            links = [link("a", "b", type, origin=old), link("a", "b", type, origin=new, since=1)]
            findings = [finding(old + new, "a", origin=old), finding(old + new, "b", origin=new)]
            for part in [slice(2)] if together else [slice(1), slice(1, 2)]:
                commit(links=links[part], findings=findings[part])
            winner = AUTHORITY[new] >= AUTHORITY[old]
            assert store.links(project, ["a"]) == [links[winner]]
            assert findings[winner] in store.findings(project, [findings[winner].note])
            assert old + new not in [f.id for f in store.findings(project, ["ba"[winner]])]
            commit(dropped_links=[link("a", "b", type, origin="person")])

    def test_links_are_dropped_on_authority_and_before_writing(self, store, project, commit):
        kept = [link("a", "b", origin="person"), link("c", "a"), link("a", "c", "supports")]
        commit(links=[*kept, link("a", "c"), link("a", "d", origin="llm")])
        dropped = [link("a", end, origin="llm") for end in "bcde"]
        commit(dropped_links=dropped, links=[link("a", "d")])
        assert set(store.all_links(project)) == {*kept, link("a", "d")}

    def test_a_walk_goes_one_hop_both_ways(self, store, scope, commit):
        chain = [link("a", "b"), link("c", "b", "supports"), link("c", "d"), link("d", "e")]
        commit(links=chain)
        assert store.walk(scope, ["a", "absent"], TYPES, 9) == chain[:1]
        assert store.walk(scope, ["a", "b"], TYPES, 9) == chain[:2]
        assert store.walk(scope, ["b", "d"], ["relates_to"], 9) == [chain[0], *chain[2:]]
        assert store.walk(scope, ["a"], [], 9) == store.walk(scope, [], TYPES, 9) == []

    def test_fanout_counts_for_each_type_and_direction(self, store, scope, commit):
        ranked = [link("a", "e", confidence=0.9), link("a", "d", since=1), link("a", "b")]
        ranked.append(link("a", "c"))
        apart = [link("b", "a", confidence=0.1), link("a", "b", "supports", confidence=0.1)]
        commit(links=ranked + apart)
        for fanout in range(1, 5):
            assert set(store.walk(scope, ["a"], TYPES, fanout)) == {*ranked[:fanout], *apart}

    def test_a_link_that_does_not_count_uses_no_fanout(self, store, project, commit):
        weak, private = link("a", "e", confidence=0.1, state="proposed"), link("a", "p")
        others = [link("a", "b", state="rejected"), link("a", "c", since=6), link("p", "d")]
        commit(links=[weak, private, *others])
        assert store.walk(Scope(project, "bob", day(5)), ["a"], TYPES, 1) == [weak]
        assert store.walk(Scope(project, "ann", day(5)), ["a"], TYPES, 1) == [private]

    def test_the_census_needs_both_ends_in_scope(self, store, project, commit):
        commit(links=[link("a", "b", state="rejected"), link("p", "a"), link("a", "late", since=9)])
        assert store.count_links(Scope(project, "ann")) == {"rejected": 1, "accepted": 2}
        assert store.count_links(Scope(project, "bob", day(5))) == {"rejected": 1}

    def test_findings_are_found_from_either_side_in_any_state(self, store, project, commit):
        first = finding("1", "a", "bc", state="dismissed", until=day(3))
        second = finding("2", "b", "a")
        commit(findings=[second, first, finding("3", "d")])
        assert store.findings(project, ["a", "b"]) == [first, second]
        assert store.findings(project, ["c", "absent"]) == [first]
        assert store.findings(project, []) == []
        assert store.findings(project, None) == [first, second, finding("3", "d")]

    def test_open_findings_are_found_by_their_type(self, store, project, commit):
        stale = finding("1", "a").but(type="stale_code")
        quoting = finding("2", "b").but(type="conflict", sentence='"type":"stale_code"')
        commit(findings=[stale, quoting, stale.but(id="3", state="dismissed")])
        assert store.open_findings(project, "stale_code") == [stale]


class TestStateAndCounts:
    def test_state_is_set_replaced_removed_and_read_by_prefix(self, store, project, commit):
        commit(state={"a/1": "x", "a/2": "y", "a": "", "b": "z", "absent": None})
        commit(state={"a/1": "new", "a/2": None})
        assert store.state(project, "a/") == {"a/1": "new"}
        assert store.state(project, "") == {"a": "", "a/1": "new", "b": "z"}

    def test_word_counts_are_summed_and_given_while_above_zero(self, store, project, commit):
        commit(word_counts={(domain, ""): 2 for domain in DOMAIN_NAMES} | {("code", "x"): -1})
        commit(word_counts={("code", ""): -2, ("code", "x"): 3, ("code", "y"): -1})
        expected = {(domain, ""): 2 for domain in DOMAIN_NAMES if domain != "code"}
        assert store.word_counts(project, ["", "x", "y", "z"]) == expected | {("code", "x"): 2}


class TestJobs:
    @pytest.fixture(autouse=True)
    def _jobs(self, commit):
        commit(notes=[*map(note, "abc")], queued=[Job(id, "link") for id in "bca"])

    def test_the_oldest_free_jobs_are_taken(self, store, project):
        assert store.take(project, "embed", ANN, 9) == []
        assert store.take(project, "link", ANN, 2) == ["b", "c"]
        assert store.take(project, "link", BOB, 9) == ["a"]
        assert store.take(project, "link", ANN, 9) == ["b", "c"]

    def test_named_notes_are_taken_oldest_first(self, store, project):
        assert store.take(project, "link", ANN, 9, []) == []
        assert store.take(project, "link", ANN, 9, ["a", "c", "absent"]) == ["c", "a"]
        assert store.take(project, "link", BOB, 9, ["a", "b"]) == ["b"]

    def test_an_expired_lease_is_held_until_somebody_takes_the_job(self, store, project, commit):
        store.take(project, "link", Lease("ann", 0), 9)
        commit(lease=ANN, held=[Job("a", "link")])
        assert store.take(project, "link", BOB, 9) == ["b", "c"]
        with pytest.raises(StaleError):
            commit(lease=ANN, held=[Job("a", "link"), Job("b", "link")])

    @pytest.mark.slow
    def test_leases_and_delays_run_out_on_the_clock(self, store, project):
        store.take(project, "link", ANN, 9)
        started = time.monotonic()
        store.take(project, "link", Lease("ann", 0.5), 9, ["a"])
        store.release(project, "ann", [Job("b", "link")], delay=0.5)
        while len(taken := store.take(project, "link", BOB, 9)) < 2:
            assert not taken or time.monotonic() - started > 0.49
            assert time.monotonic() - started < 30
            time.sleep(0.05)
        assert taken == ["b", "a"]
        assert time.monotonic() - started > 0.49

    def test_only_the_holder_releases_and_a_delay_binds_everybody(self, store, project):
        store.take(project, "link", ANN, 9)
        store.release(project, "bob", [Job("a", "link")], "not his")
        store.release(project, "ann", [Job("b", "link")], delay=600)
        store.release(project, "ann", [Job("c", "link"), Job("absent", "link")])
        assert store.take(project, "link", BOB, 9) == ["c"]
        assert store.take(project, "link", ANN, 9) == ["a"]
        assert store.backlog(project) == [Backlog("link", 3, 0, None)]

    def test_a_job_counts_as_failed_until_finished_or_queued_anew(self, store, project, commit):
        for id in "acb":
            store.take(project, "link", ANN, 9)
            store.release(project, "ann", [Job(id, "link")], f"{id} broke")
        store.take(project, "link", ANN, 9)
        store.release(project, "ann", [Job("a", "link")])
        assert store.backlog(project) == [Backlog("link", 3, 3, "b broke")]
        commit(finished=[Job("b", "link")], queued=[Job("c", "link"), Job("a", "embed")])
        expected = [Backlog("embed", 1, 0, None), Backlog("link", 2, 1, "a broke")]
        assert store.backlog(project) == expected

    def test_queueing_anew_voids_the_lease_and_goes_last(self, store, project, commit):
        job = Job("b", "link")
        store.take(project, "link", ANN, 1)
        commit(finished=[job], queued=[job])
        with pytest.raises(StaleError):
            commit(lease=ANN, held=[job])
        assert store.take(project, "link", BOB, 9) == ["c", "a", "b"]

    def test_a_claimed_job_is_already_leased(self, store, project, commit):
        commit(lease=ANN, claimed=[Job("c", "link")])
        assert store.take(project, "link", BOB, 9) == ["b", "a"]
        commit(lease=ANN, held=[Job("c", "link")], finished=[Job("c", "link")])
        assert store.backlog(project) == [Backlog("link", 2, 0, None)]


def everything(store, project):
    """Every read, of what `a_bit_of_everything` writes."""
    scope = Scope(project)
    return [
        store.entries(project, "ab"),
        store.versions(project, [("a", 1)]),
        store.passages(project, "ab", None),
        store.ids(project),
        store.newest(scope, CODE, 9),
        store.lookup(scope, ["key"], 9),
        *store.nearest(scope, CODE, AHEAD, 9),
        *store.matching(scope, CODE, [["word"]], 9),
        store.word_counts(project, ["word"]),
        store.links(project, "ab"),
        store.walk(scope, "a", TYPES, 9),
        store.findings(project, "a"),
        store.findings(project, None),
        list(store.all_links(project)),
        store.state(project, ""),
        store.backlog(project),
        store.count_notes(scope),
        store.count_links(scope),
    ]


def a_bit_of_everything(**conditions):
    return replace(
        searchable(("a", "word", 0, {"keys": ["key"]}), ("b", "other", 9, {})),
        word_counts={("code", "word"): 1},
        links=[link("a", "b")],
        findings=[finding("f", "a", "b")],
        state={"key": "value"},
        queued=[Job("a", "link")],
        **conditions,
    )


class TestTransactions:
    @pytest.mark.parametrize(
        "condition",
        [
            {"stamps": {"a": 0}},
            {"stamps": {"a": 1, "absent": 1}},
            {"expected_state": {"key": None}},
            {"expected_state": {"key": "other"}},
            {"expected_state": {"absent": ""}},
            {"lease": ANN, "held": [Job("a", "link")]},
            {"lease": ANN, "held": [Job("absent", "link")]},
        ],
        ids=str,
    )
    def test_a_condition_that_fails_writes_nothing(self, store, project, condition):
        store.commit(project, a_bit_of_everything())
        before = everything(store, project)
        with pytest.raises(StaleError):
            store.commit(project, a_bit_of_everything(**condition, clear_vectors=True))
        assert everything(store, project) == before

    def test_conditions_are_checked_before_anything_is_written(self, store, project):
        store.commit(project, a_bit_of_everything(stamps={"a": 0}, expected_state={"key": None}))
        store.commit(project, a_bit_of_everything(stamps={"a": 1}, expected_state={"key": "value"}))
        assert store.entries(project, ["a"])["a"].stamp == 2

    def test_a_change_that_breaks_halfway_writes_nothing(self, store, project):
        with pytest.raises(AttributeError):
            store.commit(project, a_bit_of_everything(finished=[None]))
        assert not any(everything(store, project))

    @odd_text
    def test_nothing_crosses_between_projects(self, store, project, text):
        store.commit(project + text, a_bit_of_everything())
        before = everything(store, project + text)
        assert all(before)
        assert not any(everything(store, project))
        assert store.take(project, "link", ANN, 9) == []
        store.commit(project, a_bit_of_everything(stamps={"a": 0}, clear_vectors=True))
        store.commit(project, Change(dropped_links=[link("a", "b")], finished=[Job("a", "link")]))
        assert everything(store, project + text) == before

    @odd_text
    def test_text_is_data_everywhere(self, store, project, commit, text):
        kind = text[:2000]
        part = replace(passage("a"), text=text)
        write = note(
            "a", kind=kind, owner=text, latest=version(content=text), keys=[text], passages=[part]
        )
        commit(
            notes=[write, note("b", keys=[text + "!", text[:3]])],
            links=[link("a", "b", reason=text)],
            word_counts={("code", text): 1},
            state={text: text, text + "!": "longer", text[:-1]: "shorter"},
        )
        scope = Scope(project, text)
        assert store.entries(project, ["a"])["a"].entry == write.entry
        assert store.passages(project, ["a"], None) == [part]
        assert store.lookup(scope, [text], 9) == {text: ["a"]}
        assert store.newest(scope, Filter("code", kinds=(kind,)), 9) == ["a"]
        assert store.links(project, ["a"]) == [link("a", "b", reason=text)]
        assert store.word_counts(project, [text, text + "!"]) == {("code", text): 1}
        assert store.state(project, text) == {text: text, text + "!": "longer"}

    def test_threads_that_read_and_then_write_lose_no_update(self, store, project, commit):
        def count_to_ten(_):
            done = 0
            while done < 10:
                found = store.entries(project, ["a"]).get("a")
                count, stamp = (found.entry.latest.version, found.stamp) if found else (0, 0)
                with suppress(StaleError):
                    commit(stamps={"a": stamp}, notes=[note("a", latest=version(count + 1))])
                    done += 1

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(count_to_ten, range(4)))
        assert store.entries(project, ["a"])["a"].entry.latest.version == 40

    def test_threads_never_take_the_same_job(self, store, project, commit):
        ids = [str(number) for number in range(40)]
        commit(notes=[*map(note, ids)], queued=[Job(id, "link") for id in ids])
        with ThreadPoolExecutor(8) as pool:
            shares = pool.map(
                lambda i: store.take(project, "link", Lease(str(i), 600), 5), range(8)
            )
        assert sorted(id for share in shares for id in share) == sorted(ids)
