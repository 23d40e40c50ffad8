"""Records a repository's new commits, and retires those that have left its history."""

from itertools import islice, repeat

from fourfold.memory import MemoryAPI
from fourfold_services.git.ancestry import Ancestry
from fourfold_services.git.log import count_commits, list_commits
from fourfold_services.git.patches import changed_lines
from fourfold_services.git.position import Position, existing_commits, is_partial
from fourfold_services.ingest.bookmarks import Bookmarks, HistoryMark
from fourfold_services.ingest.dropped_commits import retire_dropped
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.git import commits
from fourfold_services.sources.git.changed_names import MOST_LINES, changed_names, explains

#: Commits per write. An interruption loses under a second of work, and other writers never wait
#: long for the store.
BATCH = 500
STAGE = "Reading commits"
#: Raise it when a commit's draft gains something, and the next ingest reads all commits again.
_EDITION = 1


def sync_commits(
    memory: MemoryAPI, target: Target, position: Position, report: ReportBuilder
) -> None:
    bookmarks = Bookmarks(memory, target.repo)
    mark = bookmarks.histories().get(target.scope, HistoryMark())
    reached = HistoryMark(
        merged=position.merged_tips,
        head=position.head,
        branch=position.branch if position.unmerged else "",
        cut=position.cut,
        edition=_EDITION,
    )
    report.retired += retire_dropped(memory, target, position, mark)
    if mark != reached:
        # A shallow clone that has been deepened has new commits below those that were read.
        deepened = mark.cut and mark.cut != position.cut
        merged = (
            ()
            if deepened or mark.edition != _EDITION
            else tuple(existing_commits(target.root, mark.merged))
        )
        _record(memory, target, position, merged, report)
        bookmarks.save_history(target.scope, reached)
    report.count_notes(
        repeat("commit", count_commits(target.root, [position.head], target.git_scope))
    )


def _record(
    memory: MemoryAPI,
    target: Target,
    position: Position,
    merged: tuple[str, ...],
    report: ReportBuilder,
) -> None:
    """Record the commits that are not ancestors of `merged`.

    Unmerged commits are read on every run, because a merge removes their `branch` attribute.
    """
    revisions = [position.head, *(f"^{sha}" for sha in merged)]
    total, done = count_commits(target.root, revisions, target.git_scope), 0
    ancestry = Ancestry(target.root, position.head)
    unread = list_commits(target.root, revisions, target.git_scope)
    # A partial clone would download every old file for its diffs.
    has_diffs = total and not is_partial(target.root)
    if total:
        report.progress(STAGE, done, total)
    while batch := list(islice(unread, BATCH)):
        explained = [
            c.sha for c in batch if has_diffs and c.sha not in position.cut and explains(c)
        ]
        diffs = changed_lines(target.root, explained, MOST_LINES)
        names = {sha: changed_names(lines) for sha, lines in diffs.items()}
        recorded = memory.record(
            commits.commit_draft(
                c, target.repo, position, ancestry, target.aliases, names.get(c.sha, ())
            )
            for c in batch
        )
        report.new += recorded.new
        report.changed += recorded.changed
        # Parents come first, so once a commit is recorded, all its ancestors are too.
        if last := [commit.sha for commit in batch if commit.sha not in position.unmerged][-1:]:
            so_far = HistoryMark(
                merged=tuple(dict.fromkeys((*merged, *last))), cut=position.cut, edition=_EDITION
            )
            Bookmarks(memory, target.repo).save_history(target.scope, so_far)
        done += len(batch)
        report.progress(STAGE, done, max(done, total))
