"""Connections and transactions on one file."""

import copy
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from fourfold.errors import StoreError
from fourfold.stores import damage
from fourfold.stores.retrying import retry
from fourfold.stores.sqlite import erasing, permissions, schema

T = TypeVar("T")

#: Far longer than any transaction of ours, which is at most one batch of notes.
BUSY_SECONDS = 60

_ADVICE = {
    "SQLITE_NOTADB": "it is not a Fourfold store; name another file, or restore a backup to one",
    "SQLITE_CORRUPT": f"it is damaged; {damage.ADVICE}",
    "SQLITE_IOERR": "the disk failed to read or write it; check that it is not full",
    "SQLITE_FULL": "the disk is full; free some space and try again",
    "SQLITE_READONLY": "it is read-only; check its disk, its permissions and those of its folder",
    "SQLITE_CANTOPEN": "it cannot be opened; check the path and its permissions",
    "SQLITE_BUSY": "another process has kept it locked; try again",
}


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[sqlite3.Connection] = []
        self._writer = threading.Lock()
        self._pinned: sqlite3.Connection | None = None
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"{path}: cannot make its folder: {error.strerror}") from None
        permissions.create(path)
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def rows(self, sql: str, parameters: Sequence[object] | Mapping[str, object]) -> list[Any]:
        """Run one query. It needs no transaction, and takes half as long without one."""
        try:
            db = self._pinned or self._borrow()
            try:
                return db.execute(sql, parameters).fetchall()
            finally:
                if db is not self._pinned:
                    self._idle.append(db)
        except sqlite3.Error as error:
            raise _as_store_error(self._path, error) from error

    def parsed(self, parse: Callable[[str], T], rows: Iterable[Sequence[Any]]) -> list[T]:
        """Parse the record in the first column of each row. A damaged one names the file."""
        try:
            return [parse(row[0]) for row in rows]
        except ValidationError as error:
            raise _as_store_error(self._path, error) from error

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Open a write transaction.

        One that is not `durable` survives a crash of the process, but a power cut may undo all of
        it.
        """
        syncing = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
        # A plain BEGIN that reads and then writes fails at once when another process wrote between.
        with self._writer, self._transaction(syncing, "BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[Self]:
        """Give a copy for one thread, whose reads all see the same moment. It blocks no writer."""
        with self.reading() as db:
            other = copy.copy(self)
            other._pinned = db
            yield other

    def copy_to(self, file: Path) -> None:
        """Back the file up in a single step, so that the copy is consistent."""
        with self._connection() as db:
            try:
                with closing(sqlite3.connect(file)) as target:
                    db.backup(target)
            except sqlite3.OperationalError as error:
                raise _as_store_error(Path(file.name), error) from error

    def scrub(self) -> list[str]:
        try:
            with self._writer, self._connection() as db:
                if erasing.scrub(db):
                    return []
            cause = f"{self._path}: another process kept reading it"
        except StoreError as error:
            cause = str(error)
        return [f"the freed bytes of the store's file, until you purge the same id again ({cause})"]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _prepare(self) -> None:
        with self.reading() as db:
            found = schema.found_format(db)
        if found is None:
            raise StoreError(f"{self._path}: {_ADVICE['SQLITE_NOTADB']}")
        if found > schema.FORMAT:
            raise StoreError(
                f"{self._path} was written by a newer Fourfold (format {found}; "
                f"this one reads up to {schema.FORMAT}): upgrade Fourfold"
            )
        permissions.restrict(self._path)
        writable = os.access(self._path, os.W_OK) and not self._is_immutable()
        if found < (schema.FORMAT if writable else schema.OLDEST_READABLE):
            self._use_write_ahead_log()
            with self.writing() as db:
                schema.migrate(db)

    def _use_write_ahead_log(self) -> None:
        """Switch the file to WAL mode. This pragma ignores the busy time-out, so it is retried."""
        with self._connection() as db:
            retry(
                lambda: db.execute("PRAGMA journal_mode = WAL").fetchall(),
                _is_busy,
                seconds=BUSY_SECONDS,
            )

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[sqlite3.Connection]:
        if self._pinned:
            try:
                yield self._pinned
            except (ValidationError, sqlite3.Error) as error:
                raise _as_store_error(self._path, error) from error
            return
        with self._connection() as db:
            try:
                for statement in opening:
                    db.execute(statement)
                yield db
                db.commit()
            finally:
                db.rollback()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._borrow()
            try:
                yield db
            finally:
                self._idle.append(db)
        except (ValidationError, sqlite3.Error) as error:
            raise _as_store_error(self._path, error) from error

    def _borrow(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def _is_immutable(self) -> bool:
        """Say whether the folder is read-only, so that the file must be opened as immutable.

        Otherwise even a reader would have to create files beside it.
        """
        path = self._path.resolve()
        return not (os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists())

    def _connect(self) -> sqlite3.Connection:
        immutable = self._is_immutable()
        db = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?immutable=1" if immutable else self._path,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=immutable,
        )
        db.execute("PRAGMA synchronous = FULL")
        return db


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) and "BUSY" in error.sqlite_errorname


def _as_store_error(path: Path, error: Exception) -> StoreError:
    family = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    if isinstance(error, ValidationError) or "decode to UTF-8" in str(error):
        family = "SQLITE_CORRUPT"
    kind = damage.DamagedError if family == "SQLITE_CORRUPT" else StoreError
    return kind(f"{path}: {_ADVICE.get(family, error)}")
