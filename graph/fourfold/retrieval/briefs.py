"""Makes a note's summary for a reply: its quote, and where that can be checked."""

from collections.abc import Mapping
from typing import Any

from fourfold.model.forges import url_of
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.model.source_lines import lines_of
from fourfold.text.quoting import QUOTE_CHARACTERS, quote

#: The length of a passage in a list that no question was asked of.
PASSAGE_CHARACTERS = 320
#: Without a passage, the quote is chosen from this many of the content's first characters.
_OPENING = 2_000
_COPIED = tuple(name for name in Brief.model_fields if name not in ("passage", "lines", "url"))


def brief(note: Note, weights: Mapping[str, float] | None = None, passage: str = "") -> Brief:
    """Return a note's summary.

    Args:
        note: The note.
        weights: The weights of a question's stems. Without a question, the quote is shorter.
        passage: The part of its content to quote from. By default, its opening.
    """
    text = passage or note.content[:_OPENING]
    if text.startswith(note.title):
        text = text.removeprefix(note.title).lstrip(" .\n")
    quoted = quote(text, weights or {}, PASSAGE_CHARACTERS if weights is None else QUOTE_CHARACTERS)
    offset = note.content.find(text) if quoted.text else -1
    lines = lines_of(note, offset + quoted.start, offset + quoted.end) if offset >= 0 else None
    shown = {"passage": quoted.text, "lines": lines, "url": url_of(note, lines)}
    # Only the newest few caveats are shown. `get` has them all.
    return Brief(**_fields(note) | shown | {"caveats": note.caveats[-3:]})


def brief_without_text(note: Note) -> Brief:
    """Return a note's summary without a passage or caveats."""
    return Brief(**_fields(note) | {"passage": "", "caveats": (), "url": url_of(note)})


def _fields(note: Note) -> dict[str, Any]:
    return {name: getattr(note, name) for name in _COPIED}
