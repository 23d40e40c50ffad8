"""Removing notes from the tables, and then their bytes from the file."""

import sqlite3

from fourfold.stores.records import Change
from fourfold.stores.sqlite.clauses import AMONG_IDS, json_list, micros, tokens

_NOTES = f"(SELECT pk FROM notes WHERE project = :project AND id IN {AMONG_IDS})"
_PASSAGES = (
    f"passages WHERE note IN {_NOTES} OR position < 0 AND until <= since"
    " AND shelf IN (SELECT pk FROM shelves WHERE project = :project)"
)
_FINDINGS = f"(SELECT finding FROM finding_notes WHERE project = :project AND note IN {AMONG_IDS})"

_STATEMENTS = (
    # Every process drops its in-memory index of these domains when it next looks.
    "UPDATE shelves SET cleared = cleared + 1"
    f" WHERE pk IN (SELECT shelf FROM notes WHERE pk IN {_NOTES})",
    f"DELETE FROM {_PASSAGES}",
    *(f"DELETE FROM {table} WHERE note IN {_NOTES}" for table in ("entries", "versions", "keys")),
    *(
        f"DELETE FROM links WHERE project = :project AND {end} IN {AMONG_IDS}"
        for end in ("source", "target")
    ),
    f"DELETE FROM findings WHERE project = :project AND id IN {_FINDINGS}",
    f"DELETE FROM finding_notes WHERE project = :project AND finding IN {_FINDINGS}",
    f"DELETE FROM jobs WHERE project = :project AND stage != 'deliver' AND note IN {AMONG_IDS}",
    "DELETE FROM word_counts WHERE project = :project AND count <= 0",
    f"DELETE FROM notes WHERE pk IN {_NOTES}",
)


def erase(db: sqlite3.Connection, project: str, change: Change) -> None:
    parameters = {"project": project, "ids": json_list(change.erased)}
    passages = db.execute(f"SELECT pk, shelf, terms FROM {_PASSAGES}", parameters).fetchall()
    for pk, domain_pk, terms in passages:
        unindex(db, pk, domain_pk, terms)
    for statement in _STATEMENTS:
        db.execute(statement, parameters)
    db.executemany(
        "INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)",
        [(project, id, micros(at)) for id, at in change.tombstones.items()],
    )


def unindex(db: sqlite3.Connection, passage: int, domain_pk: int, terms: str) -> None:
    db.execute(
        "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)",
        (passage, " ".join(tokens(domain_pk, terms.split(" ")))),
    )


def scrub(db: sqlite3.Connection) -> bool:
    """Rewrite the file without its deleted bytes. Run this outside a transaction.

    Returns:
        False if a reader kept the write-ahead log from being emptied.
    """
    # A deletion from the word index is itself an entry, until its segments are merged.
    db.execute("INSERT INTO words (words) VALUES ('optimize')")
    # `secure_delete` would not reach the pages that earlier edits have freed.
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
