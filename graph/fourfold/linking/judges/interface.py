"""The interface of a judge."""

from typing import Protocol

from fourfold.graph.unit_of_work import UnitOfWork


class Judge(Protocol):
    """Decides the links of new or changed notes."""

    def rule(self, work: UnitOfWork, ids: list[str]) -> None:
        """Add to a unit of work the links that these notes should have.

        It runs outside any transaction, and is run again if the notes changed meanwhile. The
        revisions and findings that follow from the links are added afterwards, by the same rules
        for all judges.

        Args:
            work: Reads the graph, and collects the changes.
            ids: The notes to judge.
        """
