"""A mirror of a shelf that lies on another machine, kept fresh by the project's journal.

Linking one note searches some thirty times. A server's indexes answer each in a few milliseconds,
a mirror in a tenth of one. The indexes remain for what is too large or not yet loaded, and for
searches that are narrowed by date or label.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol, runtime_checkable

import numpy as np

from fourfold.errors import StoreError
from fourfold.model.vocabulary import DomainName
from fourfold.stores.search_index.index import OPEN, Row, SearchIndex
from fourfold.stores.search_index.postings import Postings

#: A shelf of up to this many notes is loaded by its first search.
SMALL = 2_000
#: A larger one is loaded in the background after this many searches, which one command never makes.
PATIENCE = 24
#: About 250 MB.
MOST_NOTES, MOST_PASSAGES = 150_000, 400_000
#: More changed notes than this are not worth keeping a list of.
_MOST_CHANGED = 20_000
_NONE = np.zeros(0, np.int64)

Shelved = tuple[str, str, str, str | None, str, bytes | None]
"""A note's id, a passage's id, the note's kind and owner, the passage's terms and vector."""


@runtime_checkable
class RemoteStore(Protocol):
    """A store for which every search is a round trip."""

    def shelved(self, project: str, domain: DomainName) -> Iterator[Sequence[Shelved]]:
        """Pages of the domain's passages that hold now."""


Reread = Callable[[DomainName, Collection[str]], Iterable[Shelved]]
"""The same, of some notes."""


class IndexReplica:
    def __init__(self, project: str, domain: DomainName) -> None:
        self._project, self._domain = project, domain
        self._lock, self._noting = threading.Lock(), threading.Lock()
        self._mirror: SearchIndex | None = None
        self._loading: threading.Thread | None = None
        self._searches, self._too_large = 0, False
        self._changed: set[str] | None = None
        """The notes that have changed since the mirror began to load; None for any."""

    def drop(self, notes: Collection[str] | None) -> None:
        with self._noting:
            if notes is None or self._changed is None or len(self._changed) > _MOST_CHANGED:
                self._changed = self._mirror = None
            else:
                self._changed.update(notes)

    @contextmanager
    def fresh(
        self, store: RemoteStore, reread: Reread, notes: int, searches: int
    ) -> Iterator[SearchIndex | None]:
        """The mirror of a shelf of so many notes, if there is one by now."""
        with self._lock:
            mirror = None if self._loading else self._followed(reread)
            if mirror is None and not (self._loading or self._too_large or notes > MOST_NOTES):
                self._searches += searches
                if notes <= SMALL:
                    self._load(store)
                    mirror = self._followed(reread)
                elif self._searches > PATIENCE:
                    self._loading = threading.Thread(target=self._prefetch, args=[store])
                    self._loading.daemon = True
                    self._loading.start()
            if mirror is not None:
                yield mirror
                return
        yield None

    def _prefetch(self, store: RemoteStore) -> None:
        try:
            with suppress(StoreError):  # The searches meanwhile report what is wrong.
                self._load(store)
        finally:
            self._loading = None

    def _load(self, store: RemoteStore) -> None:
        with self._noting:
            self._mirror, self._changed, self._searches = None, set(), 0
        mirror = SearchIndex(Postings(complete=True))
        for page in store.shelved(self._project, self._domain):
            mirror.put(_NONE, [*map(_row, page)])
            if len(mirror) > MOST_PASSAGES:
                self._too_large = True
                return
        with self._noting:
            self._mirror = None if self._changed is None else mirror

    def _followed(self, reread: Reread) -> SearchIndex | None:
        with self._noting:
            mirror, changed = self._mirror, self._changed
            if mirror is None or not changed:
                return mirror
            self._changed = set()
        try:
            _replace(mirror, changed, [*map(_row, reread(self._domain, changed))])
        except BaseException:
            self.drop(None)
            raise
        if len(mirror) > MOST_PASSAGES:  # Perhaps of old wordings, which loading leaves out.
            self.drop(None)
        return mirror


def _row(shelved: Shelved) -> Row:
    """Other words make another passage, so that no term has to be taken out again."""
    note, id, kind, owner, terms, vector = shelved
    return hash((note, id, terms)), hash(note), 0, OPEN, note, kind, owner, terms, vector


def _replace(mirror: SearchIndex, notes: Collection[str], rows: list[Row]) -> None:
    places = np.flatnonzero(np.isin(mirror.column("note"), [*map(hash, notes)]))
    mirror.column("until")[places] = 0
    known = dict(zip(mirror.column("key")[places].tolist(), places.tolist(), strict=True))
    if rows:
        rows.sort(key=lambda row: row[0] not in known)
        mirror.put(np.array([known[row[0]] for row in rows if row[0] in known], np.int64), rows)
