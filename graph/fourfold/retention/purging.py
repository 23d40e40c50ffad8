"""Erasing notes for good, with whatever holds their words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial

from fourfold.retention.purge_plan import PurgePlan
from fourfold.retention.reports import Purge
from fourfold.stores.interface import Change, Store
from fourfold.stores.retrying import retry_on_conflict

#: Whether a note of this owner is within reach.
Admits = Callable[[str | None], bool]

_ELSEWHERE = (
    "other projects, and the exports, vaults and backups that were made before now",
    "git history that was pushed, synced notes included, and other clones until they sync",
    "transcripts, and whatever an agent or an LLM provider has already been sent",
)


def purge(
    store: Store,
    project: str,
    wanted: Mapping[str, datetime],
    admits: Admits | None,
    *,
    apply: bool,
    beside: Sequence[tuple[Store, str]] = (),
) -> Purge:
    """`wanted` has the time of each tombstone. The projects `beside` are swept for copies."""

    def attempt(within: Store, home: str, earlier: PurgePlan | None) -> PurgePlan:
        sweep = PurgePlan(within, home, admits, Change(erased=dict(wanted)))
        sweep.plan(earlier)
        if apply and (home == project or sweep.erased):
            within.commit(home, sweep.change)
        return sweep

    # Asking again finishes a purge that was cut short.
    again = not wanted.keys().isdisjoint(store.tombstones(project))
    first = retry_on_conflict(partial(attempt, store, project, None))
    # A judge may have quoted a note while it was looked for. Once it is gone, none can.
    homes = [*([(store, project)] if apply else []), *beside] if first.erased else []
    sweeps = [first, *(retry_on_conflict(partial(attempt, *home, first)) for home in homes)]
    stores = [store, *(other for other, _ in beside if other is not store)]
    left = [x for one in stores for x in one.scrub()] if apply and (first.erased or again) else []
    erased = {id: entry for sweep in sweeps for id, entry in sweep.erased.items()}
    places = (entry.latest.path or entry.latest.url for entry in erased.values())
    sources = [f"its source, {place}" for place in places if place]
    missed = [place for sweep in sweeps for place in sweep.beyond_reach]
    return Purge(
        applied=apply,
        erased=tuple(erased),
        absent=tuple(id for id in wanted if id not in erased),
        removed=dict(sum((sweep.removed for sweep in sweeps), Counter[str]())),
        still_in=tuple(first.still_in),
        beyond_reach=tuple(dict.fromkeys([*sources, *missed, *left, *_ELSEWHERE])),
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
