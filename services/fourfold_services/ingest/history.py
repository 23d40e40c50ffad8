"""Runs the stages of an ingest that work out notes from a repository's history."""

from collections.abc import Iterable

from fourfold.memory import MemoryAPI
from fourfold.model.times import now
from fourfold_services.config.settings import Settings
from fourfold_services.config.sources import SourceSettings
from fourfold_services.git.position import Position
from fourfold_services.ingest.commit_decisions import sync_commit_decisions
from fourfold_services.ingest.deploys import sync_merge_deploys, sync_releases
from fourfold_services.ingest.last_read import mark_read
from fourfold_services.ingest.postmortems import complete_postmortems
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.targets import Target


def sync_history(
    memory: MemoryAPI,
    target: Target,
    position: Position,
    settings: SourceSettings | None,
    report: ReportBuilder,
) -> None:
    """Record releases, deploys and decisions. They are of a whole repository, not of a folder.

    Without settings, the deploys of merges stay as they are.
    """
    if target.scope:
        return
    sync_releases(memory, target, position, report)
    sync_commit_decisions(memory, target, position, report)
    if isinstance(settings, Settings):
        sync_merge_deploys(memory, target, position, settings.merges_deploy_to, report)


def finish_history(
    memory: MemoryAPI,
    read: Iterable[tuple[Target, Position | None]],
    settings: SourceSettings | None,
    report: ReportBuilder,
) -> None:
    """Add what depends on links, and note when each target was read. Call it after linking."""
    stated = settings.now if isinstance(settings, Settings) else None
    for target, position in read:
        if complete_postmortems(memory, target, position.head if position else ""):
            report.notices += memory.catch_up()
        mark_read(memory, "ingest", target.repo, stated or now())
