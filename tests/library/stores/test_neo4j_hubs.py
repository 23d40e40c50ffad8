"""A walk through a note with very many links reads only its first few."""

import random
from datetime import timedelta

import pytest

from fourfold.model.scope import Scope
from fourfold.model.vocabulary import LINK_TYPES
from fourfold.stores.neo4j import hubs, schema
from fourfold.stores.records import Change
from tests.library.stores.records import day, link, note

SPOKES = 60


@pytest.fixture
def star(project, monkeypatch):
    """Many ties, and links of every sort that a walk passes over."""
    monkeypatch.setattr(hubs, "MOST_SORTED", 10)
    dice, ids = random.Random(1), [f"n{number}" for number in range(SPOKES)]
    change = Change(notes=[note("hub")])
    for id in ids:
        owner, domain = dice.choice([None, None, "ann"]), dice.choice(["code", "architecture"])
        change.notes.append(note(id, owner=owner, domain=domain))
        rare = [(id, "hub", "affects")] if id in ids[:3] else []
        for ends in [(id, "hub", "supports"), ("hub", id, "supports"), *rare]:
            state = dice.choice(["accepted", "proposed", "rejected"])
            one = link(*ends, state=state, confidence=dice.choice([0, 0.5, 1]))
            since = day(dice.choice([-30_000, 0, 5])) + timedelta(microseconds=dice.randrange(2))
            change.links.append(one.but(since=since))
    return change


def test_a_walk_through_a_hub_is_that_of_the_other_store(neo4j_store, sqlite_store, project, star):
    for store in (neo4j_store, sqlite_store):
        store.commit(project, star)
    scopes = Scope(project), Scope(project, "ann", day(1)), Scope(project, domains=("code",))
    for scope in scopes:
        for walk in [(["hub"], LINK_TYPES, 4), (["n1", "hub"], ["supports"], 9)]:
            assert neo4j_store.walk(scope, *walk) == sqlite_store.walk(scope, *walk)
    assert len(neo4j_store.walk(scopes[0], ["hub"], ["supports"], 4)) == 8


def test_the_work_does_not_grow_with_the_links(neo4j_store, project, star):
    neo4j_store.commit(project, star)
    neo4j_store.walk(Scope(project), ["hub"], LINK_TYPES, 1)
    database = neo4j_store._database
    parameters = {"viewer": "ann", "as_of": None, "domains": ["code", "architecture"], "fanout": 1}

    def rows_read(plan):
        return max([plan["rows"], *map(rows_read, plan.get("children", ()))])

    for outward in (True, False):
        query = f"PROFILE {hubs._best_links_query('SUPPORTS', outward, indexed=True)}"
        done = database._driver.execute_query(query, parameters, hub=hubs.uid(project, "hub"))
        assert 0 < rows_read(done.summary.profile) < SPOKES / 6


@pytest.mark.usefixtures("migrating")
def test_the_links_of_an_earlier_release_are_ranked_alike(neo4j_store, project, star):
    neo4j_store.commit(project, star)
    database, hub = neo4j_store._database, hubs.uid(project, "hub")
    links = "MATCH (:Note {uid: $hub})-[r]-(:Note)"

    def stored():
        return database.read(f"{links} RETURN properties(r) ORDER BY r.record", hub=hub)

    written = stored()
    database.define(f"{links} REMOVE r.source_uid, r.target_uid, r.doubt, r.age", hub=hub)
    database.define("MATCH (s:Fourfold) SET s.version = 3")
    schema.prepare(database)
    assert stored() == written
