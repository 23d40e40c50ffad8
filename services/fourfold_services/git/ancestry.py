"""Finds the commits that a merge brought in."""

import heapq
from functools import cached_property
from pathlib import Path

from fourfold_services.git.commands import output_lines


class Ancestry:
    """The commit graph, held in memory: a git process for each of thousands of merges takes
    minutes.
    """

    def __init__(self, root: Path, head: str) -> None:
        self._root = root
        self._head = head

    @cached_property
    def _graph(self) -> dict[str, tuple[int, list[str]]]:
        """Each commit's rank, which is lower than its parents', and those parents."""
        rows = output_lines(self._root, "rev-list", "--date-order", "--parents", self._head, "--")
        return {shas[0]: (rank, shas[1:]) for rank, shas in enumerate(map(str.split, rows))}

    def brought_in(self, merge: str, limit: int) -> list[str]:
        """Return the commits that this merge added to its first parent, oldest first.

        Other merges are left out. If there are more than `limit` commits, none is returned.
        """
        graph = self._graph
        parents = graph[merge][1]
        new = set(parents[1:]) - set(parents[:1])
        seen = set(parents)
        queue = sorted((graph[sha][0], sha) for sha in seen)
        found: list[str] = []
        while new and len(found) <= limit:
            _, sha = heapq.heappop(queue)
            own_parents = set(graph[sha][1])
            if sha in new:
                new.remove(sha)
                new |= own_parents - seen
                if len(own_parents) < 2:
                    found.append(sha)
            else:
                new -= own_parents
            for parent in own_parents - seen:
                heapq.heappush(queue, (graph[parent][0], parent))
            seen |= own_parents
        return found[::-1] if len(found) <= limit else []
