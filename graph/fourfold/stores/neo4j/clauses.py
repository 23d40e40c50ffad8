"""Cypher fragments for scopes and filters. Every value is passed as a parameter.

The `shelf` property of a note identifies its project and domain together.
"""

from datetime import UTC, datetime
from typing import get_args

from fourfold.model.scope import Scope
from fourfold.model.vocabulary import LinkType
from fourfold.stores.neo4j.names import uid, uids
from fourfold.stores.records import Filter

Parameters = dict[str, object]

ANY_LINK = "|".join(name.upper() for name in get_args(LinkType))
#: Neo4j's clock, in seconds. `timestamp()` would stand still while a statement waits for a lock.
NOW = "(datetime.realtime().epochMillis / 1000.0)"

#: For a passage `p` and its note `n`, with the parameters of `filter_parameters`.
PASSAGE_COVERED = """CASE WHEN $as_of IS NULL THEN p.until IS NULL
    ELSE p.since <= $as_of AND (p.until IS NULL OR $as_of < p.until) END"""


def in_scope(note: str) -> str:
    """Return the condition on the note in that variable. It needs `scope_parameters`."""
    return (
        f"({note}.owner IS NULL OR {note}.owner = $viewer)"
        f" AND ($as_of IS NULL OR {note}.since <= $as_of)"
    )


def in_domains(note: str) -> str:
    """As `in_scope`, for a read that no filter narrows to one domain."""
    return f"{in_scope(note)} AND {note}.domain IN $domains"


#: For a link `r` to the note `other`, with the parameters of `scope_parameters`.
LINK_PASSES = """r.state <> 'rejected' AND ($as_of IS NULL OR r.since <= $as_of)
    AND (other.owner IS NULL OR other.owner = $viewer) AND other.domain IN $domains"""

#: Within `coalesce`, Neo4j cannot split an OR into two seeks, which would lose the index's order.
NOTE_PASSES = f"""n.at >= $after AND n.at <= $before AND coalesce({in_scope("n")}
    AND ($kinds = [] OR n.kind IN $kinds) AND ($uids IS NULL OR n.uid IN $uids), false)"""


def seek(note: str, value: str) -> str:
    """Match a note by its uid. The hint outlasts a plan that was made for an empty database."""
    return f"MATCH ({note}:Note {{uid: {value}}}) USING INDEX {note}:Note(uid)"


def selection(where: Filter) -> str:
    """Match the notes `n` that pass, through the index that reads the fewest others."""
    if where.ids is not None:
        index, seekable = "uid", "n.uid IN $uids AND n.shelf = $shelf"
    elif where.kinds:
        index, seekable = "shelf, kind, at", "n.shelf = $shelf AND n.kind IN $kinds"
    else:
        index, seekable = "shelf, at", "n.shelf = $shelf"
    return f"MATCH (n:Note) USING INDEX SEEK n:Note({index}) WHERE {seekable} AND {NOTE_PASSES}"


def newest_first(where: Filter) -> str:
    """Match the newest `$limit` notes that pass. An index is in time order only within one kind."""
    if not where.kinds or where.ids is not None:
        return f"{selection(where)} WITH n ORDER BY n.shelf DESC, n.at DESC, n.id LIMIT $limit"
    return f"""UNWIND $kinds AS kind
        CALL (kind) {{
            MATCH (n:Note) USING INDEX SEEK n:Note(shelf, kind, at)
            WHERE n.shelf = $shelf AND n.kind = kind AND {NOTE_PASSES}
            RETURN n ORDER BY n.shelf DESC, n.kind DESC, n.at DESC, n.id LIMIT $limit
        }}
        WITH n ORDER BY n.at DESC, n.id LIMIT $limit"""


def utc(when: datetime | None) -> datetime | None:
    """Convert a time to UTC, since Neo4j treats one instant in two zones as two values."""
    return when and when.astimezone(UTC)


def scope_parameters(scope: Scope) -> Parameters:
    return {"viewer": scope.viewer, "as_of": utc(scope.as_of), "domains": list(scope.domains)}


def filter_parameters(scope: Scope, where: Filter) -> Parameters:
    return scope_parameters(scope) | {
        "shelf": uid(scope.project, where.domain),
        "kinds": list(dict.fromkeys(where.kinds)),
        "after": utc(where.after) or datetime.min.replace(tzinfo=UTC),
        "before": utc(where.before) or datetime.max.replace(tzinfo=UTC),
        "uids": None if where.ids is None else uids(scope.project, where.ids),
    }
