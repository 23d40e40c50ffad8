"""Finds the reasons that an edit or a diff would undo."""

from pathlib import Path

from fourfold.memory import MemoryAPI
from fourfold.model.changes import Reason


class Guard:
    """Keeps what it has read of one checkout's history, so keep it for as long as the process runs.

    Each method returns the most pressing reason first, and none from a private note. It raises
    `FourfoldError` if git or the store fails.
    """

    def __init__(self, root: Path) -> None:
        self._root = root

    def prepare(self, path: str) -> None:
        """Read a file's history now, so that an edit of it is answered sooner."""

    def check_edit(self, memory: MemoryAPI, path: str, before: str, after: str) -> list[Reason]:
        """Return the reasons for an edit that is not made yet.

        Args:
            memory: The project's memory.
            path: The file, relative to the checkout's root.
            before: Its whole present text, which is empty for a new file.
            after: Its whole text after the edit.
        """
        return []

    def check_working_tree(self, memory: MemoryAPI) -> list[Reason]:
        """Return the reasons for all that differs from the last commit."""
        return []
