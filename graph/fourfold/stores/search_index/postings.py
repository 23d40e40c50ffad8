"""Which passages hold each term, and how often."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from fourfold.stores.search_index.vectors import Places

#: An entry is a passage's place, and below it this many bits of its count. BM25 saturates sooner.
_BITS = 5
_MOST_TIMES = 2**_BITS - 1
#: What a term costs beside its entries, in entries.
_OVERHEAD = 50


class Postings:
    def __init__(self, *, complete: bool) -> None:
        """Unless `complete`, it follows only the terms that it has been taught."""
        self.complete, self.size = complete, 0
        self._entries: dict[str, array[int]] = {}

    def add(self, places: Iterable[int], texts: Iterable[str]) -> None:
        entries, complete = self._entries, self.complete
        for place, text in zip(places, texts, strict=True) if complete or entries else ():
            stems, entry = text.split(" "), place << _BITS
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

    def teach(self, term: str, places: Places, times: Places) -> None:
        entries = (places << _BITS) + np.minimum(times, _MOST_TIMES)
        self._entries[term] = array("I", entries.astype(np.uintc).tobytes())
        self.size += len(places) + _OVERHEAD

    def count(self, terms: Iterable[str]) -> int:
        return sum([len(self._entries.get(term, ())) for term in terms])

    def read(self, queries: Sequence[Sequence[str]]) -> tuple[Places, Places, Places, Places]:
        """For each term of each query, the query's number and how many passages hold the term.
        Then, for all those passages in turn, the place and the count."""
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
