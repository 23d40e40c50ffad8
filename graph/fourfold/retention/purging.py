"""Erases notes permanently, together with everything that contains their text."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial

from fourfold.retention.purge_plan import PurgePlan
from fourfold.retention.reports import Purge
from fourfold.stores.interface import Store
from fourfold.stores.records import Change
from fourfold.stores.retrying import retry_on_conflict

#: Whether the caller may reach the notes of an owner. The owner of a shared note is None.
OwnerFilter = Callable[[str | None], bool]

_ALWAYS_BEYOND_REACH = (
    "other projects, and the exports, vaults and backups that were made before now",
    "git history that was pushed, synced notes included, and other clones until they sync",
    "transcripts, and whatever an agent or an LLM provider has already been sent",
)


def purge(
    store: Store,
    project: str,
    wanted: Mapping[str, datetime],
    can_access: OwnerFilter | None,
    *,
    apply: bool,
    beside: Sequence[tuple[Store, str]] = (),
) -> Purge:
    """Purge notes, and report what was erased and what could not be reached.

    Args:
        wanted: The ids to purge, each with the time for its tombstone.
        can_access: Limits whose private notes are reached. None reaches all.
        apply: If False, only report what would happen.
        beside: Other stores and projects to scan for copies.
    """

    def attempt(target: Store, project_name: str, earlier: PurgePlan | None) -> PurgePlan:
        plan = PurgePlan(target, project_name, can_access, Change(erased=dict(wanted)))
        plan.plan(earlier)
        if apply and (project_name == project or plan.erased):
            target.commit(project_name, plan.change)
        return plan

    # Purging an id again finishes a purge that was interrupted.
    again = not wanted.keys().isdisjoint(store.tombstones(project))
    first = retry_on_conflict(partial(attempt, store, project, None))
    # Scan a second time, because a judge may have quoted a note during the first scan. Once the
    # note is erased, none can.
    projects = [*([(store, project)] if apply else []), *beside] if first.erased else []
    plans = [
        first,
        *(retry_on_conflict(partial(attempt, *project_name, first)) for project_name in projects),
    ]
    stores = [store, *(other for other, _ in beside if other is not store)]
    left = [x for one in stores for x in one.scrub()] if apply and (first.erased or again) else []
    erased = {id: entry for plan in plans for id, entry in plan.erased.items()}
    places = (entry.latest.path or entry.latest.url for entry in erased.values())
    sources = [f"its source, {place}" for place in places if place]
    missed = [place for plan in plans for place in plan.beyond_reach]
    return Purge(
        applied=apply,
        erased=tuple(erased),
        absent=tuple(id for id in wanted if id not in erased),
        removed=dict(sum((plan.removed for plan in plans), Counter[str]())),
        still_in=tuple(first.still_in),
        beyond_reach=tuple(dict.fromkeys([*sources, *missed, *left, *_ALWAYS_BEYOND_REACH])),
    )


def combined_report(reports: Sequence[Purge], *, applied: bool) -> Purge:
    return Purge(
        applied=applied,
        erased=tuple(id for report in reports for id in report.erased),
        absent=tuple(id for report in reports for id in report.absent),
        removed=dict(sum((Counter(report.removed) for report in reports), Counter[str]())),
        still_in=tuple(id for report in reports for id in report.still_in),
        beyond_reach=tuple(dict.fromkeys(x for report in reports for x in report.beyond_reach)),
    )
