"""Masks whole records, in which fragments of a secret can also appear without their label.

That happens because a title is cut from a note's text, keywords are picked from it, and a link's
reason quotes it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import JsonValue

from fourfold.text.secrets import MASK, mask_value, secrets_in

#: Fields that people may write. An ordinary word in one is not taken for a fragment of a secret.
_WRITTEN_FIELDS = frozenset(
    {"title", "context", "quote", "rationale", "alternatives", "trade_offs"}
)
#: Fields that are put together from the words of notes.
_DERIVED_FIELDS = frozenset({"reason", "sentence"})
_WORD_LISTS = frozenset({"keywords", "lost_keywords"})
_WORD = re.compile(rf"{re.escape(MASK)}|(?P<word>[^\W_]{{3,}}+)(?P<cut>…)?")
_ID = re.compile(r"\b[\da-f]{16}\b")
#: Only this much of a note's secrets and of its text is searched for each word, to bound the time.
_MAX_CHARACTERS = 100_000


class RecordMasker:
    """Masks notes, and remembers their secrets in order to mask the records that quote them."""

    def __init__(self) -> None:
        self._secrets: dict[str, str] = defaultdict(str)
        self._texts: dict[str, str] = defaultdict(str)

    def mask_note(self, id: str, fields: dict[str, JsonValue]) -> JsonValue:
        """Mask the fields of a draft or a version, and remember its secrets under `id`."""
        masked = mask_value(fields)
        if masked != fields:
            assert isinstance(masked, dict)
            self._secrets[id] += "\n".join(["", *_removed_secrets(fields, masked)]).casefold()
            self._texts[id] += f"\n{masked.get('content')}".casefold()
        return self.mask_fragments(masked, [id])

    def mask_record(self, fields: JsonValue) -> JsonValue:
        """Mask a link, a revision or a finding. The ids in it show which notes it may quote."""
        return self.mask_fragments(mask_value(fields))

    def mask_fragments(self, fields: JsonValue, ids: Iterable[str] | None = None) -> JsonValue:
        """Mask fragments of these notes' secrets. `ids` defaults to the ids found in `fields`."""
        if not self._secrets:
            return fields
        known = sorted(self._secrets.keys() & set(ids or _ID.findall(str(fields))))
        if not known:
            return fields
        secrets = "".join(self._secrets[id][:_MAX_CHARACTERS] for id in known)
        text = "".join(self._texts[id][:_MAX_CHARACTERS] for id in known)
        return _FragmentMasker(secrets, text).mask_in(fields, "")


class _FragmentMasker:
    """Recognises words that occur in a note's secrets and nowhere else in its text."""

    def __init__(self, secrets: str, masked_text: str) -> None:
        self._secrets, self._text = secrets, masked_text

    def mask_in(self, value: JsonValue, name: str) -> JsonValue:
        if isinstance(value, dict):
            return {key: self.mask_in(item, key) for key, item in value.items()}
        if isinstance(value, list):
            is_word = name in _WORD_LISTS
            kept = [item for item in value if not (is_word and self._is_fragment(str(item)))]
            return [self.mask_in(item, name) for item in kept]
        if isinstance(value, str) and name in _WRITTEN_FIELDS | _DERIVED_FIELDS:
            return _WORD.sub(lambda word: self._mask_word(word, name in _DERIVED_FIELDS), value)
        return value

    def _mask_word(self, match: re.Match[str], derived: bool) -> str:
        word = match["word"] or ""
        is_plain = word.isalpha() and (word.islower() or word.istitle() or word.isupper())
        counts = not is_plain or match["cut"] or (derived and len(word) > 4)
        return (
            MASK + (match["cut"] or "") if word and counts and self._is_fragment(word) else match[0]
        )

    def _is_fragment(self, word: str) -> bool:
        return word.casefold() in self._secrets and word.casefold() not in self._text


def _removed_secrets(before: JsonValue, after: JsonValue) -> Iterator[str]:
    """Yield the secrets that masking removed from a JSON value."""
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        before, after = list(before.values()), list(after.values())
    if isinstance(before, list) and isinstance(after, list):
        for one, other in zip(before, after, strict=False):
            yield from _removed_secrets(one, other)
    else:
        yield from [str(before)] if after == MASK else secrets_in(str(before))
