"""The `Store` on Neo4j."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from fourfold.model.entries import Entry, Passage
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName
from fourfold.stores.damage import report_damage
from fourfold.stores.neo4j import address, schema, writes
from fourfold.stores.neo4j.admin import Neo4jAdmin
from fourfold.stores.neo4j.clauses import (
    PASSAGE_COVERED,
    filter_parameters,
    in_domains,
    in_scope,
    newest_first,
    scope_parameters,
    seek,
)
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.indexes import Indexes
from fourfold.stores.neo4j.jobs import JobQueue
from fourfold.stores.neo4j.links import LinkReads
from fourfold.stores.neo4j.locking import WriteLock
from fourfold.stores.neo4j.names import domain_label, journal_uid, uid, uid_prefix, uids
from fourfold.stores.neo4j.search import Search
from fourfold.stores.records import Change, Filter, Stamped, Vectors
from fourfold.stores.search_index.replica import PassageRow

_EACH_NOTE = f"UNWIND $each AS uid {seek('n', 'uid')}"

_CURRENT_PASSAGES = """
    MATCH (p:Passage) USING INDEX p:Passage(uid)
    WHERE $after < p.uid < $end AND $label IN labels(p) AND p.until IS NULL
    WITH p ORDER BY p.uid LIMIT 2000
    MATCH (p)-[:PART_OF]->(n)
    RETURN max(p.uid), collect([n.id, p.id, n.kind, n.owner, p.terms, p.vector])"""

_LOOKUP = f"""
    RETURN [name IN $each | COLLECT {{
        MATCH (key:Key) USING INDEX SEEK key:Key(name, at, arrival)
        WHERE key.name = name AND key.at IS NOT NULL AND key.arrival IS NOT NULL
        WITH key ORDER BY key.name DESC, key.at DESC, key.arrival DESC
        MATCH (key)-[:FINDS]->(n) WHERE {in_scope("n")}
        RETURN n.id LIMIT $limit
    }}]"""


@report_damage
class Neo4jStore(LinkReads, JobQueue, Neo4jAdmin):
    def __init__(
        self,
        url: str,
        *,
        user: str | None = None,
        password: str | None = None,
        database: str | None = None,
        ca_file: str | None = None,
    ) -> None:
        """With `ca_file` the connection uses TLS, whatever the scheme, and trusts only that."""
        self._database = Database(address.parse(url, user, password), database, ca_file)
        self._indexes = Indexes(self._database)
        try:
            schema.prepare(self._database)
        except BaseException:
            self.close()
            raise

    def commit(self, project: str, change: Change) -> None:
        self._database.writing(lambda run: writes.apply(WriteLock(run, project), change))

    def journal(self, project: str, since: int | None) -> list[tuple[int, str]]:
        # Through the index, which Neo4j brings up to date after the rest of a commit.
        [[lines]] = self._database.read(
            """MATCH (j:Journal) USING INDEX j:Journal(uid) WHERE $first <= j.uid < $end
            WITH j ORDER BY j.uid DESC LIMIT $limit RETURN collect([j.tick, j.line])""",
            first=journal_uid(project, since or 0),
            end=uid(project, ":"),
            limit=1 if since is None else sys.maxsize,
        )
        return [(tick, line) for tick, line in reversed(lines) if line is not None]

    def tombstones(self, project: str) -> dict[str, datetime]:
        [[pairs]] = self._database.read(
            """MATCH (t:Tombstone) USING INDEX t:Tombstone(uid) WHERE t.uid STARTS WITH $project
            RETURN collect([t.id, t.at])""",
            project=uid(project),
        )
        return {id: datetime.fromisoformat(at) for id, at in pairs}

    def scrub(self) -> list[str]:
        return [
            "Neo4j's transaction logs until they are pruned, and the freed space in its store and "
            "index files until it is reused"
        ]

    def entries(self, project: str, ids: Collection[str]) -> dict[str, Stamped]:
        rows = self._database.collect(
            f"{_EACH_NOTE} RETURN collect([n.record, n.touches])", uids(project, ids)
        )
        found = {}
        for record, touches in rows:
            written, _, body = record.partition(" ")
            entry = Entry.model_validate_json(body)
            found[entry.id] = Stamped(entry, int(written) + touches)
        return found

    def versions(
        self, project: str, wanted: Collection[tuple[str, int]]
    ) -> dict[tuple[str, int], Version]:
        rows = self._database.collect(
            f"""UNWIND $each AS want {seek("n", "want[0]")}
            MATCH (n)<-[:VERSION_OF]-(v {{version: want[1]}})
            RETURN collect([n.id, v.version, v.record])""",
            [[uid(project, id), number] for id, number in wanted],
        )
        return {(id, number): Version.model_validate_json(record) for id, number, record in rows}

    def passages(self, project: str, ids: Collection[str], scope: Scope | None) -> list[Passage]:
        rows = self._database.collect(
            f"""{_EACH_NOTE} MATCH (n)<-[:PART_OF]-(p) WHERE $all OR {PASSAGE_COVERED}
            RETURN collect([n.id, p.id, p.position, p.text, p.terms,
                toString(p.since), toString(p.until), p.vector])""",
            uids(project, ids),
            **scope_parameters(scope or Scope(project)),
            all=scope is None,
        )
        read = datetime.fromisoformat
        found = [
            Passage(note, id, position, text, terms, read(since), until and read(until), vector)
            for note, id, position, text, terms, since, until, vector in rows
        ]
        return sorted(found, key=lambda passage: (passage.note, passage.position, passage.id))

    def ids(self, project: str, prefix: str = "", limit: int | None = None) -> list[str]:
        [[ids]] = self._database.read(
            """MATCH (n:Note) USING INDEX n:Note(uid) WHERE n.uid STARTS WITH $prefix
            WITH n ORDER BY n.uid LIMIT $limit RETURN collect(n.id)""",
            prefix=uid_prefix(project, prefix),
            limit=sys.maxsize if limit is None else limit,
        )
        return list(ids)

    def newest(self, scope: Scope, where: Filter, limit: int) -> list[str]:
        [[ids]] = self._database.read(
            f"{newest_first(where)} RETURN collect(n.id)",
            **filter_parameters(scope, where),
            limit=limit,
        )
        return list(ids)

    def lookup(self, scope: Scope, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        asked = list(dict.fromkeys(keys))
        found = self._database.collect(
            _LOOKUP, uids(scope.project, asked), **scope_parameters(scope), limit=limit
        )
        return {key: ids for key, ids in zip(asked, found, strict=True) if ids}

    def nearest(self, scope: Scope, where: Filter, vectors: Vectors, k: int) -> list[list[str]]:
        if not len(vectors):
            return []
        return Search(self._database, self._indexes, scope, where, k).nearest(vectors)

    def matching(
        self, scope: Scope, where: Filter, queries: Sequence[Sequence[str]], k: int
    ) -> list[list[str]]:
        if not any(queries):
            return [[] for _ in queries]
        return Search(self._database, self._indexes, scope, where, k).matching(queries)

    def current_passages(self, project: str, domain: DomainName) -> Iterator[Sequence[PassageRow]]:
        after, end, label = uid(project), uid(project, "\U0010ffff"), domain_label(project, domain)
        while after:
            [[after, page]] = self._database.read(
                _CURRENT_PASSAGES, after=after, end=end, label=label
            )
            if page:
                yield page

    def word_counts(
        self, project: str, terms: Collection[str]
    ) -> dict[tuple[DomainName, str], int]:
        by_uid = {uid(project, term): term for term in terms}
        rows = self._database.collect(
            """UNWIND $each AS uid MATCH (w:Word {uid: uid}) USING INDEX w:Word(uid)
            RETURN collect([uid, [domain IN $domains | w[domain]]])""",
            list(by_uid),
            domains=list(DOMAIN_NAMES),
        )
        return {
            (domain, by_uid[word]): count
            for word, counts in rows
            for domain, count in zip(DOMAIN_NAMES, counts, strict=True)
            if count > 0
        }

    def state(self, project: str, prefix: str) -> dict[str, str]:
        [[pairs]] = self._database.read(
            """MATCH (s:State) USING INDEX s:State(uid)
            WHERE s.uid STARTS WITH $start AND s.key STARTS WITH $prefix
            RETURN collect([s.key, s.value])""",
            start=uid_prefix(project, prefix),
            prefix=prefix,
        )
        # A key that is being removed can be found, and then read as nothing.
        return {key: value for key, value in pairs if None not in (key, value)}

    def count_notes(self, scope: Scope) -> Mapping[tuple[DomainName, str], int]:
        rows = self._database.read(
            f"""MATCH (n:Note) USING INDEX n:Note(uid)
            WHERE n.uid STARTS WITH $project AND {in_domains("n")}
            RETURN n.domain, n.kind, count(*)""",
            **scope_parameters(scope),
            project=uid(scope.project),
        )
        return {(domain, kind): count for domain, kind, count in rows}

    def close(self) -> None:
        self._database.close()
