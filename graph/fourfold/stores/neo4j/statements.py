"""Joins several queries into one statement, since a round trip costs more than most of them.

Neo4j plans a statement again for each size of list and each null among its parameters. So the
joined statement has one parameter, a map, and is planned once. In a comparison, write the
indexed property on the left: Neo4j does not seek by a bound such as `$all.first <= n.uid`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Read(Generic[T_co]):
    """A query that ends by returning one list, and the function that parses that list.

    The driver spends more on a row than Neo4j spends on finding it, hence the single list.
    """

    query: str
    parameters: Mapping[str, object]
    parse: Callable[[list[Any]], T_co]


class Batch:
    """Collects queries. Add the same ones every time, even with no rows, to keep to one plan."""

    def __init__(self) -> None:
        self.queries: list[str] = []
        self.parameters: dict[str, object] = {}
        """Pass this to the statement as `$all`."""

    def add(self, query: str, /, **parameters: object) -> None:
        number = len(self.queries)
        self.parameters |= {f"{name}_{number}": value for name, value in parameters.items()}
        self.queries.append(with_one_parameter(query, f"_{number}"))


def joined(reads: Sequence[Read[object]]) -> tuple[str, dict[str, object]]:
    """Return a statement that runs reads in order, with a column for each, and its `$all`."""
    batch = Batch()
    for read in reads:
        batch.add(read.query, **read.parameters)
    calls = [f"CALL () {{ {query} AS found_{n} }}" for n, query in enumerate(batch.queries)]
    columns = ", ".join(f"found_{n}" for n in range(len(calls)))
    return "\n".join([*calls, f"RETURN {columns}"]), batch.parameters


@cache
def with_one_parameter(query: str, suffix: str = "") -> str:
    """Rewrite a query to take its parameters from the map `$all`."""
    return re.sub(r"\$(\w+)", rf"$all.\1{suffix}", query)
