"""Shortens text for a draft. Readers and event providers cut text only with these functions.

The library masks secrets when it stores a draft, but it may not recognise a secret that has been
cut in two or has lost its label. So each function here masks a text before it cuts it.
"""

from fourfold.model.drafts import MAX_CONTENT
from fourfold.text.secrets import mask


def clip(text: str, limit: int) -> str:
    """Return the text as one line of at most `limit` characters, cut between words."""
    line = " ".join(text.split())
    if len(line) > limit:
        line = " ".join(mask(text).split())
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0] + "…"


def first_characters(text: str, limit: int) -> str:
    """Return at most `limit` characters from the start of the text, with its line breaks."""
    # The first cut bounds the time that masking takes, and lies far beyond what is kept.
    return text if len(text) <= limit else mask(text[: limit + MAX_CONTENT])[:limit]


def last_characters(text: str, limit: int) -> str:
    """Return at most `limit` characters from the end of the text, with its line breaks."""
    return text if len(text) <= limit else mask(text)[-limit:]
