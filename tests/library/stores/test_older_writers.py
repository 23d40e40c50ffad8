import sqlite3
from contextlib import closing

from fourfold.stores.records import STORE_PROJECT, UPGRADE_PENDING
from tests.library.notes import add, fact

SECRET = "Zq7x9Kp2Lm4w"


def test_what_a_running_older_release_writes_is_masked_at_the_next_open(open_file, tmp_path):
    running = open_file()
    id = add(running, fact("Log in: mysql -u desk GATEWAY", "NOTE-1"))
    assert not running._store.state(STORE_PROJECT, UPGRADE_PENDING)
    with closing(sqlite3.connect(tmp_path / "library.db")) as db, db:
        unmasked = f"replace(body, 'GATEWAY', '-p{SECRET}')"
        db.execute(f"UPDATE entries SET body = {unmasked}")
        db.execute(
            "REPLACE INTO versions"
            f" SELECT note, version, json_remove({unmasked}, '$.original') FROM versions"
        )
    assert running._store.state(STORE_PROJECT, UPGRADE_PENDING)
    assert SECRET in running._store.entries("library", [id])[id].entry.latest.content
    reopened = open_file()
    assert not reopened._store.state(STORE_PROJECT, UPGRADE_PENDING)
    assert SECRET not in str(list(reopened.export()))
