"""The Neo4j store's `AdminStore` methods: inspecting and repairing a project as a whole."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName
from fourfold.stores import journal
from fourfold.stores.neo4j.clauses import ANY_LINK, NOW, Parameters, seek
from fourfold.stores.neo4j.database import Database, Run
from fourfold.stores.neo4j.locking import lock
from fourfold.stores.neo4j.names import domain_label, journal_uid, tokens, uid, uids
from fourfold.stores.records import Change, IntegrityReport, Job

#: Passages that are fetched at once: a few megabytes.
_PAGE = 2_000


def _match_own(name: str, label: str) -> str:
    return (
        f"MATCH ({name}:{label}) USING INDEX {name}:{label}(uid)"
        f" WHERE {name}.uid STARTS WITH $project"
    )


# A relationship without a record was made by a user, as in Neo4j Browser, and is left alone.
_DANGLING = f"""{_match_own("n", "Note")}
    MATCH (n)-[r:{ANY_LINK}]-(other)
    WHERE r.record IS NOT NULL AND NOT (other:Note AND other.uid STARTS WITH $project)"""

_LEFTOVERS = f"""CALL () {{
        {_match_own("part", "Passage")} RETURN part
        UNION ALL
        MATCH (part:Key) WHERE part.name STARTS WITH $project
            AND part.at IS NOT NULL AND part.arrival IS NOT NULL RETURN part
    }}
    WITH part WHERE NOT EXISTS {{ (part)-[:PART_OF|FINDS]->(:Note) }}"""

_PASSAGES = """
    MATCH (p:Passage) USING INDEX p:Passage(uid) WHERE $after < p.uid < $end
    WITH p ORDER BY p.uid LIMIT $page
    OPTIONAL MATCH (p)-[:PART_OF]->(n:Note)
    RETURN max(p.uid), collect([p.uid, n.id, n.domain, p.terms, p.tokens, labels(p),
        p.vector IS NOT NULL AND (p.embedded IS NULL OR p[p.embedded] IS NULL)])"""

# A vector that Neo4j cannot search is forgotten, and so is made again.
_REINDEX = """
    UNWIND $rows AS row
    MATCH (p:Passage {uid: row.uid}) USING INDEX p:Passage(uid)
    SET p:$(row.label), p.tokens = row.tokens, p.length = row.length
    WITH p, row WHERE row.unsearchable REMOVE p.vector, p.embedded"""


class Neo4jAdmin:
    _database: Database

    def projects(self) -> list[str]:
        return [name for (name,) in self._database.read("MATCH (p:Project) RETURN p.name")]

    @contextmanager
    def snapshot(self, project: str) -> Iterator[Self]:
        """Neo4j has no snapshots, so this holds the project's write lock, and its writers wait."""
        with self._database._session() as session, session.begin_transaction() as tx:
            lock(lambda query, /, **parameters: list(tx.run(query, parameters)), project)
            yield self
            tx.run("RETURN 1").consume()  # It fails if the lock was lost meanwhile.
            tx.rollback()

    def arrivals(self, project: str) -> list[str]:
        [[ids]] = self._database.read(
            f"{_match_own('n', 'Note')} WITH n ORDER BY n.arrival RETURN collect(n.id)",
            project=uid(project),
        )
        return list(ids)

    def queued(self, project: str) -> dict[Job, float]:
        [[rows]] = self._database.read(
            f"""{_match_own("j", "Job")} WITH j ORDER BY j.arrival
            RETURN collect([j.note, j.stage, j.until - {NOW}])""",
            project=uid(project),
        )
        return {Job(note, stage): max(0, seconds or 0) for note, stage, seconds in rows if note}

    def vocabulary(self, project: str) -> dict[tuple[DomainName, str], int]:
        [[rows]] = self._database.read(
            f"{_match_own('w', 'Word')} RETURN collect([w.uid, [domain IN $domains | w[domain]]])",
            project=uid(project),
            domains=list(DOMAIN_NAMES),
        )
        return {
            (domain, word.removeprefix(uid(project))): count
            for word, counts in rows
            for domain, count in zip(DOMAIN_NAMES, counts, strict=True)
            if count
        }

    def find_wrong_keys(self, project: str, keys: Mapping[str, frozenset[str]]) -> list[str]:
        rows = self._database.collect(
            f"""UNWIND $each AS uid {seek("n", "uid")}
            RETURN collect([n.id, [(n)<-[:FINDS]-(key) | key.name]])""",
            uids(project, keys),
        )
        return [id for id, names in rows if set(names) != set(uids(project, keys[id]))]

    def check_integrity(self, project: str) -> IntegrityReport:
        read, own = self._database.read, uid(project)
        links = read(f"{_DANGLING} RETURN startNode(r).id, type(r), endNode(r).id", project=own)
        wrong = {row["note"]: None for row in _find_misindexed(read, project)}
        return IntegrityReport(
            dangling=[f"{source} {type.lower()} {target}" for source, type, target in links],
            misindexed=list(map(str, wrong)),
            leftovers=read(f"{_LEFTOVERS} RETURN count(part)", project=own)[0][0],
        )

    def repair_integrity(self, project: str, findings: Collection[str]) -> None:
        def work(run: Run) -> None:
            turn = lock(run, project)
            run(f"{_DANGLING} DELETE r", project=uid(project))
            run(f"{_LEFTOVERS} DETACH DELETE part", project=uid(project))
            run("MATCH (f:Finding) WHERE f.uid IN $of DETACH DELETE f", of=uids(project, findings))
            run(_REINDEX, rows=list(_find_misindexed(run, project)))
            run(
                "CREATE (:Journal {uid: $uid, tick: $tick, line: $line})",
                uid=journal_uid(project, turn),
                tick=turn,
                line=journal.journal_line(Change(clear_vectors=True)),
            )

        self._database.writing(work)


def _find_misindexed(run: Run, project: str) -> Iterator[Parameters]:
    """Find the passages that Neo4j's indexes have wrong, and yield their correct properties."""
    after, end = uid(project), uid(project, "\U0010ffff")
    while after:
        [[after, rows]] = run(_PASSAGES, after=after, end=end, page=_PAGE)
        for passage, note, domain, terms, spelled, labels, unsearchable in rows:
            words, label = tokens((terms or "").split(" ")), domain_label(project, domain)
            right = "".join(f" {word} " for word in words)
            if note and (unsearchable or spelled != right or label not in labels):
                row = {"uid": passage, "note": note, "label": label, "unsearchable": unsearchable}
                yield row | {"tokens": right, "length": len(words)}
