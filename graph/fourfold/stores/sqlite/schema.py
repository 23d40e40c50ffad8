"""The tables, and the steps that bring an older file up to date.

A row of `shelves` stands for one domain of one project, and a `shelf` column holds its pk.
"""

import sqlite3
from collections.abc import Iterator

from fourfold.stores.records import STORE_PROJECT, UPGRADE_PENDING

#: "4fld". It tells a Fourfold store from somebody else's database.
APPLICATION_ID = 0x34666C64

#: Step n takes a file from format n to n + 1. A released step never changes.
#: Times are microseconds since 1970, UTC.
STEPS = (
    """
    CREATE TABLE shelves (
        pk INTEGER PRIMARY KEY, project TEXT NOT NULL, domain TEXT NOT NULL,
        tick INTEGER NOT NULL DEFAULT 0, cleared INTEGER NOT NULL DEFAULT 0,
        UNIQUE (project, domain));
    CREATE TABLE notes (
        pk INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, id TEXT NOT NULL,
        shelf INTEGER NOT NULL, kind TEXT NOT NULL, owner TEXT,
        since INTEGER NOT NULL, at INTEGER NOT NULL, stamp INTEGER NOT NULL,
        UNIQUE (project, id));
    CREATE INDEX notes_by_time ON notes (shelf, kind, at, owner, since);
    CREATE TABLE entries (note INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE versions (
        note INTEGER NOT NULL, version INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (note, version));
    CREATE TABLE keys (
        key TEXT NOT NULL, note INTEGER NOT NULL, PRIMARY KEY (key, note)) WITHOUT ROWID;
    CREATE INDEX keys_by_note ON keys (note);
    CREATE TABLE passages (
        pk INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER NOT NULL, id TEXT NOT NULL,
        shelf INTEGER NOT NULL, tick INTEGER NOT NULL, position INTEGER NOT NULL,
        since INTEGER NOT NULL, until INTEGER, text TEXT NOT NULL, terms TEXT NOT NULL,
        vector BLOB, UNIQUE (note, id));
    CREATE INDEX passages_by_tick ON passages (shelf, tick);
    CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', tokenize = 'ascii');
    CREATE TABLE word_counts (
        project TEXT NOT NULL, term TEXT NOT NULL, domain TEXT NOT NULL, count INTEGER NOT NULL,
        PRIMARY KEY (project, term, domain)) WITHOUT ROWID;
    CREATE TABLE links (
        project TEXT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, type TEXT NOT NULL,
        state TEXT NOT NULL, confidence REAL NOT NULL, since INTEGER NOT NULL,
        authority INTEGER NOT NULL, body TEXT NOT NULL,
        UNIQUE (project, source, target, type));
    CREATE INDEX links_out ON links (project, source, type, confidence DESC, since DESC, target);
    CREATE INDEX links_in ON links (project, target, type, confidence DESC, since DESC, source);
    CREATE TABLE findings (
        project TEXT NOT NULL, id TEXT NOT NULL, authority INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (project, id));
    CREATE TABLE finding_notes (
        project TEXT NOT NULL, note TEXT NOT NULL, finding TEXT NOT NULL,
        PRIMARY KEY (project, note, finding)) WITHOUT ROWID;
    CREATE INDEX finding_notes_by_finding ON finding_notes (project, finding);
    CREATE TABLE state (
        project TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (project, key));
    CREATE TABLE jobs (
        pk INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, stage TEXT NOT NULL,
        note TEXT NOT NULL, holder TEXT, until REAL NOT NULL DEFAULT 0, error TEXT,
        UNIQUE (project, stage, note));
    CREATE INDEX jobs_in_order ON jobs (project, stage, pk)
    """,
    # A release that reads only format 1 would show suppressed notes, and store purged ones again.
    """
    CREATE TABLE tombstones (
        project TEXT NOT NULL, id TEXT NOT NULL, at INTEGER NOT NULL,
        PRIMARY KEY (project, id)) WITHOUT ROWID
    """,
    """
    CREATE TABLE journal (
        project TEXT NOT NULL, tick INTEGER NOT NULL, line TEXT NOT NULL,
        PRIMARY KEY (project, tick));
    CREATE VIRTUAL TABLE word_places USING fts5vocab (words, instance)
    """,
    # A release that reads only format 3 would store secrets and stems as it did before.
    # One that is still running is known by its versions, which lack the field `original`. The
    # trigger then sets the mark again, so that the next process to open the file upgrades them.
    f"""
    INSERT OR REPLACE INTO state SELECT '{STORE_PROJECT}', '{UPGRADE_PENDING}', 'yes'
    WHERE EXISTS (SELECT 1 FROM notes) OR EXISTS (SELECT 1 FROM state);
    CREATE TRIGGER IF NOT EXISTS written_by_format_3 AFTER INSERT ON versions
    WHEN instr(new.body, '"original":') = 0
    BEGIN
        INSERT OR REPLACE INTO state
        VALUES ('{STORE_PROJECT}', '{UPGRADE_PENDING}', hex(randomblob(8)));
    END
    """,
)
FORMAT = len(STEPS)
#: It has today's tables, so a file of this format that cannot be written is read as it is.
OLDEST_READABLE = 3


def found_format(db: sqlite3.Connection) -> int | None:
    """Return the file's format: 0 if it is empty, and None if it is not a Fourfold store."""
    owner, version, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner == APPLICATION_ID:
        return int(version)
    return None if tables else 0


def migrate(db: sqlite3.Connection) -> None:
    """Apply the steps that the file lacks. Run this inside a write transaction."""
    for number, step in list(enumerate(STEPS, 1))[found_format(db) :]:
        for statement in _statements(step):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {number}")


def _statements(script: str) -> Iterator[str]:
    """Split a script at its semicolons, except for those inside a trigger."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
