"""Refuses a verdict that was given on a state which no longer holds."""

import re
from collections.abc import Sequence
from typing import get_args

from fourfold.errors import InputError, StaleVerdictError
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Finding, Link, Note
from fourfold.model.verdicts import FINGERPRINT_DIGITS, PAST_TENSE, fingerprint
from fourfold.model.vocabulary import AUTHORITY, FindingState, LinkState, LinkType
from fourfold.writing import verdict_history

_FINGERPRINT = re.compile(f"[0-9a-f]{{{FINGERPRINT_DIGITS}}}")
_NO_LINK = "none"


def check_pair(stored: UnitOfWork, a: Note, b: Note, type: LinkType | None, seen: str) -> None:
    links = stored.view.visible(stored.between(a.id, b.id))
    meant = [link for link in links if type in (None, link.type)]
    lead = max(meant, key=lambda link: AUTHORITY[link.origin], default=None)
    if not _is_seen(seen, fingerprint([a, b], links), lead, (*get_args(LinkState), _NO_LINK)):
        what = f"the link between {a.name} and {b.name}"
        raise _stale(stored, what, verdict_history.pair_id([a.id, b.id]), lead)


def check_finding(stored: UnitOfWork, finding: Finding, seen: str) -> None:
    notes = stored.view.notes([finding.note, *finding.against])
    if not _is_seen(seen, fingerprint(notes.values(), [finding]), finding, get_args(FindingState)):
        raise _stale(stored, f"the finding on {notes[finding.note].name}", finding.id, finding)


def check_note(stored: UnitOfWork, note: Note, seen: str) -> None:
    if seen != fingerprint([note]):
        raise _stale(stored, note.name, verdict_history.pair_id([note.id]), None)


def _is_seen(seen: str, now: str, record: Link | Finding | None, states: Sequence[str]) -> bool:
    if _FINGERPRINT.fullmatch(seen):
        return seen == now
    state, _, origin = seen.partition(":")
    if state not in states or origin not in ("", *AUTHORITY):
        raise InputError(f"seen: give the item's own from the queue, or one of {', '.join(states)}")
    if record is None:
        return state == _NO_LINK
    return state == record.state and origin in ("", record.origin)


def _stale(
    stored: UnitOfWork, what: str, thing: str, record: Link | Finding | None
) -> StaleVerdictError:
    if entry := verdict_history.standing_entry(stored, thing):
        how = f"was {PAST_TENSE[entry.action]} {verdict_history.who_and_when(entry)}"
    elif record and record.state not in ("proposed", "open"):
        how = f"is now {record.state}"
    else:
        how = "has changed"
    return StaleVerdictError(f"{what} {how}, after you saw it. Your verdict was not applied.")
