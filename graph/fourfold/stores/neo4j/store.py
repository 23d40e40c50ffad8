"""The `Store` on Neo4j."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from fourfold.model.entries import Passage
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName
from fourfold.stores.damage import report_damage
from fourfold.stores.neo4j import address, reads, schema, writes
from fourfold.stores.neo4j.admin import Neo4jAdmin
from fourfold.stores.neo4j.clauses import (
    in_domains,
    scope_parameters,
    seek,
)
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.indexes import Indexes
from fourfold.stores.neo4j.jobs import JobQueue
from fourfold.stores.neo4j.links import LinkReads
from fourfold.stores.neo4j.names import domain_label, uid, uid_prefix
from fourfold.stores.neo4j.search import Search
from fourfold.stores.records import Change, Filter, Stamped, Vectors
from fourfold.stores.remote import PassageRow, Readings, Wanted

_CURRENT_PASSAGES = """
    MATCH (p:Passage) USING INDEX p:Passage(uid)
    WHERE $after < p.uid < $end AND $label IN labels(p) AND p.until IS NULL
    WITH p ORDER BY p.uid LIMIT 1000
    MATCH (p)-[:PART_OF]->(n)
    RETURN max(p.uid), collect([n.id, p.id, n.kind, n.owner, p.terms, p.vector])"""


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
        writes.commit(self._database, project, change)

    def journal(self, project: str, since: int | None) -> list[tuple[int, str]]:
        return self._database.get(reads.journal(project, since))

    def read_together(self, scope: Scope, since: int | None, wanted: Wanted) -> Readings:
        project = scope.project
        # A filter of one kind keeps the statement the same when none is wanted.
        where, limit = wanted.newest or (Filter("code", ("",)), 0)
        return Readings(
            *self._database.get_together(
                reads.journal(project, since),
                reads.entries(project, wanted.entries),
                reads.passages(project, wanted.passages, Scope(project)),
                reads.links(project, wanted.links),
                reads.word_counts(project, wanted.terms),
                reads.lookup(scope, wanted.keys, wanted.ids_per_key),
                reads.newest(scope, where, limit),
                reads.findings(project, wanted.findings),
                reads.open_findings(project, wanted.open_findings),
                reads.state(project, wanted.state),
            )
        )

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
        return self._database.get(reads.entries(project, ids))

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
        return self._database.get(reads.passages(project, ids, scope))

    def ids(self, project: str, prefix: str = "", limit: int | None = None) -> list[str]:
        [[ids]] = self._database.read(
            """MATCH (n:Note) USING INDEX n:Note(uid) WHERE n.uid STARTS WITH $prefix
            WITH n ORDER BY n.uid LIMIT $limit RETURN collect(n.id)""",
            prefix=uid_prefix(project, prefix),
            limit=sys.maxsize if limit is None else limit,
        )
        return list(ids)

    def newest(self, scope: Scope, where: Filter, limit: int) -> list[str]:
        return self._database.get(reads.newest(scope, where, limit))

    def lookup(self, scope: Scope, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        return self._database.get(reads.lookup(scope, keys, limit))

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
        return self._database.get(reads.word_counts(project, terms))

    def state(self, project: str, prefix: str) -> dict[str, str]:
        return self._database.get(reads.state(project, [prefix]))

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
