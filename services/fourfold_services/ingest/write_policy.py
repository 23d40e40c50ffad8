"""What one person's checkout may not change in the memory that a whole team reads."""

import time

from fourfold_services.git.commands import ask, fields
from fourfold_services.git.paths import printable
from fourfold_services.git.position import Position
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
    differing: set[str] = set()
    for tip in position.merged_tips:
        options = ("diff", "-z", "--name-status", "-M", "--no-relative", "--diff-filter=a")
        listed = iter(fields(target.root, *options, tip, "--"))
        for status in listed:
            differing.update(printable(next(listed)) for _ in range(2 if status[:1] == b"R" else 1))
    survey.listing.out_of_reach |= dict.fromkeys(differing, UNMERGED)
    survey.found = [file for file in survey.found if file.path not in differing]
