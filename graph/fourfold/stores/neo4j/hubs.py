"""Reads the best links of a hub, which is a note with thousands, from an index in their order.

A relationship index covers one type, and here one direction. Each is created when a walk first
needs it, so a database without hubs pays for none.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from fourfold.model.records import Link
from fourfold.model.vocabulary import LINK_TYPES
from fourfold.stores.neo4j.clauses import ANY_LINK, LINK_PASSES, Parameters, seek
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.indexes import Index, Indexes
from fourfold.stores.neo4j.names import uid

#: A note with more links than this is a hub. Sorting this many takes Neo4j about as long as the
#: extra round trips for an index.
MOST_SORTED = 500

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

#: Sets the sort properties on links that an earlier release wrote. It returns a row while it finds
#: any.
RANK_OLDER_LINKS = f"""
    MATCH (a)-[r:{ANY_LINK}]->(b) WHERE r.doubt IS NULL
    WITH a, r, b LIMIT 50000
    SET r.source_uid = a.uid, r.target_uid = b.uid, r.doubt = 0.0 - r.confidence,
        r.age = -(r.since.epochSeconds * 1000000 + r.since.microsecond)
    WITH count(r) AS ranked WHERE ranked > 0 RETURN ranked"""

_TYPES_AND_DIRECTIONS = [
    (type.upper(), outward) for type in LINK_TYPES for outward in (True, False)
]


def sort_properties(project: str, link: Link) -> Parameters:
    """Return a link's sort properties. An index only ascends, so two of them are negated."""
    return {
        "source_uid": uid(project, link.source),
        "target_uid": uid(project, link.target),
        "doubt": 0.0 - link.confidence,
        "age": (_EPOCH - link.since) // timedelta(microseconds=1),
    }


def best_links(
    database: Database, indexes: Indexes, hub: str, types: Collection[str], parameters: Parameters
) -> list[str]:
    """Return the JSON records of the links that `walk` finds at the note with this uid."""
    degrees = ", ".join(
        f"COUNT {{ {_pattern('n', '', *way, '')} }}" for way in _TYPES_AND_DIRECTIONS
    )
    rows = database.read(f"{seek('n', '$hub')} RETURN [{degrees}]", hub=hub)
    records: list[str] = []
    for way, degree in zip(_TYPES_AND_DIRECTIONS, rows[0][0] if rows else (), strict=False):
        if not degree or way[0] not in types:
            continue
        index = _index(*way)
        indexed = degree > MOST_SORTED and indexes.ready(index)
        with indexes.using(index):
            records += database.read(_best_links_query(*way, indexed), **parameters, hub=hub)[0][0]
    return records


def _pattern(note: str, link: str, type: str, outward: bool, other: str) -> str:
    left, right = ("-", "->") if outward else ("<-", "-")
    return f"({note}){left}[{link}:{type}]{right}({other})"


def _columns(outward: bool) -> list[str]:
    own, other = ("source_uid", "target_uid") if outward else ("target_uid", "source_uid")
    return [own, "doubt", "age", other]


def _index(type: str, outward: bool) -> Index:
    columns = ", ".join(f"r.{column}" for column in _columns(outward))
    return Index(
        f"fourfold_{type.lower()}_{'from' if outward else 'to'}",
        f"CREATE INDEX $name IF NOT EXISTS FOR ()-[r:{type}]-() ON ({columns})",
    )


def _best_links_query(type: str, outward: bool, indexed: bool) -> str:
    own, *others = columns = _columns(outward)
    if indexed:
        match = f"""MATCH {_pattern("", "r", type, outward, "other")}
            USING INDEX SEEK r:{type}({", ".join(columns)})
            WHERE r.{own} = $hub AND {" AND ".join(f"r.{c} IS NOT NULL" for c in others)}"""
    else:
        match = f"{seek('n', '$hub')} MATCH {_pattern('n', 'r', type, outward, 'other')}"
    return f"""{match}
        WITH r, other ORDER BY {", ".join(f"r.{column}" for column in columns)}
        WHERE {LINK_PASSES}
        WITH r LIMIT $fanout RETURN collect(r.record)"""
