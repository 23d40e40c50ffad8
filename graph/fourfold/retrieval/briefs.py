"""Makes a note's summary for a reply: its quote, and where that can be checked."""

from collections.abc import Mapping
from typing import Any

from fourfold.model.forges import url_of
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.model.source_lines import Lines, has_lines, lines_of
from fourfold.model.visibility import UNTRUSTED
from fourfold.model.vocabulary import DECIDED_LABEL
from fourfold.text.pieces import clip
from fourfold.text.quoting import QUOTE_CHARACTERS, after_title, quote
from fourfold.text.sections import is_list_of_names
from fourfold.text.words import terms

#: The length of a passage in a list that no question was asked of.
PASSAGE_CHARACTERS = 320
#: Without a passage, the quote is chosen from this many of the content's first characters.
_OPENING = 2_000
_SECOND_CHARACTERS = 240
#: A caveat is about what was asked if it has this share of the question's words.
_CAVEAT_SHARE = 0.3
_COPIED = Brief.model_fields.keys() - {"passage", "lines", "url", "author"}


def brief(
    note: Note, weights: Mapping[str, float] | None = None, passage: str = "", second: str = ""
) -> Brief:
    """Return a note's summary.

    Args:
        note: The note.
        weights: The weights of a question's stems. Without a question, the quote is shorter.
        passage: The part of its content to quote from. By default, its opening.
        second: A further part of a file, which is quoted after the first, with its line.
    """
    if weights is not None and (decided := _decided(note)):
        return brief_without_text(note).but(passage=decided, caveats=_caveats(note, weights))
    room = PASSAGE_CHARACTERS if weights is None else QUOTE_CHARACTERS
    further = ""
    if second:
        said, lines = _quote_with_lines(note, second, weights, _SECOND_CHARACTERS)
        further = f" … (line {lines[0]}) {said}" if lines else ""
    said, lines = _quote_with_lines(
        note, passage or note.content[:_OPENING], weights, room - len(further)
    )
    shown = {"passage": said + further, "lines": lines, "url": url_of(note, lines)}
    return Brief(**_fields(note) | shown | {"caveats": _caveats(note, weights)})


def _decided(note: Note) -> str:
    """Return what a ticket's discussion settled, which answers better than the opening post."""
    lines = note.context.splitlines() if note.strings("thread") else ()
    return clip(next((s for s in lines if s.startswith(DECIDED_LABEL)), ""), QUOTE_CHARACTERS)


def _caveats(note: Note, weights: Mapping[str, float] | None) -> tuple[str, ...]:
    """Return the newest few caveats: of a file, those about what was asked. `get` has them all."""
    caveats = note.caveats
    if weights and caveats and has_lines(note) and note.kind in ("module", "config"):
        shares = ((c, sum(weights.get(term, 0) for term in set(terms(c)))) for c in caveats)
        caveats = tuple(caveat for caveat, share in shares if share >= _CAVEAT_SHARE)
    return caveats[-3:]


def _quote_with_lines(
    note: Note, text: str, weights: Mapping[str, float] | None, length: int
) -> tuple[str, Lines | None]:
    if is_list_of_names(text) and has_lines(note):
        return "", None
    text = after_title(text, note.title)
    quoted = quote(text, weights or {}, length)
    offset = note.content.find(text) if quoted.text else -1
    lines = lines_of(note, offset + quoted.start, offset + quoted.end) if offset >= 0 else None
    return quoted.text, lines


def brief_without_text(note: Note) -> Brief:
    """Return a note's summary without a passage or caveats."""
    return Brief(**_fields(note) | {"passage": "", "caveats": (), "url": url_of(note)})


def _fields(note: Note) -> dict[str, Any]:
    tracked = note.attributes.get("tracker") or note.attributes.get(UNTRUSTED)
    author = note.author if tracked else None
    return {name: getattr(note, name) for name in _COPIED} | {"author": author}
