"""Reads and writes links as relationships, and findings as nodes that point at their notes."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from fourfold.model.records import Finding, Link, read_link
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import AUTHORITY, FindingType, LinkType
from fourfold.stores.neo4j import hubs, reads
from fourfold.stores.neo4j.clauses import (
    ANY_LINK,
    LINK_PASSES,
    Parameters,
    in_domains,
    scope_parameters,
    seek,
)
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.indexes import Indexes
from fourfold.stores.neo4j.names import uid, uids
from fourfold.stores.neo4j.statements import Batch, with_one_parameter

#: Notes whose links are fetched at once by `all_links`: a few megabytes.
PAGE = 2000

_STORED_LINK = f"""
    UNWIND $rows AS row
    {seek("a", "row.source")}
    {seek("b", "row.target")}
    WITH row, a, b, [(a)-[r:{ANY_LINK}]->(b) WHERE type(r) = row.type | r] AS stored
    WITH row, a, b, stored, [r IN stored WHERE r.authority <= row.properties.authority] AS weaker"""

_DROP_LINKS = f"{_STORED_LINK} FOREACH (r IN weaker | DELETE r)"

_WRITE_LINKS = f"""{_STORED_LINK}
    FOREACH (r IN weaker | SET r = row.properties)
    WITH row, a, b WHERE stored = []
    CREATE (a)-[r:$(row.type)]->(b) SET r = row.properties"""

_DROP_FINDINGS = """
    UNWIND $uids AS uid MATCH (f:Finding {uid: uid}) USING INDEX f:Finding(uid) DETACH DELETE f"""

_WRITE_FINDINGS = f"""
    UNWIND $rows AS row
    MERGE (f:Finding {{uid: row.uid}})
    WITH f, row WHERE coalesce(f.authority, 0) <= row.properties.authority
    SET f += row.properties
    FOREACH (r IN [(f)-[r:ABOUT|AGAINST]->() | r] | DELETE r)
    WITH f, row UNWIND row.notes AS end
    {seek("n", "end.uid")}
    CREATE (f)-[:$(end.type)]->(n)"""

_FIRST_OF_EACH_TYPE = f"""
    WHERE type(r) IN $types AND {LINK_PASSES}
    WITH r, other ORDER BY r.confidence DESC, r.since DESC, other.id
    RETURN type(r) AS type, collect(r)[..$fanout] AS first"""

_HOP = f"""
    UNWIND $starts AS start
    {seek("note", "start")}
    WITH note, COUNT {{ (note)--() }} > $most AS hub
    WITH collect(CASE WHEN hub THEN note.uid END) AS hubs,
        collect(CASE WHEN NOT hub THEN note END) AS others
    RETURN hubs, COLLECT {{
        UNWIND others AS n
        CALL (n) {{
            MATCH (n)-[r:{ANY_LINK}]->(other) {_FIRST_OF_EACH_TYPE}
            UNION ALL
            MATCH (n)<-[r:{ANY_LINK}]-(other) {_FIRST_OF_EACH_TYPE}
        }}
        UNWIND first AS r
        RETURN DISTINCT r.record
    }}"""

_PAGE = f"""
    MATCH (n:Note) USING INDEX n:Note(uid) WHERE $after < n.uid < $end
    WITH n ORDER BY n.uid LIMIT $page
    OPTIONAL MATCH (n)-[r:{ANY_LINK}]->()
    RETURN max(n.uid), collect(r.record)"""

Judged = TypeVar("Judged", Link, Finding)


class LinkReads:
    _database: Database
    _indexes: Indexes

    def links(self, project: str, ids: Collection[str]) -> list[Link]:
        return self._database.get(reads.links(project, ids))

    def all_links(self, project: str) -> Iterator[Link]:
        after, end = uid(project), uid(project, "\U0010ffff")
        while after:
            [[after, records]] = self._database.read(_PAGE, after=after, end=end, page=PAGE)
            yield from _sort_by_key(map(Link.model_validate_json, records))

    def walk(
        self, scope: Scope, starts: Collection[str], types: Collection[LinkType], fanout: int
    ) -> list[Link]:
        if not starts:
            return []
        names = [name.upper() for name in types]
        parameters = scope_parameters(scope) | {
            "types": names,
            "fanout": fanout,
            "most": hubs.MOST_SORTED,
        }
        [[hub_uids, records]] = self._database.read(
            with_one_parameter(_HOP), all=parameters | {"starts": uids(scope.project, starts)}
        )
        for hub in hub_uids:
            records += hubs.best_links(self._database, self._indexes, hub, names, parameters)
        return _sort_by_key({link.key: link for link in map(read_link, records)}.values())

    def doubtful_links(self, project: str) -> list[Link]:
        [[records]] = self._database.read(
            f"""MATCH (a:Note) USING INDEX a:Note(uid) WHERE a.uid STARTS WITH $project
            MATCH (a)-[r:{ANY_LINK} {{state: 'proposed'}}]->(b)
            WHERE r:CONFLICTS_WITH OR NOT EXISTS {{ (a)-[:{ANY_LINK} {{state: 'accepted'}}]-(b) }}
            RETURN collect(r.record)""",
            project=uid(project),
        )
        return _sort_by_key(map(read_link, records))

    def count_links(self, scope: Scope) -> Mapping[str, int]:
        rows = self._database.read(
            f"""MATCH (a:Note) USING INDEX a:Note(uid)
            WHERE a.uid STARTS WITH $project AND {in_domains("a")}
            MATCH (a)-[r:{ANY_LINK}]->(b) WHERE {in_domains("b")}
            RETURN r.state AS state, count(*) AS count""",
            **scope_parameters(scope),
            project=uid(scope.project),
        )
        return {row["state"]: row["count"] for row in rows}

    def findings(self, project: str, ids: Collection[str] | None) -> list[Finding]:
        read = reads.all_findings(project) if ids is None else reads.findings(project, ids)
        return self._database.get(read)

    def open_findings(self, project: str, type: FindingType) -> list[Finding]:
        return self._database.get(reads.open_findings(project, [type]))


def drop_links(batch: Batch, project: str, links: Iterable[Link]) -> None:
    batch.add(_DROP_LINKS, rows=_link_rows(project, links))


def write_links(batch: Batch, project: str, links: Iterable[Link]) -> None:
    batch.add(_WRITE_LINKS, rows=_link_rows(project, links))


def drop_findings(batch: Batch, project: str, ids: Collection[str]) -> None:
    batch.add(_DROP_FINDINGS, uids=uids(project, ids))


def write_findings(batch: Batch, project: str, findings: Iterable[Finding]) -> None:
    rows = [
        {
            "uid": uid(project, finding.id),
            "properties": _properties(finding, "id", "type", "sentence", "until")
            | {"project": project},
            "notes": [
                {"uid": uid(project, finding.note), "type": "ABOUT"},
                *({"uid": note, "type": "AGAINST"} for note in uids(project, finding.against)),
            ],
        }
        for finding in _winners(findings, lambda finding: finding.id)
    ]
    batch.add(_WRITE_FINDINGS, rows=rows)


def _link_rows(project: str, links: Iterable[Link]) -> list[Parameters]:
    return [
        {
            "source": uid(project, link.source),
            "target": uid(project, link.target),
            "type": link.type.upper(),
            "properties": _properties(link, "confidence", "reason")
            | hubs.sort_properties(project, link),
        }
        for link in _winners(links, lambda link: link.key)
    ]


def _properties(record: Link | Finding, *own: str) -> Parameters:
    return {name: getattr(record, name) for name in ("state", "origin", "since", *own)} | {
        "authority": AUTHORITY[record.origin],
        "record": record.model_dump_json(),
    }


def _winners(records: Iterable[Judged], key: Callable[[Judged], Hashable]) -> Iterable[Judged]:
    """Keep the record that would win for each key. Cypher reads all rows before it writes any."""
    ranked = sorted(records, key=lambda record: AUTHORITY[record.origin])
    return {key(record): record for record in ranked}.values()


def _sort_by_key(links: Iterable[Link]) -> list[Link]:
    return sorted(links, key=lambda link: link.key)
