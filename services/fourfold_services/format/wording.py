"""How ids, counts and links are put into words, in a terminal, a report or a vault alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fourfold.model.records import Link, Note
    from fourfold.model.replies import Brief

#: Commands accept a prefix of an id. Even among millions of notes, few share eight digits.
_ID_DIGITS = 8
_SHA_DIGITS = 7


def short_id(id: str) -> str:
    return id[:_ID_DIGITS]


def short_ref(note: "Brief | Note", digits: int = _SHA_DIGITS) -> str | None:
    """The note's ref. A commit's sha is cut to its first digits."""
    return note.ref[:digits] if note.ref and note.kind == "commit" else note.ref


def relation(link: "Link", seen_from: str) -> str:
    """The link's label as read from the note `seen_from`, such as "perhaps caused by"."""
    from fourfold.schema.link_types import LINKS  # `--help` imports this module.

    doubt = {"accepted": "", "proposed": "perhaps ", "rejected": "(rejected) "}[link.state]
    spec = LINKS[link.type]
    return doubt + (spec.label if seen_from == link.source else spec.inverse_label)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(numbers: Mapping[str, int]) -> str:
    """The numbers that are not zero, such as "3 new, 1 changed"."""
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number) or "none"
