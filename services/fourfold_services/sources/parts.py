"""Telling apart the notes of one file."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold_services.sources.documents.outline import plain


def by_words(text: str) -> str:
    """For a part with no id. Its place, wrapping, case and emphasis may all change."""
    return digest(unicodedata.normalize("NFC", plain(text)).casefold().rstrip("."))


def distinct(drafts: Iterable[Draft]) -> list[Draft]:
    """A part that is written twice is one note; two that only share a name are two."""
    unique = {
        (draft.part, draft.ref, draft.content, str(draft.attributes.get("thread"))): draft
        for draft in drafts
    }
    seen: Counter[str | None] = Counter()
    named = []
    for draft in unique.values():
        seen[draft.part] += 1
        repeated = draft.part and seen[draft.part] > 1
        part = f"{draft.part} ({seen[draft.part]})" if repeated else draft.part
        named.append(draft.model_copy(update={"part": part}))
    return named
