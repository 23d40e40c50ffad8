"""Finds a file of the working tree, and its lines, in the last commit."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold_services.git.commands import output_or_none
from fourfold_services.git.hunks import Hunk, Patch, hunks_between, line_before
from fourfold_services.git.position import head_of
from fourfold_services.lines.history import History
from fourfold_services.lines.matching import earlier_in_file
from fourfold_services.lines.places import Place
from fourfold_services.lines.tokens import tokens_of


@dataclass(frozen=True)
class Committed:
    head: str
    path: str
    hunks: Sequence[Hunk]
    """From the committed text to the one on disk."""

    def is_edited(self, line: int) -> bool:
        return isinstance(line_before(self.hunks, line), Hunk)

    def number_of(self, line: int) -> int | None:
        """Return the committed line that a line on disk is, or was made from."""
        if isinstance(hunk := line_before(self.hunks, line), int):
            return hunk
        index, nothing_else = line - hunk.new, Patch(self.path, self.path, "", "", b"")
        earlier = earlier_in_file(nothing_else, hunk, index, set(tokens_of(hunk.added[index])))
        return earlier.line if earlier else None


def find_committed(history: History, place: Place) -> Committed | None:
    if not (head := head_of(history.root)):
        return None
    path = place.path
    if history.lines(head, path) is None:
        options = ("-z", "-M", "--name-status", "--diff-filter=R", head, "--")
        renames = (output_or_none(history.root, "diff", *options) or "").split("\0")
        path = dict(zip(renames[2::3], renames[1::3], strict=False)).get(path, path)
    lines = history.lines(head, path)
    return Committed(head, path, hunks_between(lines, place.text)) if lines else None
