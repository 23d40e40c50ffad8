"""Merges the projects of one store into another, as an export and an import would."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from fourfold.model import times
from fourfold.stores.interface import Store
from fourfold.stores.opening import open_store
from fourfold.stores.records import Change
from fourfold.transfer.exports import exporting, reading, restoring
from fourfold.upgrades.running import upgrade_store


def merge_files(source: Path, target: Path) -> None:
    """Merge every project, with its tokens and waiting deliveries.

    Where both stores have a state key, the target's value is kept.
    """
    with closing(open_store(source)) as old, closing(open_store(target)) as new:
        upgrade_store(old, times.now)
        upgrade_store(new, times.now)
        for project in old.projects():
            merge_project(old, new, project)
            own = new.state(project, "")
            rest = Change(
                state={key: v for key, v in old.state(project, "").items() if key not in own},
                queued=[job for job in old.queued(project) if job.stage == "deliver"],
            )
            new.commit(project, rest)


def merge_project(source: Store, target: Store, project: str, moved: Collection[str] = ()) -> None:
    """Merge one project.

    The tombstones of `moved` notes are left out, because an earlier move left them, not a purge.
    """
    export = reading.export_of(exporting.export(source, project))
    export.tombstones = [line for line in export.tombstones if line.id not in moved]
    restoring.restore(target, project, export)


def move_project(source: Store, target: Store, project: str, clock: times.Clock) -> None:
    """Merge a project, then erase it from the source. An interrupted move can be run again."""
    ids = source.ids(project)
    merge_project(source, target, project, moved=target.ids(project))
    source.commit(project, Change(erased=dict.fromkeys(ids, clock())))
    source.scrub()
