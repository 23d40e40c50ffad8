"""Finds the words of a question that the project has never used."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from fourfold.graph.view import View
from fourfold.retrieval.query import Query
from fourfold.retrieval.question import MONTHS, identifiers_in
from fourfold.stores.records import Filter
from fourfold.text.words import terms

_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z0-9]{2,}\b(?![._]\w)")
#: What is used or chosen, with no article, is a name even in lower case: "why do we use postgres".
_CHOSEN_NAME = re.compile(
    r"\b(?:us(?:e|es|ing)|cho(?:o?se|osing)|pick(?:ed)?|adopt(?:ed)?|(?:switch|mov)(?:e|ed)? to)"
    r" ([a-z][a-z0-9]{2,})\b(?![._-]\w)"
)
_WORD = re.compile(r"[^\W\d_]{3,}")
#: A figure is no name: the project may well spell it another way.
_HAS_LETTERS = re.compile(r"[-_]*[^\W\d]")
#: An identifier that no candidate has is looked for in this many more notes of each domain.
_SEARCHED = 12


@dataclass(frozen=True, slots=True)
class UnknownWords:
    names: tuple[str, ...]
    """Identifiers and proper names, for which a project would use no other word."""
    words: tuple[str, ...]
    """Ordinary words, which may only be the asker's way to put it."""


def unknown_words(view: View, query: Query, candidates: Collection[str]) -> UnknownWords:
    """Return the question's words that no note has. `candidates` are its best matches."""
    named = [*identifiers_in(query.text), *_PROPER_NAME.findall(query.text)]
    named += _CHOSEN_NAME.findall(query.text)
    names = tuple(
        name
        for name in dict.fromkeys(named)
        if name not in MONTHS
        and _HAS_LETTERS.match(name)
        and not _is_used(view, query, name, candidates)
    )
    words = (
        word
        for word in _WORD.findall(query.text)
        if not any(word in name for name in named) and word not in MONTHS
        if not _is_used(view, query, word, candidates)
    )
    return UnknownWords(names, tuple(dict.fromkeys(words)))


def _is_used(view: View, query: Query, name: str, candidates: Collection[str]) -> bool:
    stems = terms(name)
    if len(stems) <= 1:
        # Only shared notes are counted, and not their revisions.
        return all(map(query.counts.of, stems)) or _any_has(view, candidates, stems)
    if stems[-1] == terms(name.lower())[-1] and re.fullmatch(r"[A-Za-z0-9]+", name):
        # `retryQueue` ends in a stem of its own. Without it, it is also `retry_queue`.
        if query.counts.of(stems[-1]):
            return True
        stems = stems[:-1] if len(stems) > 2 else stems[-1:]
    if _any_has(view, candidates, stems):
        return True
    if not all(map(query.counts.of, stems)):
        return False
    wheres = (view.limit_to_scope(Filter(domain)) for domain in view.scope.domains)
    more = [id for where in wheres for id in view.matching(where, [stems], _SEARCHED)[0]]
    return _any_has(view, more, stems)


def _any_has(view: View, ids: Collection[str], stems: Iterable[str]) -> bool:
    """Return whether one of the notes has these stems in a row."""
    phrase = " ".join(stems)
    if any(
        phrase in passage.terms and f" {phrase} " in f" {passage.terms} "
        for passages in view.passages(ids).values()
        for passage in passages
    ):
        return True
    # A note's description has each stem only once, so it cannot show their order.
    labels = (
        f"{n.title} {n.path} {n.attributes.get('names', '')}" for n in view.notes(ids).values()
    )
    first = phrase[:3]
    return any(f" {phrase} " in f" {' '.join(terms(t))} " for t in labels if first in t.lower())
