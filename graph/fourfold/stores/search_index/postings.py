"""An inverted index: which passages contain each term, and how often."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from fourfold.stores.search_index.vectors import Positions

#: An entry packs a passage's position with the term's count, which gets this many low bits. BM25
#: saturates at lower counts than those can hold.
_BITS = 5
_MOST_TIMES = 2**_BITS - 1
#: The memory that a term takes apart from its entries, measured in entries.
_OVERHEAD = 50


class Postings:
    def __init__(self, *, complete: bool) -> None:
        """A `complete` index covers every term. Others cover only those given to `load_term`."""
        self.complete, self.size = complete, 0
        self._entries: dict[str, array[int]] = {}

    def add(self, positions: Iterable[int], texts: Iterable[str]) -> None:
        entries, complete = self._entries, self.complete
        for position, text in zip(positions, texts, strict=True) if complete or entries else ():
            stems, entry = text.split(" "), position << _BITS
            distinct = dict.fromkeys(stems, 1)
            for term, times in (
                distinct if len(distinct) == len(stems) else Counter(stems)
            ).items():
                if (held := entries.get(term)) is None:
                    if not complete:
                        continue
                    held = entries[term] = array("I")
                    self.size += _OVERHEAD
                held.append(entry + (times if times < _MOST_TIMES else _MOST_TIMES))
                self.size += 1

    def unknown(self, terms: Iterable[str]) -> set[str]:
        return set() if self.complete else {t for t in terms if t and t not in self._entries}

    def load_term(self, term: str, positions: Positions, times: Positions) -> None:
        entries = (positions << _BITS) + np.minimum(times, _MOST_TIMES)
        self._entries[term] = array("I", entries.astype(np.uintc).tobytes())
        self.size += len(positions) + _OVERHEAD

    def count(self, terms: Iterable[str]) -> int:
        return sum([len(self._entries.get(term, ())) for term in terms])

    def read(
        self, queries: Sequence[Sequence[str]]
    ) -> tuple[Positions, Positions, Positions, Positions]:
        """Read the entries for the terms of some queries, as four arrays.

        The first two have an item for each term of each query: the query's number, and how many
        passages contain the term. The last two have an item for each of those passages: its
        position, and the count.
        """
        lists = [
            (number, held)
            for number, terms in enumerate(queries)
            for term in dict.fromkeys(terms)
            if term and (held := self._entries.get(term))
        ]
        entries = np.frombuffer(b"".join([held for _, held in lists]), np.uintc).astype(np.int64)
        numbers = np.array([number for number, _ in lists], np.int64)
        counts = np.array([len(held) for _, held in lists], np.int64)
        return numbers, counts, entries >> _BITS, entries & _MOST_TIMES
