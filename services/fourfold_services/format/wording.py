"""How ids, counts and links are put into words, in a terminal, a report or a vault alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fourfold.model.records import Link, Note
    from fourfold.model.replies import Brief
    from fourfold.model.vocabulary import LinkType

#: Commands take a prefix of an id, and eight digits stay unique among millions but for a few.
_ID_DIGITS = 8
_SHA_DIGITS = 7

#: What the note at one end says of the note at the other: from the source, and from the target.
_RELATIONS: dict["LinkType", tuple[str, str]] = {
    "implements": ("implements", "implemented by"),
    "decided_by": ("decided by", "decided for"),
    "requires": ("requires", "required by"),
    "deployed_in": ("deployed in", "deployed"),
    "caused_by": ("caused by", "caused"),
    "affects": ("affects", "affected by"),
    "conflicts_with": ("conflicts with", "conflicts with"),
    "supports": ("supports", "supported by"),
    "supersedes": ("supersedes", "superseded by"),
    "consolidated_from": ("consolidated from", "consolidated into"),
    "relates_to": ("relates to", "relates to"),
}


def short(id: str) -> str:
    return id[:_ID_DIGITS]


def short_ref(note: "Brief | Note", digits: int = _SHA_DIGITS) -> str | None:
    """Of a commit's sha, only the first digits."""
    return note.ref[:digits] if note.ref and note.kind == "commit" else note.ref


def relation(link: "Link", seen_from: str) -> str:
    doubt = {"accepted": "", "proposed": "perhaps ", "rejected": "(rejected) "}[link.state]
    return doubt + _RELATIONS[link.type][seen_from != link.source]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(numbers: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number) or "none"
