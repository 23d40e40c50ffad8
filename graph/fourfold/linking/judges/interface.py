"""What every judge does."""

from typing import Protocol

from fourfold.graph.unit_of_work import UnitOfWork


class Judge(Protocol):
    def rule(self, space: UnitOfWork, ids: list[str]) -> None:
        """Put what should be believed about these notes into the workspace.

        It runs outside any transaction, and again if the notes changed meanwhile. The revisions
        and findings that follow from links are added afterwards, by the same rules for all judges.
        """
