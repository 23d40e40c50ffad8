import time

import pytest

from fourfold.stores.records import Change, Job, Lease
from fourfold.stores.sqlite import SqliteStore
from fourfold.writing.heartbeat import heartbeat

pytestmark = pytest.mark.slow


def test_work_that_outlasts_its_lease_keeps_its_jobs_until_it_stops(tmp_path):
    store, jobs = SqliteStore(tmp_path / "store.db"), [Job("a", "link")]
    ours, theirs = Lease("ours", 1.5), Lease("theirs", 60)
    store.commit("p", Change(lease=ours, claimed=jobs))
    with heartbeat(store, "p", ours, jobs):
        time.sleep(2)
        assert store.take("p", "link", theirs, 1) == []
    time.sleep(2)
    assert store.take("p", "link", theirs, 1) == ["a"]
    store.close()
