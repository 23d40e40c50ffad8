"""Reads a store as one scope sees it. Every read goes through here, so access is decided once."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial

from fourfold.graph import later_text, repositories
from fourfold.graph.cache import FANOUT, Cache, CachedNote, cache_of
from fourfold.graph.early_reads import EarlyReads
from fourfold.model.entries import UNKNOWN_TEXT, Entry, Passage, fold, version_known_at
from fourfold.model.records import Finding, Link, Note, Revision, Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, FindingType, LinkType, Origin
from fourfold.schema.keys import Mention, mentions_of
from fourfold.stores.interface import Store
from fourfold.stores.records import Backlog, Change, Filter, Stamped, Vectors
from fourfold.stores.remote import RemoteStore, Wanted, as_remote
from fourfold.stores.search_index.index import SearchIndex, SearchRequest

#: A pseudo-term that is counted once for every shared note, so its count is the number of notes.
EVERY_NOTE = ""
#: Other views wait while one reads ahead, so the links of more notes than this are read alone.
_MOST_AHEAD = 100
_UNKNOWN = "The text of some notes at that date is not known, so it was not searched."


def kind_term(kind: str) -> str:
    """Return the pseudo-term that is counted once for every shared note of a kind."""
    return f"#{kind}"


@dataclass(frozen=True, slots=True)
class WordCounts:
    """How many of the project's shared notes contain each term."""

    counts: dict[str, tuple[int, ...]]
    """Each term's count in every domain, in the order of DOMAIN_NAMES."""

    def of(self, term: str, domain: DomainName | None = None) -> int:
        if (counts := self.counts.get(term)) is None:
            return 0
        return counts[DOMAIN_NAMES.index(domain)] if domain else sum(counts)

    def rarity(self, term: str, domain: DomainName | None = None) -> float:
        return rarity_of(self.of(term, domain), self.of(EVERY_NOTE, domain))


def rarity_of(holding: int, notes: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(notes, holding) - holding + 1) / (holding + 0.5))


def _raised_by(finding: Finding) -> Origin:
    """Return the judge that raised a finding. Agents and people only settle findings."""
    return "local" if finding.origin in ("agent", "person") else finding.origin


