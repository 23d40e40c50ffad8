"""Gives each of the notes of one file a `part`, which identifies it within the file."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold_services.sources.documents.outline import plain_text


def part_from_text(text: str) -> str:
    """Return a `part` for a text that has no id. Its wrapping, case and emphasis do not matter."""
    return digest(unicodedata.normalize("NFC", plain_text(text)).casefold().rstrip("."))


def deduplicate(drafts: Iterable[Draft]) -> list[Draft]:
    """Drop exact repeats, and add a number to the `part` of different drafts that share one."""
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
