"""Prepares a query for scoring, and validates the filters of a search."""

import posixpath
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from fourfold.errors import InputError, ModelError
from fourfold.graph.view import View, WordCounts, kind_term
from fourfold.inference.embedding.embedder import ProjectEmbedder, words_only_notice
from fourfold.model import times
from fourfold.model.records import Note
from fourfold.model.vocabulary import ASIDE_KINDS, DOMAIN_NAMES, DomainName
from fourfold.schema.domains import DOMAINS
from fourfold.schema.keys import attribute_key, keys_of, touches_key
from fourfold.schema.retention_policy import Forgetting
from fourfold.stores.records import ALL, Filter, Vectors
from fourfold.text.secrets import mask
from fourfold.text.words import as_prose, replace_surrogates, terms

MAX_QUERY = 10_000
MAX_LIMIT = 100
_MOST_TERMS = 64
_KINDS = {kind_term(kind) for domain in DOMAINS.values() for kind in domain.kinds}


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: tuple[str, ...]
    vector: Vectors | None
    counts: WordCounts
    seeks_reason: bool = False
    """Passages that explain are wanted more than those that only match."""
    paths: tuple[str, ...] = ()
    """The files or folders that it is about. Their notes and commits rank higher."""
    is_task: bool = False
    """A task may name what does not exist yet, which is no sign that nothing answers."""


@dataclass(frozen=True, slots=True)
class QueryContext:
    """What every read needs: the view, the model, the time, and a list for the reply's notices."""

    view: View
    embedder: ProjectEmbedder
    now: datetime
    repo: str | None
    forgetting: Forgetting
    notices: list[str] = field(default_factory=list)

    def query(self, text: str, name: str = "query") -> Query:
        """Validate a text, mask its secrets, and return it with its terms and vector."""
        if not text.strip():
            raise InputError(f"{name}: must not be blank")
        if len(text) > MAX_QUERY:
            raise InputError(f"{name}: at most {MAX_QUERY:,} characters")
        text = mask(replace_surrogates(text))
        # A single lower-case letter is not a term in a text, but as a whole query it names a
        # language.
        stems = tuple(dict.fromkeys(terms(text) or terms(text.upper())))[:_MOST_TERMS]
        counts = self.view.word_counts([*stems, *_KINDS])
        vector = None
        try:
            vector = self.embedder.embed([as_prose(text)]).vectors[0]
        except ModelError as error:
            self.notices.append(words_only_notice(str(error)))
        return Query(text, stems, vector, counts)


def check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InputError(f"{name}: give a number from {lowest} to {highest:,}")


def check_among(name: str, values: Collection[str], allowed: Collection[str]) -> None:
    if isinstance(values, str):
        raise InputError(f"{name}: give a list")
    for value in values:
        if value not in allowed:
            raise InputError(f"{name}: {value!r:.60} is not one of {', '.join(allowed)}")


def parse_time_bound(
    name: str, value: object, read: Callable[[object], datetime]
) -> datetime | None:
    """Parse an optional date with `read`, and raise `InputError` if it is not one."""
    try:
        return None if value is None else read(value)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


@dataclass(frozen=True, slots=True)
class SearchFilters:
    """Conditions that are applied before the nearest notes are chosen."""

    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    kinds: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """Keys that a note must all have."""
    after: datetime | None = None
    before: datetime | None = None

    @classmethod
    def checked(
        cls,
        domain: DomainName | None,
        kinds: Collection[str],
        tags: Collection[str],
        repo: str | None,
        path: str | None,
        service: str | None,
        after: object,
        before: object,
    ) -> Self:
        check_among("domain", [domain] if domain else [], DOMAIN_NAMES)
        domains = (domain,) if domain else DOMAIN_NAMES
        known = dict.fromkeys(kind for name in domains for kind in DOMAINS[name].kinds)
        check_among("kinds", kinds if isinstance(kinds, str) else {*kinds} - {*ASIDE_KINDS}, known)
        if isinstance(tags, str):
            raise InputError("tags: give a list")
        labels = [attribute_key("tag", tag) for tag in tags]
        labels += [
            attribute_key(name, value)
            for name, value in (("repo", repo), ("service", service))
            if value
        ]
        labels += [touches_key(posixpath.normpath(path))] if path else []
        start = parse_time_bound("after", after or None, times.moment)
        end = parse_time_bound("before", before or None, times.end_of)
        return cls(domains, tuple(kinds), tuple(map(replace_surrogates, labels)), start, end)

    def filters(self, view: View) -> list[Filter]:
        ids = None
        if self.labels:
            found = view.lookup(self.labels, ALL)
            ids = frozenset.intersection(*(frozenset(found.get(key, ())) for key in self.labels))
            if view.scope.as_of or view.scope.partial:
                ids = frozenset(n.id for n in view.notes(ids).values() if self._has_labels(view, n))
        wheres = (Filter(d, self.kinds, self.after, self.before, ids) for d in self.domains)
        return [view.limit_to_scope(where) for where in wheres]

    def _has_labels(self, view: View, note: Note) -> bool:
        """Return whether a note, as this viewer sees it, has the labels.

        The store indexes a note as it reads now, which may include a label that came later.
        """
        entry = view.stamped[note.id].entry
        if note.version == entry.latest.version and not (entry.revisions or view.scope.partial):
            return True
        return keys_of(entry.but(latest=note, revisions=())).issuperset(self.labels)