class View:
    """A project as one viewer sees it at one time.

    Each note is read once, so a call that uses one view sees one version of it.
    """

    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self.scope = store, scope
        self._early = EarlyReads(store, scope)
        self.stamped: dict[str, Stamped] = {}
        self._notes: dict[str, Note | None] = {}
        self._withheld: set[str] = set()
        """The ids of revisions whose evidence the viewer cannot see, or that quote later text."""
        self._then: dict[str, tuple[Entry, Version]] = {}
        self.notices: list[str] = []
        """Messages for the user about the notes that were read."""

    def notes(self, ids: Iterable[str]) -> dict[str, Note]:
        """Return those of the notes that are visible, in the order asked."""
        ids, known = list(ids), self._notes
        if missing := set(ids).difference(known):
            self._load(missing)
        return {id: note for id in ids if (note := known[id]) is not None}

    def note(self, id: str) -> Note | None:
        if id not in self._notes:
            self._load({id})
        return self._notes[id]

    @cached_property
    def cache(self) -> Cache:
        """The project's cache, refreshed when this view first reads."""
        cache = cache_of(self._store, self.scope.project)
        cache.refresh(self._store)
        return cache

    def read_ahead(self, wanted: Wanted) -> None:
        """From a remote store, fetch in one round trip what later reads would each need one for."""
        if store := self._remote_store:
            self.cache = cache_of(self._store, self.scope.project)
            self._early.keep(wanted, self.cache.refresh_and_read(store, self.scope, wanted))

    def read_links_ahead(self, ids: Collection[str]) -> None:
        """As `read_ahead`, for the links and findings of notes, unless the links are cached."""
        links = self.cache.lacks_links(ids) if self._remote_store else []
        if len(links) > _MOST_AHEAD:
            self.cached_links(links)
        elif links:
            self.read_ahead(Wanted(links=links, findings=ids))

    def links(self, ids: Collection[str]) -> list[Link]:
        """Return the visible links at these notes."""
        return self.visible(self.cached_links(ids))

    def hops(self, ids: Collection[str], types: Collection[LinkType], fanout: int) -> list[Link]:
        """Return the links that `Store.walk` would, from the cache. Pass them to `visible`."""
        if self.scope.as_of or fanout > FANOUT:
            return self._store.walk(self.scope, ids, types, fanout) if ids else []
        found = {
            key: link
            for hops in self.cache.hops(self._store, self.scope, ids).values()
            for rank, key, link in hops
            if rank < fanout and key[2] in types
        }
        return [found[key] for key in sorted(found)]

    def visible(self, links: Iterable[Link]) -> list[Link]:
        """Keep the links that hold at the scope's time and have both ends visible."""
        links = [link for link in links if self.scope.covers(link.since)]
        seen = self.notes(end for link in links for end in (link.source, link.target))
        links = [link for link in links if link.source in seen and link.target in seen]
        if self.scope.as_of:
            self._versions_then(seen)  # Load them all in one read.
            links = [later_text.redact_link(link, self._later_terms(link.ends)) for link in links]
        return self._without_hidden_conflicts(links) if self.scope.partial else links

    def revisions(self, id: str) -> list[Revision]:
        """Return a note's revisions, including undone ones. Their evidence is never private."""
        revisions = self.stamped[id].entry.revisions if self.note(id) else ()
        return sorted((r for r in revisions if self.scope.covers(r.at)), key=lambda r: (r.at, r.id))

    def findings(self, ids: Collection[str] | None) -> list[Finding]:
        """Return the visible findings on these notes, or on all, in their state at the scope's
        time.
        """
        stored = self._early.findings(ids)
        seen = self.notes(id for f in stored for id in (f.note, *f.against)).keys()
        if self.scope.as_of:
            stored = [
                later_text.redact_finding(f, self._later_terms([f.note, *f.against]))
                for f in stored
            ]
        return [
            f.but(state="open", until=None, origin=_raised_by(f))
            if f.until and self.scope.covers(f.since, f.until)
            else f
            for f in stored
            if self.scope.covers(f.since) and seen >= {f.note, *f.against}
        ]

    def passages(self, ids: Collection[str]) -> dict[str, list[Passage]]:
        """Return each visible note's passages, in order."""
        notes = self.notes(ids)
        if self.scope.as_of is None:
            found = self.cache.passages(self._store, notes)
        else:
            found = {id: [] for id in notes}
            for passage in self._store.passages(self.scope.project, notes, self.scope):
                revises = any(
                    r.id == passage.id for r in self.stamped[passage.note].entry.revisions
                )
                if revises or notes[passage.note].content != UNKNOWN_TEXT:
                    found[passage.note].append(passage)
        if not self._withheld:
            return found
        return {id: [p for p in own if p.id not in self._withheld] for id, own in found.items()}

    def lookup(self, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        """Find up to `limit` note ids for each key, newest first. Pass them to `notes`."""
        return self._early.lookup(keys, limit)

    def newest(self, where: Filter, limit: int) -> list[str]:
        """Find the ids of the newest notes that match a filter. Pass them to `notes`."""
        return self._early.newest(where, limit)

    def ids_starting_with(self, prefix: str, limit: int) -> list[str]:
        """Find note ids by a prefix of their present id, or else of an id that they had before
        their repository was joined with another. Pass them to `notes`."""
        project = self.scope.project
        found = self._store.ids(project, prefix, limit)
        return found or [*repositories.moved_ids(self._store, project, prefix).values()]

    def nearest(self, where: Filter, vectors: Vectors, k: int) -> list[list[str]]:
        """Find note ids by vector, as `Store.nearest` does. Pass them to `notes`."""
        with self._replica_index(where, len(vectors)) as index:
            if index is not None:
                return index.nearest(vectors, SearchRequest(k, where.kinds, self.scope.viewer))
        return self._store.nearest(self.scope, where, vectors, k)

    def matching(self, where: Filter, queries: Sequence[Sequence[str]], k: int) -> list[list[str]]:
        """Find note ids by words, as `Store.matching` does. Pass them to `notes`."""
        with self._replica_index(where, len(queries)) as index:
            if index is not None:
                return index.matching(queries, SearchRequest(k, where.kinds, self.scope.viewer))
        return self._store.matching(self.scope, where, queries, k)

    def limit_to_scope(self, where: Filter) -> Filter:
        """Limit a filter to the scope, so that hidden notes do not crowd out visible candidates."""
        if where.domain not in self.scope.domains:
            return replace(where, ids=frozenset())
        if self.about_subjects is None:
            return where
        ids = self.about_subjects
        return replace(where, ids=ids if where.ids is None else ids & where.ids)

    @cached_property
    def about_subjects(self) -> frozenset[str] | None:
        """The ids of the scope's subjects and of the notes with an accepted link to them.

        None if the scope is not limited to subjects.
        """
        if not self.scope.subjects:
            return None
        subjects, later = set[str](), set(self.scope.subjects)
        while later:
            subjects |= later
            found = self._store.entries(self.scope.project, later).values()
            later = {id for s in found for id in s.entry.latest.strings("merged_into")} - subjects
        links = self._store.links(self.scope.project, subjects)
        sure = (k.source for k in links if k.state == "accepted" and k.target in subjects)
        return frozenset((*subjects, *sure))

    def repository(self, name: str | None) -> str | None:
        """Translate an alias to the name under which that repository's notes are stored."""
        return repositories.resolve_alias(self._store, self.scope.project, name)

    def mentions(self, note: Note) -> list[Mention]:
        """Return what a note cites, with repository aliases translated as in `repository`."""
        return [
            replace(m, name=replace(m.name, repo=self.repository(m.name.repo)))
            if m.name.repo
            else m
            for m in mentions_of(note, note.kind)
        ]

    def word_counts(self, terms: Iterable[str]) -> WordCounts:
        return WordCounts(self.cache.word_counts(self._store, {*terms, EVERY_NOTE}))

    def note_counts(self) -> Mapping[tuple[DomainName, str], int]:
        """Count the notes of each (domain, kind), ignoring any limit to subjects."""
        return self._store.count_notes(self.scope)

    def link_counts(self) -> Mapping[str, int]:
        """Count the links in each state, ignoring any limit to subjects."""
        return self._store.count_links(self.scope)

    def backlog(self) -> list[Backlog]:
        """Count the queued jobs of each stage, ignoring any limit to subjects."""
        return self._store.backlog(self.scope.project, self.scope)

    def with_scope(self, scope: Scope) -> "View":
        """Return a new view of the same store."""
        return View(self._store, scope)

    # The methods from here to `commit` do not apply the scope. Before anything that they return
    # is shown, check its notes with `notes`, or its links with `visible`.

    def versions(self, wanted: Collection[tuple[str, int]]) -> dict[tuple[str, int], Version]:
        """Read stored versions by (note id, version number)."""
        return self._store.versions(self.scope.project, wanted)

    def stored_ids(self, ids: Collection[str]) -> set[str]:
        """Return those of the ids that are in the store at this moment, bypassing the cache."""
        return set(self._store.entries(self.scope.project, ids))

    def stored_links(self, ids: Collection[str]) -> list[Link]:
        """Read every link at these notes, bypassing the cache."""
        return self._store.links(self.scope.project, ids)

    def cached_links(self, ids: Collection[str]) -> list[Link]:
        """Read every link at these notes, through the cache."""
        return self.cache.links(self._store, ids)

    def all_stored_links(self) -> Iterator[Link]:
        """Read every link of the project."""
        return self._store.all_links(self.scope.project)

    def doubtful_links(self) -> list[Link]:
        """Read the proposed links that may need a verdict, as `Store.doubtful_links` does."""
        return self._store.doubtful_links(self.scope.project)

    def stored_findings(self) -> list[Finding]:
        """Read every finding of the project."""
        return self._store.findings(self.scope.project, None)

    def stored_open_findings(self, type: FindingType) -> list[Finding]:
        """Read the project's open findings of one type."""
        return self._early.open_findings(type)

    def state(self, prefix: str) -> dict[str, str]:
        """Read the project's state: the small named values whose key starts with `prefix`."""
        return self._early.state(prefix)

    def commit(self, change: Change) -> None:
        """Write a change to the project. This view keeps showing the notes as it first read them.

        Raises:
            StaleError: A condition of the change no longer holds. Nothing was written.
        """
        self._early = EarlyReads(self._store, self.scope)
        self._store.commit(self.scope.project, change)

    def _replica_index(
        self, where: Filter, searches: int
    ) -> AbstractContextManager[SearchIndex | None]:
        """Give the in-memory copy of a remote store's index, if it can answer this search."""
        plain = self.scope.as_of is None and where == Filter(where.domain, where.kinds)
        if not (plain and (store := self._remote_store)):
            return nullcontext()
        notes = self.word_counts([]).of(EVERY_NOTE, where.domain)
        reread = partial(self.cache.current_passages, self._store)
        return self.cache.replicas[where.domain].fresh(store, reread, notes, searches)

    @cached_property
    def _remote_store(self) -> RemoteStore | None:
        return as_remote(self._store)

    def _load(self, ids: set[str]) -> None:
        scope, cached = self.scope, self._load_visible(ids)
        found = {id: one.stamped for id, one in cached.items()}
        if scope.partial:
            found = self._redact(found)
        if scope.as_of:
            found = self._without_later_words(found)
        if scope.partial or scope.as_of:
            notes = {
                id: n
                for id, n in self._apply_revisions(found).items()
                if n.recalled or not scope.recall
            }
        else:
            notes = {id: one.note for id, one in cached.items() if one.recalled or not scope.recall}
        self.stamped |= found
        self._notes |= dict.fromkeys(ids)
        self._notes |= notes

    def _apply_revisions(self, found: dict[str, Stamped]) -> dict[str, Note]:
        versions = self._versions({id: stamped.entry for id, stamped in found.items()})
        unknown = any(version.content == UNKNOWN_TEXT for version in versions.values())
        if unknown and _UNKNOWN not in self.notices:
            self.notices.append(_UNKNOWN)
        return {id: fold(found[id].entry, versions[id], self.scope.as_of) for id in found}

    def _versions(self, entries: dict[str, Entry]) -> dict[str, Version]:
        """Return the version that each note had at the scope's time."""
        if (as_of := self.scope.as_of) is None:
            return {id: entry.latest for id, entry in entries.items()}
        numbers = {id: entry.version_at(as_of) for id, entry in entries.items()}
        older = [(id, n) for id, n in numbers.items() if n != entries[id].latest.version]
        versions = self._store.versions(self.scope.project, older) if older else {}
        return {
            id: version_known_at(entry, versions.get((id, numbers[id]), entry.latest), as_of)
            for id, entry in entries.items()
        }

    def _later_terms(self, ids: Collection[str]) -> set[str]:
        return later_text.later_terms(self._versions_then(ids))

    def _versions_then(self, ids: Collection[str]) -> list[tuple[Entry, Version]]:
        if missing := set(ids) - self._then.keys():
            cached = self.cache.entries(self._store, missing)
            entries = {id: one.stamped.entry for id, one in cached.items()}
            self._then |= {id: (entries[id], v) for id, v in self._versions(entries).items()}
        return [self._then[id] for id in ids if id in self._then]

    def _without_later_words(self, found: dict[str, Stamped]) -> dict[str, Stamped]:
        """Withhold revisions' words from after the scope's time. Never store the result."""
        revised = {id: stamped for id, stamped in found.items() if stamped.entry.revisions}
        self._versions_then(
            {
                id
                for s in revised.values()
                for r in s.entry.revisions
                for id in (r.note, *r.evidence)
            }
        )
        for id, stamped in revised.items():
            before = stamped.entry.revisions
            after = tuple(
                later_text.redact_revision(r, self._later_terms([id, *r.evidence])) for r in before
            )
            self._withheld |= {r.id for r in after if r not in before}
            revised[id] = replace(stamped, entry=stamped.entry.but(revisions=after))
        return found | revised

    def _load_visible(self, ids: Collection[str]) -> dict[str, CachedNote]:
        scope, about, limited = self.scope, self.about_subjects, self.scope.partial
        found = self.cache.entries(self._store, ids)
        if not (limited or scope.as_of or any(cached.note.private for cached in found.values())):
            return found
        return {
            id: cached
            for id, cached in found.items()
            if scope.admits((entry := cached.stamped.entry).owner)
            and scope.covers(entry.since)
            and not (limited and not _in_domains(entry, scope))
            and (about is None or id in about)
        }

    def _redact(self, found: dict[str, Stamped]) -> dict[str, Stamped]:
        """Remove what hidden notes have added to these notes. Never store the result.

        A change of status is kept, so that a superseded note does not look current.
        """
        revisions = [r for stamped in found.values() for r in stamped.entry.revisions]
        seen = self._load_visible({id for r in revisions for id in r.evidence}).keys()
        self._withheld |= {r.id for r in revisions if not seen >= set(r.evidence)}

        def shown(entry: Entry) -> Entry:
            kept = (
                _status_only(r) if r.id in self._withheld else r
                for r in entry.revisions
                if r.status or r.id not in self._withheld
            )
            return entry.but(revisions=tuple(kept))

        return {id: replace(stamped, entry=shown(stamped.entry)) for id, stamped in found.items()}

    def _without_hidden_conflicts(self, links: list[Link]) -> list[Link]:
        """Drop conflict links whose finding is hidden, since their reason quotes that finding."""
        marks = {k for k in links if k.type == "conflicts_with" and k.origin in ("local", "llm")}
        if not marks:
            return links
        shown = self.findings({link.source for link in marks})
        pairs = {(f.note, id) for f in shown if f.state == "open" for id in f.against}
        return [k for k in links if k not in marks or (k.source, k.target) in pairs]


def _in_domains(entry: Entry, scope: Scope) -> bool:
    """Say whether a scope's domains allow a note.

    A subject belongs to every domain. A trace repeats its notes, so it needs all their domains.
    """
    if entry.kind == "trace":
        return set(scope.domains) >= {entry.domain, *entry.latest.strings("domains")}
    return entry.domain in scope.domains or entry.kind == "subject"


def _status_only(revision: Revision) -> Revision:
    kept = ("id", "note", "trigger", "judge", "at", "status", "until", "undone")
    return Revision(evidence=(), **{name: getattr(revision, name) for name in kept})
