"""Retires the commits that have left a repository's history, as after a rebase.

A clone may lack a commit merely because it has not fetched it yet. So a commit is retired only when
there is evidence that it was dropped.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

from fourfold import InputError
from fourfold.memory import MemoryAPI
from fourfold.model.replies import Detail
from fourfold_services.git import reachability
from fourfold_services.git.position import Position, existing_commits
from fourfold_services.ingest.bookmarks import Bookmarks, CloneMark, HistoryMark, PublishedMark
from fourfold_services.ingest.targets import Target


def retire_dropped(memory: MemoryAPI, target: Target, position: Position, read: HistoryMark) -> int:
    """Retire the dropped commits, and return how many there were.

    Call this before new commits are recorded. `read` is how far the last run got.
    """
    root, bookmarks = target.root, Bookmarks(memory, target.repo)
    before, last = bookmarks.clones().get(target.clone_id, CloneMark()), bookmarks.published()
    published = reachability.published_tip(root, position)
    seen = {*filter(None, [read.head]), *read.merged, *before.unpublished}
    if position.cut:
        # In a shallow clone, commits that are older than its depth also look abandoned.
        dropped = reachability.abandoned_in_shallow_clone(
            root, existing_commits(root, seen), position
        )
    else:
        dropped = reachability.abandoned_commits(root, existing_commits(root, seen))
        if reachability.fetches_every_branch(root):
            dropped |= set(before.unpublished) - set(existing_commits(root, before.unpublished))
    ids = {note.id for note in _commit_notes(memory, dropped)}

    now = published and PublishedMark(
        tips=(published,),
        committed=reachability.commit_time(root, published),
        place=target.clone_id,
    )
    # Bookmarks of an earlier release do not tell published commits from unpublished ones.
    last = last or (None if read.cut else PublishedMark(tips=read.merged))
    if now and last and not reachability.contains(root, now.tips[0], last.tips):
        if position.cut or not _was_rewritten(memory, target, now, last):
            now = None
        else:
            ids |= _ids_not_in_history(memory, target, bookmarks)
    retired = memory.retire(ids) if ids else 0

    if now and now.tips != (bookmarks.published() or PublishedMark()).tips:
        bookmarks.save_published(now)
    mark = CloneMark(
        unpublished=reachability.unpublished_commits(root, position, published, before.unpublished)
    )
    if mark != before:
        bookmarks.save_clone(target.clone_id, mark)
    return retired


def _was_rewritten(
    memory: MemoryAPI, target: Target, now: PublishedMark, last: PublishedMark
) -> bool:
    """Whether the default branch was rewritten, as opposed to this clone being behind."""
    never_shared = not any("/" in name for name in (target.repo, *target.aliases))
    if now.place == last.place or (never_shared and not reachability.has_remote(target.root)):
        return True
    # The tip of a clone that is behind has been read before, unless only a folder was ingested.
    read = any(
        n.source == "git" and not n.strings("branch") for n in _commit_notes(memory, now.tips)
    )
    if read or now.committed < last.committed:
        return False
    return "" in Bookmarks(memory, target.repo).histories() or 0 < last.committed < now.committed


def _ids_not_in_history(memory: MemoryAPI, target: Target, bookmarks: Bookmarks) -> set[str]:
    """Return the ids of the stored commits that this clone's branches no longer lead to.

    Commits that other clones have not pushed yet are left for those clones to retire.
    """
    others = (mark for place, mark in bookmarks.clones().items() if place != target.clone_id)
    kept = reachability.reachable_commits(target.root) | {
        sha for mark in others for sha in mark.unpublished
    }
    return {id for sha, id in memory.merged_commits(target.repo).items() if sha not in kept}


def _commit_notes(memory: MemoryAPI, shas: Collection[str]) -> Iterable[Detail]:
    """Yield the notes of these commits. One that never touched the ingested folder has none."""
    for sha in shas:
        with suppress(InputError):
            yield from (note for note in memory.get([sha]) if note.kind == "commit")
