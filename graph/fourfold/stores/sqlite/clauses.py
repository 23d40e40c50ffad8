"""SQL fragments and parameters for scopes, filters, times and terms."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.records import Filter

Parameters = dict[str, object]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

#: These are conditions on `notes n` and `passages p`. `scope_parameters` supplies their parameters.
NOTE_IN_SCOPE = "(n.owner IS NULL OR n.owner = :viewer) AND (:as_of IS NULL OR n.since <= :as_of)"
PASSAGE_COVERED = (
    "CASE WHEN :as_of IS NULL THEN p.until IS NULL"
    " ELSE p.since <= :as_of AND (p.until IS NULL OR :as_of < p.until) END"
)
IN_DOMAINS = (
    "(:domains IS NULL OR n.shelf IN (SELECT pk FROM shelves"
    " WHERE project = :project AND domain IN (SELECT value FROM json_each(:domains))))"
)
AMONG_IDS = "(SELECT value FROM json_each(:ids))"
#: SQLite's clock, in seconds.
NOW = "((julianday('now') - 2440587.5) * 86400.0)"


def micros(when: datetime | None) -> int | None:
    return None if when is None else (when - _EPOCH) // _MICROSECOND


def from_micros(value: int) -> datetime:
    return _EPOCH + value * _MICROSECOND


def json_list(values: Iterable[str]) -> str:
    return json.dumps(list(values))


def scope_parameters(scope: Scope) -> Parameters:
    return {
        "project": scope.project,
        "viewer": scope.viewer,
        "as_of": micros(scope.as_of),
        "domains": None if set(scope.domains) == set(DOMAIN_NAMES) else json_list(scope.domains),
    }


def filter_clause(scope: Scope, where: Filter) -> tuple[str, Parameters]:
    """Return the condition on `notes n` for a scope and a filter, and its parameters."""
    # The plus keeps SQLite from reading a whole domain in search of a few ids.
    column = "n.shelf" if where.ids is None else "+n.shelf"
    conditions = [
        f"{column} = (SELECT pk FROM shelves WHERE project = :project AND domain = :domain)",
        NOTE_IN_SCOPE,
    ]
    # One parameter each: a kind is free text, and json_each cuts a string at a NUL.
    kinds = {f"kind{number}": kind for number, kind in enumerate(where.kinds)}
    if kinds:
        conditions.append(f"n.kind IN ({', '.join(f':{name}' for name in kinds)})")
    if where.after:
        conditions.append("n.at >= :after")
    if where.before:
        conditions.append("n.at <= :before")
    if where.ids is not None:
        conditions.append(f"n.project = :project AND n.id IN {AMONG_IDS}")
    return " AND ".join(conditions), scope_parameters(scope) | {
        "domain": where.domain,
        **kinds,
        "after": micros(where.after),
        "before": micros(where.before),
        "ids": json_list(where.ids or ()),
    }


def tokens(domain_pk: int, terms: Iterable[str]) -> list[str]:
    """Encode terms for FTS5, so that none is an operator and each domain's are its own."""
    return [
        f"{domain_pk}x{term}" if term.isalnum() else f"{domain_pk}y{term.encode().hex()}"
        for term in terms
        if term
    ]
