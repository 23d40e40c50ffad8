"""Tracks which tickets and comments are restricted in their tracker.

Readers report what they saw and when. Reports are merged by their times, so their order of arrival
does not matter.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import Field

from fourfold.model.drafts import Draft
from fourfold.model.identity import digest, note_id
from fourfold.model.records import Record, Version
from fourfold.model.times import Moment
from fourfold.text.secrets import mask

#: The attribute of a draft that lists each `VisibilityReport` of it. It is never stored.
REPORTS = "fourfold_visibility"
#: The attribute that marks a draft as a placeholder for restricted text, with none of its words.
PLACEHOLDER = "fourfold_restricted"
#: The attribute of a page in a vault that names the note which it was exported from.
EXPORTED_FROM = "fourfold_id"

#: The attribute of a tracker's text whose author may be anybody. It is quoted, and changes nothing.
UNTRUSTED = "untrusted"

#: The names of two clocks: a tracker's times with a zone, and without. Any other clock is a file's.
ZONED, UNZONED = "zoned", "unzoned"
#: No time zone is further from UTC.
_WIDEST_ZONE = timedelta(hours=14)


class VisibilityReport(Record):
    """A reader's observation that something was restricted, or public, at one time."""

    about: Literal["ticket", "note", "wording"]
    """A ticket with its comments; the draft's own note; or comments that have no id."""
    restricted: bool
    at: Moment | None = None
    """The time according to the tracker. If it is None, the time of the draft's file is used."""
    zoned: bool = True
    wording: str = ""
    """The hash of a comment's text, from `wording_hash`."""


class Visibility(Record):
    """For one ticket, note or wording: when it was last seen restricted, and public, on each
    clock."""

    key: str = Field(max_length=5_000)
    restricted: dict[str, Moment] = Field(default_factory=dict)
    public: dict[str, Moment] = Field(default_factory=dict)
    withdrawn: tuple[str, ...] = ()
    """The notes that were erased for it, so that their pages in a vault can be found."""

    @property
    def is_restricted(self) -> bool:
        return any(
            not any(_surely_after(public, restricted) for public in self.public.items())
            for restricted in self.restricted.items()
        )

    def joined(self, other: Self) -> Self:
        return self.but(
            restricted=_latest(self.restricted, other.restricted),
            public=_latest(self.public, other.public),
            withdrawn=tuple(sorted({*self.withdrawn, *other.withdrawn})),
        )


def ticket_key(note: Draft | Version) -> str | None:
    """Return the key of the ticket that a note is, or is a comment on."""
    ref = note.ref or next((citation.target for citation in note.citations), None)
    if not (ref and note.attributes.get("tracker")):
        return None
    return f"ticket:{note.repo or '' if ref.startswith('#') else ''}{ref}".casefold()


def note_key(id: str) -> str:
    return f"note:{id}"


def wording_key(note: Draft | Version, wording: str) -> str:
    return f"{ticket_key(note)}|{wording}"


def ticket_ref(key: str) -> str | None:
    """Return the ticket's ref from a ticket key or a wording key."""
    if not key.startswith("ticket:"):
        return None
    ticket = key.removeprefix("ticket:").partition("|")[0]
    return ticket[max(0, ticket.rfind("#")) :]


def wording_hash(text: str) -> str:
    """Hash a comment's text without its markup, which differs between a tracker's formats."""
    return digest("".join(filter(str.isalnum, mask(text).casefold())))


def is_comment(note: Draft | Version) -> bool:
    return bool(note.attributes.get("tracker") and note.attributes.get("thread") and not note.ref)


def lacks_comment_id(id: str, note: Draft | Version) -> bool:
    """Return whether a note is a comment identified only by its text, as in a CSV file."""
    if not is_comment(note):
        return False
    without_id = Draft(domain="requirements", content=note.content, attributes=note.attributes)
    return id == note_id(without_id, "feedback")


def restriction_keys(id: str, note: Draft | Version) -> list[str]:
    """Return every key under which a restriction of this note may be stored."""
    keys = [note_key(id), *filter(None, [ticket_key(note)])]
    if lacks_comment_id(id, note):
        keys.append(wording_key(note, wording_hash(note.content)))
    return keys


def hiding_keys(known: Mapping[str, Visibility], id: str, note: Draft | Version) -> list[str]:
    """Return the keys of the restrictions that hide this version.

    Text from before a restriction stays hidden after the restriction is lifted, since the note may
    have been edited for that very reason. A ticket's comments have their own dates, and all become
    visible again.
    """

    def hides(one: Visibility) -> bool:
        is_own = one.key == note_key(id) or not is_comment(note)
        early = is_own and any(
            not note.changed or note.changed <= t for t in one.restricted.values()
        )
        return one.is_restricted or early

    return [key for key in restriction_keys(id, note) if key in known and hides(known[key])]


def _surely_after(public: tuple[str, datetime], restricted: tuple[str, datetime]) -> bool:
    if public[0] == restricted[0]:
        return public[1] > restricted[1]
    # An old dump gets a new date when it is copied, so a file's clock proves nothing elsewhere.
    return public[0] in (ZONED, UNZONED) and public[1] - restricted[1] > _WIDEST_ZONE


def _latest(a: Mapping[str, datetime], b: Mapping[str, datetime]) -> dict[str, datetime]:
    return dict(sorted([*a.items(), *b.items()]))
