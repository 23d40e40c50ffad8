"""The stores, given the same random operations, give the same answers."""

import uuid

import numpy as np
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from fourfold.model.scope import Scope
from fourfold.model.vocabulary import AUTHORITY
from fourfold.stores.records import Change, Filter, Job, Lease, StaleError
from tests.library.stores.records import day, finding, link, note, passage, towards, version

#: An id fixes its note's domain, kind and owner, as it does in the library.
NOTES = {
    "a1": {"kind": "commit"},
    "a2": {"kind": "commit", "owner": "ann"},
    "b1": {"kind": "module"},
    "b2": {"kind": "commit"},
    "c1": {"domain": "architecture", "kind": "decision"},
    "c2": {"domain": "architecture", "kind": "fact", "owner": "bob"},
}
TERMS = ["redis", "auth", "a-b", "OR", "é"]
KEYS = ["k", "k/1", "k\x00", "K"]
TYPES = ["implements", "supersedes", "relates_to"]
STAGES = ["index", "link"]


def few(elements, most=3):
    return st.lists(elements, max_size=most)


one_of = st.sampled_from
ids, days, origins = one_of(list(NOTES)), st.integers(0, 3), one_of(list(AUTHORITY))
moments = st.none() | days.map(day)
domains = one_of(["code", "architecture"])
jobs = few(st.builds(Job, ids, one_of(STAGES)))
# A lease is over at once or outlasts the test, so the stores' clocks cannot differ on it.
spans = one_of([0, 3600])
leases = st.builds(Lease, one_of(["x", "y"]), spans)
states = st.dictionaries(one_of(KEYS), one_of([None, "", "v"]), max_size=2)
links = st.builds(
    link,
    ids,
    ids,
    one_of(TYPES),
    since=days,
    origin=origins,
    confidence=one_of([0.0, 0.5, 1.0]),
    state=one_of(["accepted", "proposed", "rejected"]),
)
filters = st.builds(Filter, domains) | st.builds(
    Filter,
    domains,
    few(one_of(["commit", "module", "decision"])).map(tuple),
    moments,
    moments,
    st.none() | st.frozensets(ids),
)


@st.composite
def writes(draw, id=None):
    id = id or draw(ids)
    parts = st.builds(
        passage,
        st.just(id),
        one_of("pq"),
        few(one_of(TERMS)).map(" ".join),
        position=st.integers(-1, 1),
        since=days,
        until=st.none() | days,
    )
    latest = version(draw(st.integers(1, 2)), day(draw(days)))
    keys = draw(few(one_of(KEYS)))
    return note(
        id, **NOTES[id], since=draw(days), latest=latest, keys=keys, passages=draw(few(parts))
    )


@st.composite
def vectors(draw):
    """No two notes lie at one angle, so that no order rests on a tie."""
    places = draw(few(st.tuples(ids, one_of("pq"), st.integers(0, 3)), 8))
    return {
        (id, part): towards(20 + 30 * turn + 4 * list(NOTES).index(id)).tobytes()
        for id, part, turn in places
    }


class Agreement(RuleBasedStateMachine):
    def __init__(self, stores):
        super().__init__()
        self.stores, self.project = stores, uuid.uuid4().hex

    def agree(self, operation):
        first, second = map(operation, self.stores)
        assert first == second

    def commit(self, **parts):
        def stale(store):
            try:
                store.commit(self.project, Change(**parts))
            except StaleError:
                return True
            return False

        self.agree(stale)

    @initialize(notes=st.tuples(*map(writes, NOTES)), vectors=vectors(), links=few(links, 12))
    def begin(self, **parts):
        self.commit(**parts)

    @rule(
        notes=few(writes()),
        touched=st.sets(ids, max_size=2),
        vectors=vectors(),
        stamps=st.dictionaries(ids, st.integers(1, 2), max_size=1),
        word_counts=st.dictionaries(st.tuples(domains, one_of(TERMS)), st.integers(-1, 2)),
    )
    def write(self, **parts):
        self.commit(**parts)

    @rule(
        links=few(links, 6),
        dropped_links=few(links, 6),
        findings=few(st.builds(finding, one_of("fg"), ids, few(ids), origin=origins)),
    )
    def judge(self, **parts):
        self.commit(**parts)

    @rule(state=states, expected_state=st.just({}) | states, clear_vectors=st.booleans())
    def remember(self, **parts):
        self.commit(**parts)

    @rule(lease=leases, held=st.just([]) | jobs, finished=jobs, queued=jobs, claimed=jobs)
    def schedule(self, **parts):
        self.commit(**parts)

    @rule(stage=one_of(STAGES), lease=leases, limit=st.integers(1, 4), notes=st.none() | few(ids))
    def take(self, **arguments):
        self.agree(lambda store: store.take(self.project, **arguments))

    @rule(holder=one_of("xy"), jobs=jobs, error=one_of([None, "one", "two"]), delay=spans)
    def release(self, **arguments):
        self.agree(lambda store: store.release(self.project, **arguments))

    @rule(
        viewer=one_of([None, "ann", "bob"]),
        as_of=moments,
        where=filters,
        some=few(ids),
        types=st.sets(one_of(TYPES), min_size=1),
        queries=few(few(one_of(TERMS))),
        limit=st.integers(1, 3),
    )
    def read(self, viewer, as_of, where, some, types, queries, limit):
        project, scope = self.project, Scope(self.project, viewer, as_of)
        rows = np.stack([towards(0), towards(170)])
        self.agree(lambda store: store.nearest(scope, where, rows, limit))
        # Each store weighs words in its own way, so only the sets must be the same.
        self.agree(lambda store: [*map(sorted, store.matching(scope, where, queries, len(NOTES)))])
        self.agree(lambda store: store.newest(scope, where, limit))
        self.agree(lambda store: store.lookup(scope, KEYS, limit))
        self.agree(lambda store: store.passages(project, some, scope))
        self.agree(lambda store: store.walk(scope, some, types, limit))
        self.agree(lambda store: (store.links(project, some), store.findings(project, some)))
        self.agree(lambda store: (store.count_notes(scope), store.count_links(scope)))

    def teardown(self):
        project = self.project
        self.agree(lambda store: store.entries(project, NOTES))
        self.agree(lambda store: store.versions(project, [(i, n) for i in NOTES for n in (1, 2)]))
        self.agree(lambda store: store.passages(project, NOTES, None))
        self.agree(lambda store: (list(store.all_links(project)), store.findings(project, None)))
        self.agree(lambda store: store.doubtful_links(project))
        self.agree(lambda store: (store.state(project, "k"), store.word_counts(project, TERMS)))
        self.agree(lambda store: (store.ids(project), store.backlog(project)))


def test_both_stores_answer_alike(sqlite_store, neo4j_store):
    run_state_machine_as_test(
        seed(3)(lambda: Agreement([sqlite_store, neo4j_store])),
        settings=settings(
            max_examples=10,
            stateful_step_count=30,
            # Shrinking against a server takes many minutes.
            phases=[Phase.generate],
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
