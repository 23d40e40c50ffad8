"""Finds a finding or a revision by a prefix of its id."""

from typing import TypeVar

from fourfold.errors import InputError, NotFoundError
from fourfold.graph.view import View
from fourfold.model.records import Finding, Revision
from fourfold.retrieval.details import revised_notes

Identified = TypeVar("Identified", Finding, Revision)


def visible_revisions(view: View) -> list[Revision]:
    return [r for note in view.notes(revised_notes(view)) for r in view.revisions(note)]


def with_id_prefix(prefix: str, records: list[Identified]) -> list[Identified]:
    return [record for record in records if prefix and record.id.startswith(prefix)]


def only_match(what: str, prefix: str, records: list[Identified]) -> Identified:
    found = with_id_prefix(prefix, records)
    if len(found) > 1:
        raise InputError(f"{len(found)} {what}s begin with {prefix!r}; give more of the id")
    if not found:
        raise NotFoundError(f"no {what} has the id {prefix!r:.60}")
    return found[0]
