"""What one person's checkout may not change in the memory that a whole team reads."""

import time

from fourfold_services.git.commands import ask
from fourfold_services.git.position import Position, edited_since_default_branch
from fourfold_services.ingest.bookmarks import Bookmarks, NewestMark
from fourfold_services.ingest.survey import Survey
from fourfold_services.ingest.targets import Target

UNMERGED = "differs from the default branch, so it is read once merged"


def is_outdated(bookmarks: Bookmarks, target: Target, position: Position) -> bool:
    """Whether someone has ingested a later state of the default branch. If not, this is it now."""
    dates = ask(target.root, "show", "--no-patch", "--format=%ct", *position.merged_tips, "--")
    ours, newest = max(map(int, (dates or "0").split())), bookmarks.newest()
    if position.merged_tips and newest and ours < newest.committed:
        return True
    if position.merged_tips and (newest is None or ours > newest.committed):
        bookmarks.save_newest(NewestMark(committed=min(ours, int(time.time()))))
    return False


def hold_back(survey: Survey, target: Target, position: Position) -> None:
    """Leave alone each file of the default branch that is edited, moved or deleted here."""
    differing = edited_since_default_branch(target.root, position)
    survey.listing.out_of_reach |= dict.fromkeys(differing, UNMERGED)
    survey.found = [file for file in survey.found if file.path not in differing]
