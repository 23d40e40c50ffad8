"""This process's copies of what it has read of a project. They hold for every scope: only a view
reads them, and it decides what of them is seen."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any, Self
from weakref import WeakKeyDictionary

from fourfold.graph.bounded_cache import MOST_BYTES, BoundedCache
from fourfold.model.entries import Passage, fold
from fourfold.model.records import Link, LinkKey, Note
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, LINK_TYPES, DomainName
from fourfold.stores import journal
from fourfold.stores.interface import Store
from fourfold.stores.records import Stamped
from fourfold.stores.search_index.replica import IndexReplica, Shelved

#: While a backlog is linked: the notes and profiles of a project of 100,000.
_BULK_BYTES = 1_000_000_000
#: A walk that wants more links of each type than this goes to the store.
FANOUT = 32
_MOST_PROJECTS = 16


@dataclass(frozen=True, slots=True)
class CachedNote:
    stamped: Stamped
    note: Note
    """As it reads now, to whoever may see all its revisions."""
    recalled: bool

    @classmethod
    def of(cls, stamped: Stamped) -> Self:
        note = fold(stamped.entry, stamped.entry.latest)
        return cls(stamped, note, note.recalled)


Hop = tuple[int, LinkKey, Link]
"""A link, after its place among a note's links of that type and direction."""


