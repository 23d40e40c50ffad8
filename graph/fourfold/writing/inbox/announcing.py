"""Which findings the outside has been told of, so that each is told once, by one process."""

from collections.abc import Collection
from datetime import datetime, timedelta

from fourfold.graph.view import View
from fourfold.model.records import Finding, Record
from fourfold.model.scope import Scope
from fourfold.model.times import Moment
from fourfold.stores.interface import Change, Store
from fourfold.stores.retrying import retry_on_conflict

_KEY = "announced findings"


class _Told(Record):
    ids: frozenset[str]
    not_before: Moment | None = None


def claim(store: Store, project: str, now: datetime) -> list[Finding]:
    """The open findings among shared notes that nobody has claimed. The first call claims the
    project's past, and returns none of it."""

    def attempt() -> list[Finding]:
        stored = store.state(project, _KEY).get(_KEY)
        told = _Told.model_validate_json(stored) if stored else None
        if told and told.not_before and now < told.not_before:
            return []
        known = told.ids if told else frozenset()
        untold = [f for f in store.findings(project, None) if f.id not in known]
        ids = {finding.id for finding in untold if finding.state == "open" or not told}
        if told and not ids:
            return []
        # With no viewer, a view leaves out whatever involves a private note.
        about = {finding.note for finding in untold if finding.id in ids}
        new = [f for f in View(store, Scope(project)).findings(about) if f.id in ids]
        _save(store, project, stored, _Told(ids=known | ids))
        return sorted(new, key=lambda finding: (finding.since, finding.id)) if told else []

    return retry_on_conflict(attempt)


def unclaim(
    store: Store, project: str, ids: Collection[str], now: datetime, seconds: float
) -> None:
    def attempt() -> None:
        if stored := store.state(project, _KEY).get(_KEY):
            left = _Told.model_validate_json(stored).ids - set(ids)
            told = _Told(ids=left, not_before=now + timedelta(seconds=seconds))
            _save(store, project, stored, told)

    retry_on_conflict(attempt)


def _save(store: Store, project: str, before: str | None, told: _Told) -> None:
    change = Change(expected_state={_KEY: before}, state={_KEY: told.model_dump_json()})
    store.commit(project, change)
