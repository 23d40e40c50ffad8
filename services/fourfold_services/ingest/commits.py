"""Recording the commits that are new."""

from itertools import islice, repeat

from fourfold import Memory
from fourfold_services.git.ancestry import Ancestry
from fourfold_services.git.log import count_commits, list_commits
from fourfold_services.git.position import Position, present
from fourfold_services.ingest.bookmarks import Bookmarks, HistoryMark
from fourfold_services.ingest.dropped import retire_dropped
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.git import commits

#: An interruption loses under a second of work, and other writers never wait long for the store.
BATCH = 500
STAGE = "Reading commits"


def sync_commits(memory: Memory, target: Target, position: Position, tally: ReportBuilder) -> None:
    bookmarks = Bookmarks(memory, target.repo)
    mark = bookmarks.histories().get(target.scope, HistoryMark())
    reached = HistoryMark(
        merged=position.merged_tips,
        head=position.head,
        branch=position.branch if position.unmerged else "",
        cut=position.cut,
    )
    tally.retired += retire_dropped(memory, target, position, mark)
    if mark != reached:
        # A shallow clone that has been deepened has new commits below those that were read.
        deepened = mark.cut and mark.cut != position.cut
        merged = () if deepened else tuple(present(target.root, mark.merged))
        _record(memory, target, position, merged, tally)
        bookmarks.save_history(target.scope, reached)
    tally.hold(repeat("commit", count_commits(target.root, [position.head], target.git_scope)))


def _record(
    memory: Memory,
    target: Target,
    position: Position,
    merged: tuple[str, ...],
    tally: ReportBuilder,
) -> None:
    """Unmerged commits are read each time: a merge takes away their `branch`."""
    revisions = [position.head, *(f"^{sha}" for sha in merged)]
    total, done = count_commits(target.root, revisions, target.git_scope), 0
    ancestry = Ancestry(target.root, position.head)
    unread = list_commits(target.root, revisions, target.git_scope)
    if total:
        tally.progress(STAGE, done, total)
    while batch := list(islice(unread, BATCH)):
        recorded = memory.record(
            commits.transform(c, target.repo, position, ancestry, target.aliases) for c in batch
        )
        tally.new += recorded.new
        tally.changed += recorded.changed
        # Parents come first, so any commit that is recorded vouches for its ancestors.
        if last := [commit.sha for commit in batch if commit.sha not in position.unmerged][-1:]:
            so_far = HistoryMark(merged=tuple(dict.fromkeys((*merged, *last))), cut=position.cut)
            Bookmarks(memory, target.repo).save_history(target.scope, so_far)
        done += len(batch)
        tally.progress(STAGE, done, max(done, total))
