"""Limits what one person's checkout may change in a memory that a whole team reads."""

import time

from fourfold_services.git.commands import output_or_none
from fourfold_services.git.position import Position, edited_since_default_branch
from fourfold_services.ingest.bookmarks import Bookmarks, NewestMark
from fourfold_services.ingest.survey import Survey
from fourfold_services.ingest.targets import Target

UNMERGED = "differs from the default branch, so it is read once merged"


def is_outdated(bookmarks: Bookmarks, target: Target, position: Position) -> bool:
    """Whether someone has ingested a later state of the default branch than this checkout has.

    If not, this checkout's state is saved as the latest.
    """
    dates = output_or_none(
        target.root, "show", "--no-patch", "--format=%ct", *position.merged_tips, "--"
    )
    ours, newest = max(map(int, (dates or "0").split())), bookmarks.newest()
    if position.merged_tips and newest and ours < newest.committed:
        return True
    if position.merged_tips and (newest is None or ours > newest.committed):
        bookmarks.save_newest(NewestMark(committed=min(ours, int(time.time()))))
    return False


def skip_unmerged_edits(survey: Survey, target: Target, position: Position) -> None:
    """Take the default branch's files that are edited, moved or deleted here out of the survey."""
    differing = edited_since_default_branch(target.root, position)
    survey.listing.unavailable |= dict.fromkeys(differing, UNMERGED)
    survey.found = [file for file in survey.found if file.path not in differing]
