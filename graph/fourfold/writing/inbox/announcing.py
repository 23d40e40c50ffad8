"""Tracks which findings have been announced, so that each is announced once, by one process."""

from collections.abc import Collection
from datetime import datetime, timedelta

from fourfold.graph.view import View
from fourfold.model.records import Finding, Record
from fourfold.model.scope import Scope
from fourfold.model.times import Moment
from fourfold.stores.interface import Store
from fourfold.stores.records import Change
from fourfold.stores.retrying import retry_on_conflict

_KEY = "announced findings"


class _Announced(Record):
    ids: frozenset[str]
    not_before: Moment | None = None


def claim(store: Store, project: str, now: datetime) -> list[Finding]:
    """Mark the unannounced open findings among shared notes as announced, and return them.

    The first call marks all the project's existing findings, and returns none.
    """

    def attempt() -> list[Finding]:
        stored = store.state(project, _KEY).get(_KEY)
        announced = _Announced.model_validate_json(stored) if stored else None
        if announced and announced.not_before and now < announced.not_before:
            return []
        known = announced.ids if announced else frozenset()
        unannounced = [f for f in store.findings(project, None) if f.id not in known]
        ids = {finding.id for finding in unannounced if finding.state == "open" or not announced}
        if announced and not ids:
            return []
        # A view with no viewer leaves out every finding that involves a private note.
        about = {finding.note for finding in unannounced if finding.id in ids}
        new = [f for f in View(store, Scope(project)).findings(about) if f.id in ids]
        _save(store, project, stored, _Announced(ids=known | ids))
        return sorted(new, key=lambda finding: (finding.since, finding.id)) if announced else []

    return retry_on_conflict(attempt)


def unclaim(
    store: Store, project: str, ids: Collection[str], now: datetime, seconds: float
) -> None:
    """Mark findings as unannounced again, and make `claim` return nothing for `seconds`."""

    def attempt() -> None:
        if stored := store.state(project, _KEY).get(_KEY):
            left = _Announced.model_validate_json(stored).ids - set(ids)
            announced = _Announced(ids=left, not_before=now + timedelta(seconds=seconds))
            _save(store, project, stored, announced)

    retry_on_conflict(attempt)


def _save(store: Store, project: str, before: str | None, announced: _Announced) -> None:
    change = Change(expected_state={_KEY: before}, state={_KEY: announced.model_dump_json()})
    store.commit(project, change)
