"""Stored text on one line of Markdown, where it must stay text."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$%!@=^]")
#: Forges find mentions, issue numbers, tags and addresses after escapes are undone.
_SUMMONS = re.compile(r"[@#<](?=\S)|:(?=[:/])|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escaped(text: str) -> str:
    """Safe anywhere but at the start of a line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def silenced(text: str) -> str:
    """It looks the same, but notifies nobody, links nowhere and commands no CI runner."""
    return _SUMMONS.sub(rf"\g<0>{_WORD_JOINER}", text)
