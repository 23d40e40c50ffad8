"""Runs one ingest, from the paths that were named to its report."""

from collections.abc import Sequence
from pathlib import Path

from fourfold import Memory
from fourfold.memory import MemoryAPI
from fourfold.model.times import now
from fourfold_services.config.sources import IssueTypes, SourceSettings
from fourfold_services.git.position import Position, is_partial
from fourfold_services.ingest.bookmarks import Bookmarks
from fourfold_services.ingest.commits import sync_commits
from fourfold_services.ingest.report import IngestReport, Progress, ReportBuilder
from fourfold_services.ingest.targets import Target, identify_target, targets_of


def ingest(
    memory: MemoryAPI,
    paths: Sequence[Path],
    progress: Progress | None = None,
    settings: SourceSettings | None = None,
) -> IngestReport:
    """Read what has changed in repositories, folders or files, then embed and link it.

    It can be interrupted at any point, and the next call continues from there.

    Args:
        memory: The memory to write to, local or the team's service.
        paths: Repositories, folders or files.
        progress: Called with each stage's name, how much of it is done, and its total.
        settings: The issue types to use. By default, those of the last run.

    Returns:
        What was read and skipped, and notices for the user.

    Raises:
        InputError: A path does not exist, or git cannot read its repository.
    """
    # The parsers take a tenth of a second to load, and every question imports this package.
    from fourfold_services.ingest.files import FileSync
    from fourfold_services.ingest.history import finish_history, sync_history
    from fourfold_services.ingest.reader_registry import ReaderRegistry
    from fourfold_services.sources import plugins

    registry = ReaderRegistry(plugins.load(), _issue_types(memory, settings))
    report = ReportBuilder(progress)
    # Anything but a `Memory` is a client of the team's service.
    shared = not isinstance(memory, Memory)
    read = []
    for named in targets_of(paths):
        target, position = identify_target(memory, named)
        read.append((target, position))
        report.notices += _caveats(target, position)
        FileSync(memory, target, report, now(), registry).run(position, shared=shared)
        if position:
            sync_commits(memory, target, position, report)
            sync_history(memory, target, position, settings, report)
    report.notices += registry.plugins.faults.values()
    report.notices += memory.catch_up(progress)
    finish_history(memory, read, settings, report)
    return report.build()


def _issue_types(memory: MemoryAPI, settings: SourceSettings | None) -> IssueTypes:
    """Return the issue types to use, and remember them.

    Without settings, those of the last run apply, since other types would retire tickets.
    """
    bookmarks = Bookmarks(memory, "")
    last = bookmarks.settings()
    if settings and settings.issue_types != last.issue_types:
        bookmarks.save_settings(SourceSettings(issue_types=settings.issue_types))
    return (settings or last).issue_types


def _caveats(target: Target, position: Position | None) -> list[str]:
    """Return notices about what cannot be read from this target, such as a shallow clone's past."""
    if position is None:
        why = "has no commits yet" if target.in_git else "is not in a git repository"
        return [f"{target.repo} {why}, so only files were read."]
    caveats = []
    if position.cut:
        caveats.append(
            f"{target.repo} is a shallow clone, so older commits are missing: "
            "run `git fetch --unshallow` and ingest again."
        )
    if is_partial(target.root):
        caveats.append(
            f"{target.repo} is a partial clone, so a file that was renamed and edited in one "
            "commit counts as a new file."
        )
    if position.unmerged:
        caveats.append(
            f"{target.repo} has work that is not on the default branch ({position.branch}). "
            "It can be found, but revises nothing until it is merged and ingested again."
        )
    return caveats
