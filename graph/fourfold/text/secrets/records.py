"""Masking whole records, where pieces of a secret also stand without their label.

A title is cut from a note's text, keywords are picked from it, and a link's reason quotes it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import JsonValue

from fourfold.text.secrets import MASK, mask_value, secrets_in

#: Fields that people may write, in which a plain word is no piece of a secret.
_WRITTEN = frozenset({"title", "context", "quote", "rationale", "alternatives", "trade_offs"})
#: Fields that are put together from the words of notes.
_DERIVED = frozenset({"reason", "sentence"})
_WORD_LISTS = frozenset({"keywords", "lost_keywords"})
_WORD = re.compile(rf"{re.escape(MASK)}|(?P<word>[^\W_]{{3,}}+)(?P<cut>…)?")
_ID = re.compile(r"\b[\da-f]{16}\b")
#: Of one note's secrets and of its text, so much is searched for each word. It bounds the time.
_MOST_CHARACTERS = 100_000


class RecordMasker:
    """Remembers the secrets of each note that it masks, for the records that quote the note."""

    def __init__(self) -> None:
        self._secrets: dict[str, str] = defaultdict(str)
        self._texts: dict[str, str] = defaultdict(str)

    def note(self, id: str, fields: dict[str, JsonValue]) -> JsonValue:
        """A draft or a version."""
        masked = mask_value(fields)
        if masked != fields:
            assert isinstance(masked, dict)
            self._secrets[id] += "\n".join(["", *_removed(fields, masked)]).casefold()
            self._texts[id] += f"\n{masked.get('content')}".casefold()
        return self.without_pieces(masked, [id])

    def record(self, fields: JsonValue) -> JsonValue:
        """A link, a revision or a finding. It names the notes that it quotes by their ids."""
        return self.without_pieces(mask_value(fields))

    def without_pieces(self, fields: JsonValue, ids: Iterable[str] | None = None) -> JsonValue:
        if not self._secrets:
            return fields
        known = sorted(self._secrets.keys() & set(ids or _ID.findall(str(fields))))
        if not known:
            return fields
        secrets = "".join(self._secrets[id][:_MOST_CHARACTERS] for id in known)
        text = "".join(self._texts[id][:_MOST_CHARACTERS] for id in known)
        return _Pieces(secrets, text).removed_from(fields, "")


class _Pieces:
    def __init__(self, secrets: str, masked_text: str) -> None:
        self._secrets, self._text = secrets, masked_text

    def removed_from(self, value: JsonValue, name: str) -> JsonValue:
        if isinstance(value, dict):
            return {key: self.removed_from(item, key) for key, item in value.items()}
        if isinstance(value, list):
            is_word = name in _WORD_LISTS
            kept = [item for item in value if not (is_word and self._holds(str(item)))]
            return [self.removed_from(item, name) for item in kept]
        if isinstance(value, str) and name in _WRITTEN | _DERIVED:
            return _WORD.sub(lambda word: self._masked(word, name in _DERIVED), value)
        return value

    def _masked(self, match: re.Match[str], derived: bool) -> str:
        word = match["word"] or ""
        is_plain = word.isalpha() and (word.islower() or word.istitle() or word.isupper())
        counts = not is_plain or match["cut"] or (derived and len(word) > 4)
        return MASK + (match["cut"] or "") if word and counts and self._holds(word) else match[0]

    def _holds(self, word: str) -> bool:
        return word.casefold() in self._secrets and word.casefold() not in self._text


def _removed(before: JsonValue, after: JsonValue) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        before, after = list(before.values()), list(after.values())
    if isinstance(before, list) and isinstance(after, list):
        for one, other in zip(before, after, strict=False):
            yield from _removed(one, other)
    else:
        yield from [str(before)] if after == MASK else secrets_in(str(before))
