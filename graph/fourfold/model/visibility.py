"""Who may see a tracker's text: what readers report of it, and what the reports add up to.

Reports are joined by their times, so their order of arrival does not matter.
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
#: The attribute of a draft that stands for restricted text, and has none of its words.
PLACEHOLDER = "fourfold_restricted"
#: The attribute of a page in a vault that names the note which it was exported from.
EXPORTED_FROM = "fourfold_id"

#: A tracker's time with a zone, and one without. Any other clock is that of one file.
ZONED, UNZONED = "zoned", "unzoned"
#: No time zone is further from UTC.
_WIDEST_ZONE = timedelta(hours=14)


class VisibilityReport(Record):
    about: Literal["ticket", "note", "wording"]
    """A ticket with its comments; the draft's own note; or comments that have no id."""
    restricted: bool
    at: Moment | None = None
    """By the tracker. Without it, the time of the file that holds the draft is used."""
    zoned: bool = True
    wording: str = ""
    """As `wording_of` gives it."""


class Visibility(Record):
    """All the reports about one thing: the latest of each sort, by clock."""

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
    """Of the ticket that this is, or is a comment on."""
    ref = note.ref or next((citation.target for citation in note.citations), None)
    if not (ref and note.attributes.get("tracker")):
        return None
    return f"ticket:{note.repo or '' if ref.startswith('#') else ''}{ref}".casefold()


def note_key(id: str) -> str:
    return f"note:{id}"


def wording_key(note: Draft | Version, wording: str) -> str:
    return f"{ticket_key(note)}|{wording}"


def ticket_ref(key: str) -> str | None:
    """The ref in a key of a ticket, or of a wording."""
    if not key.startswith("ticket:"):
        return None
    ticket = key.removeprefix("ticket:").partition("|")[0]
    return ticket[max(0, ticket.rfind("#")) :]


def wording_of(text: str) -> str:
    """The same for a comment in each of a tracker's formats, which differ in their markup."""
    return digest("".join(filter(str.isalnum, mask(text).casefold())))


def is_comment(note: Draft | Version) -> bool:
    return bool(note.attributes.get("tracker") and note.attributes.get("thread") and not note.ref)


def lacks_comment_id(id: str, note: Draft | Version) -> bool:
    """Whether it is a comment that is known by its words, as those of a CSV file are."""
    if not is_comment(note):
        return False
    twin = Draft(domain="requirements", content=note.content, attributes=note.attributes)
    return id == note_id(twin, "feedback")


def keys_over(id: str, note: Draft | Version) -> list[str]:
    """What a restriction of this note may be filed under."""
    keys = [note_key(id), *filter(None, [ticket_key(note)])]
    if lacks_comment_id(id, note):
        keys.append(wording_key(note, wording_of(note.content)))
    return keys


def hiding(known: Mapping[str, Visibility], id: str, note: Draft | Version) -> list[str]:
    """The keys of the restrictions that cover this version.

    What a note said up to a restriction stays hidden once that is lifted, since it may have been
    edited for that very reason. A ticket's comments have dates of their own, and all return.
    """

    def hides(one: Visibility) -> bool:
        is_own = one.key == note_key(id) or not is_comment(note)
        early = is_own and any(
            not note.changed or note.changed <= t for t in one.restricted.values()
        )
        return one.is_restricted or early

    return [key for key in keys_over(id, note) if key in known and hides(known[key])]


def _surely_after(public: tuple[str, datetime], restricted: tuple[str, datetime]) -> bool:
    if public[0] == restricted[0]:
        return public[1] > restricted[1]
    # An old dump gets a new date when it is copied, so a file's clock proves nothing elsewhere.
    return public[0] in (ZONED, UNZONED) and public[1] - restricted[1] > _WIDEST_ZONE


def _latest(a: Mapping[str, datetime], b: Mapping[str, datetime]) -> dict[str, datetime]:
    return dict(sorted([*a.items(), *b.items()]))
