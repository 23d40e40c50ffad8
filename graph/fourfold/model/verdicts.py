"""A verdict as it is given, and as the history shows it afterwards."""

import re
import secrets
from collections.abc import Iterable
from typing import Literal

from pydantic import ConfigDict

from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note, Record
from fourfold.model.replies import Brief, Records
from fourfold.model.times import Moment
from fourfold.model.vocabulary import LinkType

Reviewer = Literal["agent", "person"]
Action = Literal["accept", "reject", "resolve", "dismiss", "reopen", "keep", "share", "discard"]
PastAction = Action | Literal["revise", "undo"]
Thing = Literal["pair", "finding", "revision", "note"]
Standing = Literal["standing", "replaced", "taken_back"]

PAST_TENSE: dict[PastAction, str] = {
    "accept": "accepted",
    "reject": "rejected",
    "resolve": "resolved",
    "dismiss": "dismissed",
    "reopen": "reopened",
    "keep": "kept",
    "share": "shared",
    "discard": "discarded",
    "revise": "added",
    "undo": "undone",
}
#: The most choices of one verdict. Nobody reads more on one screen.
MOST_CHOICES = 100
#: In hex digits. It only has to tell one state of an item from that item's other states.
FINGERPRINT_DIGITS = 8


class Choice(Record):
    """What a verdict says about one link, finding or suggestion."""

    model_config = ConfigDict(extra="forbid")

    action: Action
    source: str = ""
    target: str = ""
    """The two notes, to accept or reject a link."""
    type: LinkType | None = None
    reason: str = ""
    id: str = ""
    """The finding or the suggestion, for any other action."""
    seen: str = ""
    """The state that the choice was made on. If that no longer holds, the verdict is refused.

    It is a queue item's `seen`, a state such as `proposed`, or one with its origin, such as
    `accepted:local`. If it is empty, nothing is checked.
    """


class Given(Records):
    """The result of a verdict: the records that it named, and those that changed with them."""

    verdict: str | None = None
    """Its id in the history. None if everything was so already."""


class PastChoice(Record):
    action: PastAction
    on: Thing
    type: str | None
    """The type of the link or the finding."""
    notes: tuple[Brief, ...]
    standing: Standing
    """`replaced` means that a later verdict, a sync or an edit has changed the same thing."""


class PastVerdict(Record):
    id: str
    at: Moment
    by: Reviewer
    author: str | None
    choices: tuple[PastChoice, ...]


class History(Record):
    verdicts: tuple[PastVerdict, ...]
    """Newest first."""
    total: int


def new_verdict_id() -> str:
    """Return a random id, since a counter would show how many verdicts are hidden from a reader."""
    return f"v{secrets.token_hex(5)}"


def is_verdict_id(name: str) -> bool:
    return bool(re.fullmatch("v[0-9a-f]{10}", name))


def fingerprint(notes: Iterable[Note], records: Iterable[Link | Finding] = ()) -> str:
    """Return a hash of all that a verdict rests on. A link's confidence may drift without it."""
    said = [
        (r.key, r.state, r.origin)
        if isinstance(r, Link)
        else ((r.id, *r.against), r.state, r.origin + r.sentence)
        for r in records
    ]
    read = [(note.id, note.version, note.status) for note in notes]
    return digest(sorted(read), sorted(said))[:FINGERPRINT_DIGITS]
