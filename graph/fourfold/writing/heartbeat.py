"""Renews a lease for as long as its work takes."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from fourfold.errors import StoreError
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Lease, StaleError

_BEATS_PER_LEASE = 3


@contextmanager
def heartbeat(store: Store, project: str, lease: Lease, jobs: Sequence[Job]) -> Iterator[None]:
    """Renew the lease on some jobs from a background thread, until the block ends.

    Without this, two processes on a slow machine would take one long batch from each other for
    ever. A failed renewal is ignored here, because the work's own commit will detect it.
    """
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(lease.seconds / _BEATS_PER_LEASE):
            with suppress(StaleError, StoreError):
                store.commit(project, Change(lease=lease, held=jobs))

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
