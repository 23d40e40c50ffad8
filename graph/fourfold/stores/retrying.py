"""Retrying an operation that lost a race with another writer."""

import math
import sys
from collections.abc import Callable
from typing import TypeVar

from fourfold.errors import StoreError
from fourfold.stores.records import StaleError

T = TypeVar("T")

#: Each failed attempt means that another writer succeeded, so only extreme contention uses them up.
_CONFLICT_ATTEMPTS = 40
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5


def retry_on_conflict(attempt: Callable[[], T]) -> T:
    """Run a function that reads and then commits, again and again until its commit is not stale.

    Raises:
        StoreError: Every attempt raised StaleError.
    """
    try:
        return retry(attempt, lambda e: isinstance(e, StaleError), attempts=_CONFLICT_ATTEMPTS)
    except StaleError:
        raise StoreError("other writers keep changing the same notes; try again") from None


def retry(
    attempt: Callable[[], T],
    is_transient: Callable[[BaseException], bool],
    *,
    attempts: int = sys.maxsize,
    seconds: float = math.inf,
) -> T:
    """Retry after transient errors, with growing random pauses. At a limit, raise the last one."""
    try:
        return attempt()
    except Exception as error:
        if not is_transient(error):
            raise
    import tenacity  # Importing it takes 13 ms, which a first attempt that succeeds need not pay.

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(is_transient),
        wait=tenacity.wait_random_exponential(multiplier=_FIRST_PAUSE, max=_LONGEST_PAUSE),
        stop=tenacity.stop_after_attempt(attempts - 1) | tenacity.stop_after_delay(seconds),
        reraise=True,
    )
    return retrying(attempt)
