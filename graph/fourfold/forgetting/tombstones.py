"""Keeping purged notes out.

A store refuses to write one, which is the right answer to a single `add`. A batch should pass over
it and store the rest: call `record` here in place of `intake.record`.
"""

from collections.abc import Iterable, Iterator

from fourfold.model.replies import Recorded
from fourfold.model.times import Clock
from fourfold.stores.interface import Store
from fourfold.writing import intake
from fourfold.writing.admission import Admitted


def without_purged(store: Store, project: str, admitted: Iterable[Admitted]) -> Iterator[Admitted]:
    purged = store.tombstones(project)
    return (one for one in admitted if one.id not in purged)


def record(store: Store, project: str, admitted: Iterable[Admitted], clock: Clock) -> Recorded:
    """The reply has an id for every draft. A purged one counts as unchanged."""
    ids: list[str] = []

    def noting() -> Iterator[Admitted]:
        for one in admitted:
            ids.append(one.id)
            yield one

    stored = intake.record(store, project, without_purged(store, project, noting()), clock)
    return stored.but(ids=ids, unchanged=len(ids) - stored.new - stored.changed)
