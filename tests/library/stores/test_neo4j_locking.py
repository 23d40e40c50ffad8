"""Writers of one project wait for each other, and none is turned away."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fourfold.stores.neo4j import writes
from fourfold.stores.neo4j.locking import lock
from fourfold.stores.records import Change
from tests.library.stores.records import note

BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"


def take_lock(run, project):
    lock(run, project)


def commit(run, project):
    writes._apply(run, project, Change(notes=[note("a")]))


@pytest.mark.parametrize("holder", [take_lock, commit])
@pytest.mark.parametrize("waiter", [take_lock, commit])
def test_the_holder_of_the_lock_and_one_who_waits_do_not_deadlock(
    neo4j_store, project, holder, waiter
):
    database = neo4j_store._database
    neo4j_store.commit(project, Change())

    def without_retries(work):
        with database._session() as session, session.begin_transaction() as tx:
            work(lambda query, /, **given: list(tx.run(f"CYPHER 5 {query}", given)))

    def hold(run):
        lock(run, project)
        waiting.append(pool.submit(without_retries, lambda own: waiter(own, project)))
        while not database.read(BLOCKED):
            assert not waiting[0].done()
            time.sleep(0.01)
        holder(run, project)

    waiting = []
    with ThreadPoolExecutor(1) as pool:
        without_retries(hold)
        waiting[0].result()
    turns = "MATCH (p:Project {name: $name}) RETURN p.turns"
    assert database.read(turns, name=project)[0][0] == 4
