"""The reads by key. Each can be sent alone, or in one statement with others."""

import sys
from collections.abc import Collection
from datetime import datetime
from typing import Any

from fourfold.model.entries import Entry, Passage
from fourfold.model.records import Finding, Link, read_link
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, FindingType
from fourfold.stores.neo4j.clauses import (
    ANY_LINK,
    PASSAGE_COVERED,
    filter_parameters,
    in_scope,
    newest_first,
    scope_parameters,
    seek,
)
from fourfold.stores.neo4j.names import journal_uid, uid, uid_prefix, uids
from fourfold.stores.neo4j.statements import Read
from fourfold.stores.records import Filter, Stamped

_EACH_NOTE = f"UNWIND $each AS uid {seek('n', 'uid')}"
_FINDINGS = "MATCH (f:Finding) USING INDEX f:Finding(uid) WHERE f.uid STARTS WITH $project"

_LOOKUP = f"""
    RETURN [name IN $each | COLLECT {{
        MATCH (key:Key) USING INDEX SEEK key:Key(name, at, arrival)
        WHERE key.name = name AND key.at IS NOT NULL AND key.arrival IS NOT NULL
        WITH key ORDER BY key.name DESC, key.at DESC, key.arrival DESC
        MATCH (key)-[:FINDS]->(n) WHERE {in_scope("n")}
        RETURN n.id LIMIT $limit
    }}]"""


def journal(project: str, since: int | None) -> Read[list[tuple[int, str]]]:
    # Through the index, which Neo4j brings up to date after the rest of a commit.
    return Read(
        """MATCH (j:Journal) USING INDEX j:Journal(uid) WHERE j.uid >= $first AND j.uid < $end
        WITH j ORDER BY j.uid DESC LIMIT $limit RETURN collect([j.tick, j.line])""",
        {
            "first": journal_uid(project, since or 0),
            "end": uid(project, ":"),
            "limit": 1 if since is None else sys.maxsize,
        },
        lambda lines: [(tick, line) for tick, line in reversed(lines) if line is not None],
    )


def entries(project: str, ids: Collection[str]) -> Read[dict[str, Stamped]]:
    def parse(rows: list[Any]) -> dict[str, Stamped]:
        found = {}
        for record, touches in rows:
            written, _, body = record.partition(" ")
            entry = Entry.model_validate_json(body)
            found[entry.id] = Stamped(entry, int(written) + touches)
        return found

    query = f"{_EACH_NOTE} RETURN collect([n.record, n.touches])"
    return Read(query, {"each": uids(project, ids)}, parse)


def passages(project: str, ids: Collection[str], scope: Scope | None) -> Read[list[Passage]]:
    def parse(rows: list[Any]) -> list[Passage]:
        read = datetime.fromisoformat
        found = [
            Passage(note, id, position, text, terms, read(since), until and read(until), vector)
            for note, id, position, text, terms, since, until, vector in rows
        ]
        return sorted(found, key=lambda passage: (passage.note, passage.position, passage.id))

    return Read(
        f"""{_EACH_NOTE} MATCH (n)<-[:PART_OF]-(p) WHERE $every OR {PASSAGE_COVERED}
        RETURN collect([n.id, p.id, p.position, p.text, p.terms,
            toString(p.since), toString(p.until), p.vector])""",
        scope_parameters(scope or Scope(project))
        | {"each": uids(project, ids), "every": not scope},
        parse,
    )


def links(project: str, ids: Collection[str]) -> Read[list[Link]]:
    return Read(
        f"{_EACH_NOTE} MATCH (n)-[r:{ANY_LINK}]-() WITH DISTINCT r RETURN collect(r.record)",
        {"each": uids(project, ids)},
        lambda records: sorted(map(read_link, records), key=lambda link: link.key),
    )


def findings(project: str, ids: Collection[str]) -> Read[list[Finding]]:
    return Read(
        f"{_EACH_NOTE} MATCH (n)<-[:ABOUT|AGAINST]-(f) WITH DISTINCT f RETURN collect(f.record)",
        {"each": uids(project, ids)},
        _parse_findings,
    )


def all_findings(project: str) -> Read[list[Finding]]:
    return Read(f"{_FINDINGS} RETURN collect(f.record)", {"project": uid(project)}, _parse_findings)


def open_findings(project: str, types: Collection[FindingType]) -> Read[list[Finding]]:
    return Read(
        f"""UNWIND $each AS type
        {_FINDINGS} AND f.type = type AND f.state = 'open' RETURN collect(f.record)""",
        {"project": uid(project), "each": list(types)},
        _parse_findings,
    )


def newest(scope: Scope, where: Filter, limit: int) -> Read[list[str]]:
    parameters = filter_parameters(scope, where) | {"limit": limit}
    return Read(f"{newest_first(where)} RETURN collect(n.id)", parameters, list)


def lookup(scope: Scope, keys: Collection[str], limit: int) -> Read[dict[str, list[str]]]:
    asked = list(dict.fromkeys(keys))
    return Read(
        _LOOKUP,
        scope_parameters(scope) | {"each": uids(scope.project, asked), "limit": limit},
        lambda found: {key: ids for key, ids in zip(asked, found, strict=True) if ids},
    )


def word_counts(project: str, terms: Collection[str]) -> Read[dict[tuple[DomainName, str], int]]:
    by_uid = {uid(project, term): term for term in terms}
    return Read(
        """UNWIND $each AS uid MATCH (w:Word {uid: uid}) USING INDEX w:Word(uid)
        RETURN collect([uid, [domain IN $domains | w[domain]]])""",
        {"each": list(by_uid), "domains": list(DOMAIN_NAMES)},
        lambda rows: {
            (domain, by_uid[word]): count
            for word, counts in rows
            for domain, count in zip(DOMAIN_NAMES, counts, strict=True)
            if count > 0
        },
    )


def state(project: str, prefixes: Collection[str]) -> Read[dict[str, str]]:
    return Read(
        """UNWIND $each AS want MATCH (s:State) USING INDEX s:State(uid)
        WHERE s.uid STARTS WITH want[0] AND s.key STARTS WITH want[1]
        RETURN collect([s.key, s.value])""",
        {"each": [[uid_prefix(project, prefix), prefix] for prefix in prefixes]},
        # A key that is being removed can be found, and then read as nothing.
        lambda pairs: {key: value for key, value in pairs if None not in (key, value)},
    )


def _parse_findings(records: list[Any]) -> list[Finding]:
    return sorted(map(Finding.model_validate_json, records), key=lambda finding: finding.id)
