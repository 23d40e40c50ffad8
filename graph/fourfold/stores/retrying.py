"""Optimistic concurrency: read, decide, and commit unless something changed meanwhile."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from fourfold.errors import StoreError
from fourfold.stores.interface import StaleError

T = TypeVar("T")

#: Each lost attempt means that another writer won, so this many only run out under a storm.
_ATTEMPTS = 40
_LONGEST_PAUSE = 0.5


def retry_on_conflict(attempt: Callable[[], T]) -> T:
    for number in range(_ATTEMPTS):
        try:
            return attempt()
        except StaleError:
            time.sleep(random.uniform(0, min(_LONGEST_PAUSE, 0.005 * 2**number)))
    raise StoreError("other writers keep changing the same notes; try again")