class Cache:
    def __init__(self, project: str) -> None:
        self._project = project
        self._refreshing = threading.Lock()
        self._last: tuple[int, str] | None = None
        self._entries: BoundedCache[CachedNote] = BoundedCache(_note_size)
        self._passages: BoundedCache[list[Passage]] = BoundedCache(_passages_size)
        self._links: BoundedCache[list[Link]] = BoundedCache(_links_size)
        self._words: BoundedCache[tuple[int, ...]] = BoundedCache(lambda _: 200, MOST_BYTES // 4)
        self._hops: BoundedCache[dict[object, list[Hop]]] = BoundedCache(lambda _: 12_000)
        self.derived: BoundedCache[Any] = BoundedCache(lambda value: value.size)
        """Whatever is worked out from a note's passages, for as long as they hold."""
        self.lists: BoundedCache[list[str]] = BoundedCache(
            lambda ids: 200 + 70 * len(ids), MOST_BYTES // 20
        )
        """Of ids, for as long as no note is erased."""
        self.followers = {domain: IndexReplica(project, domain) for domain in DOMAIN_NAMES}

    @contextmanager
    def roomy(self) -> Iterator[None]:
        """For a bulk run, which would otherwise read each note again for every batch."""
        parts = self._entries, self.derived
        for copies in parts:
            copies.widen(_BULK_BYTES)
        try:
            yield
        finally:
            for copies in parts:
                copies.widen(-_BULK_BYTES)

    def refresh(self, store: Store) -> None:
        """Drop what has changed. After this, nothing is older than the call."""
        parts: dict[str, tuple[BoundedCache[Any] | IndexReplica, ...]] = {
            "entries": (self._entries, self.lists),
            "passages": (self._passages, self.derived, *self.followers.values()),
            "links": (self._links, self._hops),
            "words": (self._words,),
        }
        with self._refreshing:
            lines = store.journal(self._project, self._last[0] if self._last else None)
            if (lines[0] if lines else None) == self._last:
                changes = [journal.read(line) for _, line in lines[1:]]
            else:
                changes = [dict.fromkeys(parts)]
            for change in changes:
                for part, keys in change.items():
                    for copies in parts[part]:
                        copies.drop(keys)
            self._last = lines[-1] if lines else None

    def entries(self, store: Store, ids: Iterable[str]) -> dict[str, CachedNote]:
        def fetch(missing: list[str]) -> dict[str, CachedNote]:
            found = store.entries(self._project, missing)
            return {id: CachedNote.of(stamped) for id, stamped in found.items()}

        return self._entries.get(ids, fetch)

    def passages(self, store: Store, ids: Iterable[str]) -> dict[str, list[Passage]]:
        """Those that hold now."""

        def fetch(missing: list[str]) -> dict[str, list[Passage]]:
            found: dict[str, list[Passage]] = {id: [] for id in missing}
            for passage in store.passages(self._project, missing, Scope(self._project)):
                found[passage.note].append(passage)
            return found

        return self._passages.get(ids, fetch)

    def shelved(self, store: Store, domain: DomainName, ids: Collection[str]) -> list[Shelved]:
        entries = {id: held.stamped.entry for id, held in self.entries(store, ids).items()}
        own = self.passages(store, [id for id, entry in entries.items() if entry.domain == domain])
        return [
            (id, p.id, entries[id].kind, entries[id].owner, p.terms, p.vector)
            for id, passages in own.items()
            for p in passages
        ]

    def links(self, store: Store, ids: Iterable[str]) -> list[Link]:
        def fetch(missing: list[str]) -> dict[str, list[Link]]:
            return _by_end(missing, store.links(self._project, missing))

        return _distinct(self._links.get(ids, fetch).values())

    def hops(self, store: Store, scope: Scope, ids: Collection[str]) -> dict[str, list[Hop]]:
        """Each note's first FANOUT links of each type and direction, in the order of a walk."""
        sight = scope.viewer, scope.domains
        # A drop leaves a note's dictionary behind, so what is put into it later is never read.
        held = self._hops.get(ids, lambda missing: {id: {} for id in missing})
        if missing := [id for id in ids if sight not in held[id]]:
            walked = store.walk(scope, missing, LINK_TYPES, FANOUT)
            for id, links in _by_end(missing, walked).items():
                links.sort(key=lambda link: link.other(id))
                links.sort(key=lambda link: (link.confidence, link.since), reverse=True)
                places: dict[tuple[str, bool], Iterator[int]] = defaultdict(count)
                held[id][sight] = [(next(places[k.type, k.source == id]), k.key, k) for k in links]
        return {id: held[id][sight] for id in ids}

    def word_counts(self, store: Store, terms: Iterable[str]) -> dict[str, tuple[int, ...]]:
        """In the order of DOMAIN_NAMES."""

        def fetch(missing: list[str]) -> dict[str, tuple[int, ...]]:
            found = store.word_counts(self._project, missing)
            return {t: tuple([found.get((d, t), 0) for d in DOMAIN_NAMES]) for t in missing}

        return self._words.get(terms, fetch)


_CACHES: WeakKeyDictionary[Store, dict[str, Cache]] = WeakKeyDictionary()
_LOCK = threading.Lock()


def cache_of(store: Store, project: str) -> Cache:
    with _LOCK:
        caches = _CACHES.setdefault(store, {})
        caches[project] = cache = caches.pop(project, None) or Cache(project)
        if len(caches) > _MOST_PROJECTS:
            del caches[next(iter(caches))]
        return cache


def _by_end(ids: list[str], links: list[Link]) -> dict[str, list[Link]]:
    found = defaultdict(list)
    for link in links:
        found[link.source].append(link)
        found[link.target].append(link)
    return {id: found[id] for id in ids}


def _distinct(lists: Iterable[list[Link]]) -> list[Link]:
    by_key = {link.key: link for links in lists for link in links}
    return [by_key[key] for key in sorted(by_key)]


def _note_size(held: CachedNote) -> int:
    entry = held.stamped.entry
    paths = entry.latest.attributes.get("paths")
    parts = len(entry.revisions) * 12 + (len(paths) if isinstance(paths, list) else 0)
    return 4_500 + len(entry.latest.content) + 130 * parts


def _passages_size(passages: list[Passage]) -> int:
    return 100 + sum(450 + 2 * len(p.text) + len(p.vector or b"") for p in passages)


def _links_size(links: list[Link]) -> int:
    return 100 + 1_500 * len(links)
