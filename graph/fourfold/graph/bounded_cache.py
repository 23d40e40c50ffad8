"""A cache that is bounded by size, and that other threads may drop from while it is filled."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

V = TypeVar("V")

#: Roughly. Of notes, that is about 4,000 short ones.
MOST_BYTES = 20_000_000


class BoundedCache(Generic[V]):
    """Values by note or term. When full, it lets the older half go."""

    def __init__(self, size: Callable[[V], int], most: int = MOST_BYTES) -> None:
        self._size, self._most = size, most
        self._lock = threading.Lock()
        self._newer: dict[str, V] = {}
        self._older: dict[str, V] = {}
        self._bytes = self._drops = 0

    def get(
        self, keys: Iterable[str], fetch: Callable[[list[str]], Mapping[str, V]]
    ) -> dict[str, V]:
        drops, newer, older = self._drops, self._newer, self._older
        found, missing, again = {}, [], {}
        for key in keys:
            if (value := newer.get(key)) is not None:
                found[key] = value
            elif (value := older.get(key)) is not None:
                again[key] = value
            else:
                missing.append(key)
        if missing:
            again |= fetch(missing)
        if again:
            self._keep(again, drops)
        return found | again

    def drop(self, keys: Iterable[str] | None) -> None:
        with self._lock:
            self._drops += 1
            if keys is None:
                self._newer, self._older, self._bytes = {}, {}, 0
            for key in keys or ():
                self._newer.pop(key, None)
                self._older.pop(key, None)

    def widen(self, more: int) -> None:
        with self._lock:
            self._most += more
            if self._bytes > self._most // 2:
                self._newer, self._bytes = {}, 0
            if more < 0:
                self._older = {}

    def _keep(self, values: dict[str, V], drops: int) -> None:
        with self._lock:
            if drops != self._drops:
                return  # They may have been read before the commit that another thread has seen.
            for key, value in values.items():
                if self._bytes > self._most // 2:
                    self._newer, self._older, self._bytes = {}, self._newer, 0
                self._newer[key] = value
                self._bytes += self._size(value)
