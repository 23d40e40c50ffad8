"""The SQLite store's `LinkStore` methods."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping

from fourfold.model.records import Finding, Link, read_link
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import FindingType, LinkType
from fourfold.stores.sqlite.clauses import (
    AMONG_IDS,
    IN_DOMAINS,
    Parameters,
    json_list,
    scope_parameters,
)
from fourfold.stores.sqlite.database import Database

_SIDES = (("source", "target"), ("target", "source"))


class LinkReads:
    _database: Database

    def links(self, project: str, ids: Collection[str]) -> list[Link]:
        at = "SELECT rowid FROM links WHERE project = :project AND {} IN " + AMONG_IDS
        rows = self._database.rows(
            f"SELECT body FROM links WHERE rowid IN ({at.format('source')}"
            f" UNION {at.format('target')}) ORDER BY source, target, type",
            {"project": project, "ids": json_list(ids)},
        )
        return self._database.parsed(read_link, rows)

    def all_links(self, project: str) -> Iterator[Link]:
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT body FROM links WHERE project = ? ORDER BY source, target, type", (project,)
            ).fetchall()
        return (Link.model_validate_json(body) for (body,) in rows)

    def walk(
        self, scope: Scope, starts: Collection[str], types: Collection[LinkType], fanout: int
    ) -> list[Link]:
        parameters = scope_parameters(scope) | {"fanout": fanout}
        with self._database.reading() as db:
            bodies = {body for id in set(starts) for (body,) in _hops(db, id, types, parameters)}
        return sorted(map(read_link, bodies), key=lambda link: link.key)

    def doubtful_links(self, project: str) -> list[Link]:
        joined = (
            "EXISTS (SELECT 1 FROM links j WHERE j.project = k.project AND j.source = k.{}"
            " AND j.target = k.{} AND j.state = 'accepted')"
        )
        either_way = f"{joined.format('source', 'target')} OR {joined.format('target', 'source')}"
        rows = self._database.rows(
            "SELECT body FROM links k WHERE project = :project AND state = 'proposed'"
            f" AND (type = 'conflicts_with' OR NOT ({either_way}))"
            " ORDER BY source, target, type",
            {"project": project},
        )
        return self._database.parsed(read_link, rows)

    def count_links(self, scope: Scope) -> Mapping[str, int]:
        hidden = (
            "(SELECT id FROM notes n WHERE project = :project AND (owner IS NOT NULL"
            f" AND owner IS NOT :viewer OR since > :as_of OR NOT {IN_DOMAINS}))"
        )
        with self._database.reading() as db:
            return dict(
                db.execute(
                    "SELECT state, count(*) FROM links WHERE project = :project"
                    f" AND source NOT IN {hidden} AND target NOT IN {hidden} GROUP BY state",
                    scope_parameters(scope),
                )
            )

    def findings(self, project: str, ids: Collection[str] | None) -> list[Finding]:
        about = (
            "AND id IN (SELECT finding FROM finding_notes"
            f" WHERE project = :project AND note IN {AMONG_IDS})"
        )
        rows = self._database.rows(
            "SELECT body FROM findings WHERE project = :project"
            f" {'' if ids is None else about} ORDER BY id",
            {"project": project, "ids": json_list(ids or ())},
        )
        return self._database.parsed(Finding.model_validate_json, rows)

    def open_findings(self, project: str, type: FindingType) -> list[Finding]:
        # Within a JSON string the quotes would be escaped, so only the field itself matches.
        rows = self._database.rows(
            "SELECT body FROM findings WHERE project = ? AND instr(body, ?) ORDER BY id",
            (project, f'"type":"{type}"'),
        )
        found = (Finding.model_validate_json(body) for (body,) in rows)
        return [finding for finding in found if finding.state == "open"]


def _hops(
    db: sqlite3.Connection, id: str, types: Collection[LinkType], parameters: Parameters
) -> Iterator[tuple[str]]:
    """Read a note's best links. Each query stops early in an index, however many the note has."""
    for here, there in _SIDES:
        kind = ""
        while kind := db.execute(
            f"SELECT min(type) FROM links WHERE project = ? AND {here} = ? AND type > ?",
            (parameters["project"], id, kind),
        ).fetchone()[0]:
            if kind in types:
                yield from db.execute(
                    "SELECT l.body FROM links l"
                    f" CROSS JOIN notes n ON n.project = l.project AND n.id = l.{there}"
                    f" WHERE l.project = :project AND l.{here} = :id AND l.type = :type"
                    " AND l.state != 'rejected' AND (:as_of IS NULL OR l.since <= :as_of)"
                    f" AND (n.owner IS NULL OR n.owner = :viewer) AND {IN_DOMAINS}"
                    f" ORDER BY l.confidence DESC, l.since DESC, l.{there} LIMIT :fanout",
                    parameters | {"id": id, "type": kind},
                ).fetchall()
