"""This process's cache of what it has read of a project.

The cache is shared by all viewers. Only a `View` reads it, and the view decides what is visible.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, Self
from weakref import WeakKeyDictionary

from fourfold.graph.bounded_cache import MOST_BYTES, BoundedCache
from fourfold.model.entries import Passage, fold
from fourfold.model.records import Link, LinkKey, Note, Record
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, LINK_TYPES, DomainName
from fourfold.stores import journal
from fourfold.stores.interface import Store
from fourfold.stores.records import Stamped
from fourfold.stores.remote import PassageRow, Readings, RemoteStore, Wanted
from fourfold.stores.search_index.replica import IndexReplica

#: Extra room for notes, and again for profiles, while a backlog is linked. It holds about 45,000
#: short notes. In a project of 100,000, one batch reads about 25,000.
_BULK_BYTES = 160_000_000
#: Room for the passages of a repository's longest files, which are candidates for most questions.
_PASSAGE_BYTES = 2 * MOST_BYTES
#: How many links of each type and direction are cached for a note. A wider walk reads the store.
FANOUT = 32
_MOST_PROJECTS = 16


@dataclass(frozen=True, slots=True)
class CachedNote:
    stamped: Stamped
    note: Note
    """The note with all its revisions applied, for a viewer who may see them all."""
    recalled: bool

    @classmethod
    def of(cls, stamped: Stamped) -> Self:
        entry = stamped.entry
        for record in (entry, entry.latest, *entry.editions, *entry.revisions):
            # Pydantic gives each its own set of the fields that were given, which is half its size.
            object.__setattr__(record, "__pydantic_fields_set__", _field_names(type(record)))
        note = fold(entry, entry.latest)
        return cls(stamped, note, note.recalled)


Hop = tuple[int, LinkKey, Link]
"""A link's rank among a note's links of that type and direction, its key, and the link."""


class Cache:
    def __init__(self, project: str) -> None:
        self._project = project
        self._refreshing = threading.Lock()
        self._last: tuple[int, str] | None = None
        self._entries: BoundedCache[CachedNote] = BoundedCache(_note_size)
        self._passages: BoundedCache[list[Passage]] = BoundedCache(_passages_size, _PASSAGE_BYTES)
        self._links: BoundedCache[list[Link]] = BoundedCache(_links_size)
        self._words: BoundedCache[tuple[int, ...]] = BoundedCache(lambda _: 200, MOST_BYTES // 4)
        self._hops: BoundedCache[dict[object, list[Hop]]] = BoundedCache(lambda _: 12_000)
        self.derived: BoundedCache[Any] = BoundedCache(lambda value: value.size)
        """Values that are computed from a note's passages. They are dropped when those change."""
        self.lists: BoundedCache[list[str]] = BoundedCache(
            lambda ids: 200 + 70 * len(ids), MOST_BYTES // 20
        )
        """Lists of note ids. They are dropped when a note is erased."""
        self.replicas = {domain: IndexReplica(project, domain) for domain in DOMAIN_NAMES}

    @contextmanager
    def enlarged(self) -> Iterator[None]:
        """Raise the size limits for a bulk run, which would else reread notes for each batch."""
        parts = self._entries, self.derived
        for part_cache in parts:
            part_cache.widen(_BULK_BYTES)
        try:
            yield
        finally:
            for part_cache in parts:
                part_cache.widen(-_BULK_BYTES)

    def refresh(self, store: Store) -> None:
        """Drop everything that the store's journal says has changed since the last refresh."""
        with self._refreshing:
            self._follow(store.journal(self._project, self._last[0] if self._last else None))

    def refresh_and_read(self, store: RemoteStore, scope: Scope, wanted: Wanted) -> Readings:
        """Refresh the cache and read what is wanted, in one round trip."""
        # Under the lock, so that no later line is followed before these values are kept.
        with self._refreshing:
            read = store.read_together(scope, self._last[0] if self._last else None, wanted)
            self._follow(read.journal)
            self._entries.put(_cached_notes(read.entries))
            self._passages.put(_by_note(wanted.passages, read.passages))
            self._links.put(_by_end(wanted.links, read.links))
            self._words.put(_by_term(wanted.terms, read.word_counts))
        return read

    def lacks_links(self, ids: Iterable[str]) -> list[str]:
        return self._links.lacks(ids)

    def entries(self, store: Store, ids: Iterable[str]) -> dict[str, CachedNote]:
        def fetch(missing: list[str]) -> dict[str, CachedNote]:
            return _cached_notes(store.entries(self._project, missing))

        return self._entries.get(ids, fetch)

    def passages(self, store: Store, ids: Iterable[str]) -> dict[str, list[Passage]]:
        """Return each note's current passages."""

        def fetch(missing: list[str]) -> dict[str, list[Passage]]:
            return _by_note(missing, store.passages(self._project, missing, Scope(self._project)))

        return self._passages.get(ids, fetch)

    def current_passages(
        self, store: Store, domain: DomainName, ids: Collection[str]
    ) -> list[PassageRow]:
        """Return the current passages of these notes in one domain, as an `IndexReplica` takes
        them.
        """
        entries = {id: cached.stamped.entry for id, cached in self.entries(store, ids).items()}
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
        """Return each note's best FANOUT links of each type and direction, as `walk` would."""
        visibility = scope.viewer, scope.domains
        # Dropping a note discards its dictionary, so stale links added below are never read.
        cached = self._hops.get(ids, lambda missing: {id: {} for id in missing})
        if missing := [id for id in ids if visibility not in cached[id]]:
            walked = store.walk(scope, missing, LINK_TYPES, FANOUT)
            for id, links in _by_end(missing, walked).items():
                links.sort(key=lambda link: link.other(id))
                links.sort(key=lambda link: (link.confidence, link.since), reverse=True)
                ranks: dict[tuple[str, bool], Iterator[int]] = defaultdict(count)
                cached[id][visibility] = [
                    (next(ranks[k.type, k.source == id]), k.key, k) for k in links
                ]
        return {id: cached[id][visibility] for id in ids}

    def word_counts(self, store: Store, terms: Iterable[str]) -> dict[str, tuple[int, ...]]:
        """Return each term's count in every domain, in the order of DOMAIN_NAMES."""

        def fetch(missing: list[str]) -> dict[str, tuple[int, ...]]:
            return _by_term(missing, store.word_counts(self._project, missing))

        return self._words.get(terms, fetch)

    def _follow(self, lines: list[tuple[int, str]]) -> None:
        parts: dict[str, tuple[BoundedCache[Any] | IndexReplica, ...]] = {
            "entries": (self._entries, self.lists),
            "passages": (self._passages, self.derived, *self.replicas.values()),
            "links": (self._links, self._hops),
            "words": (self._words,),
        }
        if (lines[0] if lines else None) == self._last:
            changes = [journal.parse_line(line) for _, line in lines[1:]]
        else:
            changes = [dict.fromkeys(parts)]
        for change in changes:
            for part, keys in change.items():
                for part_cache in parts[part]:
                    part_cache.drop(keys)
        self._last = lines[-1] if lines else None


