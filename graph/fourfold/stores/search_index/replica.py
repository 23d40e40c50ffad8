"""An in-memory copy of one domain's index in a remote store, kept fresh by the project's journal.

Linking one note searches some thirty times. A server's indexes answer each in a few milliseconds,
and the copy in a tenth of one. The server's are still used for a domain that is too large or not
yet loaded, and for searches that are narrowed by date or label.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from fourfold.errors import StoreError
from fourfold.model.vocabulary import DomainName
from fourfold.stores.heap import trim_heap
from fourfold.stores.remote import PassageRow, RemoteStore
from fourfold.stores.search_index.index import OPEN, Row, SearchIndex
from fourfold.stores.search_index.postings import Postings

#: A domain of up to this many notes is loaded by its first search.
SMALL = 2_000
#: A larger one is loaded in the background after this many searches, which one command never makes.
SEARCHES_BEFORE_LOADING = 24
#: About 250 MB.
MOST_NOTES, MOST_PASSAGES = 150_000, 400_000
#: More changed notes than this are not worth keeping a list of.
_MOST_CHANGED = 20_000
_NONE = np.zeros(0, np.int64)

Reread = Callable[[DomainName, Collection[str]], Iterable[PassageRow]]
"""Reads the current passages of some notes of a domain."""


class IndexReplica:
    def __init__(self, project: str, domain: DomainName) -> None:
        self._project, self._domain = project, domain
        self._lock, self._changes_lock = threading.Lock(), threading.Lock()
        self._index: SearchIndex | None = None
        self._loading: threading.Thread | None = None
        self._searches, self._too_large = 0, False
        self._changed: set[str] | None = None
        """The notes that have changed since the index began to load. None means that any may have.
        """

    def drop(self, notes: Collection[str] | None) -> None:
        """Mark notes as changed, or discard the whole index if given None."""
        with self._changes_lock:
            if notes is None or self._changed is None or len(self._changed) > _MOST_CHANGED:
                self._changed = self._index = None
            else:
                self._changed.update(notes)

    @contextmanager
    def fresh(
        self, store: RemoteStore, reread: Reread, notes: int, searches: int
    ) -> Iterator[SearchIndex | None]:
        """Give the up-to-date index under a lock, or None if it is too large or not loaded yet.

        `notes` is the size of the domain, and `searches` how many queries the caller has.
        """
        with self._lock:
            index = None if self._loading else self._apply_changes(reread)
            if index is None and not (self._loading or self._too_large or notes > MOST_NOTES):
                self._searches += searches
                if notes <= SMALL:
                    self._load(store)
                    index = self._apply_changes(reread)
                elif self._searches > SEARCHES_BEFORE_LOADING:
                    self._loading = threading.Thread(target=self._prefetch, args=[store])
                    self._loading.daemon = True
                    self._loading.start()
            if index is not None:
                yield index
                return
        yield None

    def _prefetch(self, store: RemoteStore) -> None:
        try:
            with suppress(StoreError):  # The searches meanwhile report what is wrong.
                self._load(store)
        finally:
            self._loading = None
            trim_heap()

    def _load(self, store: RemoteStore) -> None:
        with self._changes_lock:
            self._index, self._changed, self._searches = None, set(), 0
        index = SearchIndex(Postings(complete=True))
        for page in store.current_passages(self._project, self._domain):
            index.put(_NONE, [*map(_row, page)])
            if len(index) > MOST_PASSAGES:
                self._too_large = True
                return
        with self._changes_lock:
            self._index = None if self._changed is None else index

    def _apply_changes(self, reread: Reread) -> SearchIndex | None:
        """Reread the notes that have changed, and return the index."""
        with self._changes_lock:
            index, changed = self._index, self._changed
            if index is None or not changed:
                return index
            self._changed = set()
        try:
            _replace(index, changed, [*map(_row, reread(self._domain, changed))])
        except BaseException:
            self.drop(None)
            raise
        if len(index) > MOST_PASSAGES:  # Many may be outdated, and a reload leaves those out.
            self.drop(None)
        return index


def _row(shelved: PassageRow) -> Row:
    """Make an index row. New terms give it a new key, so no term ever has to be removed."""
    note, id, kind, owner, terms, vector = shelved
    return hash((note, id, terms)), hash(note), 0, OPEN, note, kind, owner, terms, vector


def _replace(index: SearchIndex, notes: Collection[str], rows: list[Row]) -> None:
    positions = np.flatnonzero(np.isin(index.column("note"), [*map(hash, notes)]))
    index.column("until")[positions] = 0
    known = dict(zip(index.column("key")[positions].tolist(), positions.tolist(), strict=True))
    if rows:
        rows.sort(key=lambda row: row[0] not in known)
        index.put(np.array([known[row[0]] for row in rows if row[0] in known], np.int64), rows)
