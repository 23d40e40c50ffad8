"""Retiring the commits that have left a repository's history.

A commit that a clone lacks may only not have reached it. So each case needs a sign that it is gone.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

from fourfold import InputError, Memory
from fourfold.model.replies import Detail
from fourfold_services.git import reachability
from fourfold_services.git.position import Position, present
from fourfold_services.ingest.bookmarks import Bookmarks, CloneMark, HistoryMark, PublishedMark
from fourfold_services.ingest.targets import Target


def retire_dropped(memory: Memory, target: Target, position: Position, read: HistoryMark) -> int:
    """Call it before new commits are recorded. `read` is how far the last run got."""
    root, bookmarks = target.root, Bookmarks(memory, target.repo)
    before, last = bookmarks.clones().get(target.place, CloneMark()), bookmarks.published()
    published = reachability.published_tip(root, position)
    seen = {*filter(None, [read.head]), *read.merged, *before.unpublished}
    if position.cut:
        # To a shallow clone, whatever has sunk below its depth looks abandoned.
        dropped = reachability.abandoned_above_cut(root, present(root, seen), position)
    else:
        dropped = reachability.abandoned(root, present(root, seen))
        if reachability.fetches_every_branch(root):
            dropped |= set(before.unpublished) - set(present(root, before.unpublished))
    ids = {note.id for note in _stored(memory, dropped)}

    now = published and PublishedMark(
        tips=(published,), committed=reachability.committed(root, published), place=target.place
    )
    # An earlier release did not tell what was published from what was not.
    last = last or (None if read.cut else PublishedMark(tips=read.merged))
    if now and last and not reachability.contains(root, now.tips[0], last.tips):
        if position.cut or not _is_later(memory, target, now, last):
            now = None
        else:
            ids |= _not_in_history(memory, target, bookmarks)
    retired = memory.retire(ids) if ids else 0

    if now and now.tips != (bookmarks.published() or PublishedMark()).tips:
        bookmarks.save_published(now)
    mark = CloneMark(
        unpublished=reachability.unpublished(root, position, published, before.unpublished)
    )
    if mark != before:
        bookmarks.save_clone(target.place, mark)
    return retired


def _is_later(memory: Memory, target: Target, now: PublishedMark, last: PublishedMark) -> bool:
    """Whether the default branch was rewritten, as opposed to this clone being behind."""
    never_shared = not any("/" in name for name in (target.repo, *target.aliases))
    if now.place == last.place or (never_shared and not reachability.has_remote(target.root)):
        return True
    # A clone that is behind stands on a commit that was read, unless only a part was.
    read = any(n.source == "git" and not n.strings("branch") for n in _stored(memory, now.tips))
    if read or now.committed < last.committed:
        return False
    return "" in Bookmarks(memory, target.repo).histories() or 0 < last.committed < now.committed


def _not_in_history(memory: Memory, target: Target, bookmarks: Bookmarks) -> set[str]:
    """What other clones have not pushed yet is theirs to retire."""
    others = (mark for place, mark in bookmarks.clones().items() if place != target.place)
    kept = reachability.reachable(target.root) | {
        sha for mark in others for sha in mark.unpublished
    }
    return {id for sha, id in memory.merged_commits(target.repo).items() if sha not in kept}


def _stored(memory: Memory, shas: Collection[str]) -> Iterable[Detail]:
    """A commit has no note if it never touched the part of the repository that was read."""
    for sha in shas:
        with suppress(InputError):
            yield from (note for note in memory.get([sha]) if note.kind == "commit")