_CACHES: WeakKeyDictionary[Store, dict[str, Cache]] = WeakKeyDictionary()
_LOCK = threading.Lock()


def cache_of(store: Store, project: str) -> Cache:
    """Return the cache for a project. Only the most recently used projects keep theirs."""
    with _LOCK:
        caches = _CACHES.setdefault(store, {})
        caches[project] = own = caches.pop(project, None) or Cache(project)
        if len(caches) > _MOST_PROJECTS:
            del caches[next(iter(caches))]
        return own


@cache
def _field_names(model: type[Record]) -> set[str]:
    return set(model.model_fields)


def _cached_notes(entries: dict[str, Stamped]) -> dict[str, CachedNote]:
    return {id: CachedNote.of(stamped) for id, stamped in entries.items()}


def _by_note(ids: Iterable[str], passages: list[Passage]) -> dict[str, list[Passage]]:
    found: dict[str, list[Passage]] = {id: [] for id in ids}
    for passage in passages:
        found[passage.note].append(passage)
    return found


def _by_term(
    terms: Iterable[str], counts: dict[tuple[DomainName, str], int]
) -> dict[str, tuple[int, ...]]:
    return {term: tuple([counts.get((d, term), 0) for d in DOMAIN_NAMES]) for term in terms}


def _by_end(ids: Iterable[str], links: list[Link]) -> dict[str, list[Link]]:
    found = defaultdict(list)
    for link in links:
        found[link.source].append(link)
        found[link.target].append(link)
    return {id: found[id] for id in ids}


def _distinct(lists: Iterable[list[Link]]) -> list[Link]:
    by_key = {link.key: link for links in lists for link in links}
    return [by_key[key] for key in sorted(by_key)]


def _note_size(cached: CachedNote) -> int:
    entry = cached.stamped.entry
    paths = entry.latest.attributes.get("paths")
    parts = len(entry.revisions) * 12 + (len(paths) if isinstance(paths, list) else 0)
    return 3_600 + len(entry.latest.content) + 130 * parts


def _passages_size(passages: list[Passage]) -> int:
    return 100 + sum(450 + 2 * len(p.text) + len(p.vector or b"") for p in passages)


def _links_size(links: list[Link]) -> int:
    return 100 + 1_500 * len(links)
