"""Escapes stored text for one line of Markdown, so that it cannot become markup or a mention."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$%!@=^]")
#: GitHub and GitLab find mentions, issue numbers, tags and addresses even if they are escaped.
_AUTOLINKED = re.compile(r"[@#<](?=\S)|:(?=[:/])|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escape_markdown(text: str) -> str:
    """The text on one line, with Markdown's characters escaped. Do not begin a line with it."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def break_autolinks(text: str) -> str:
    """Insert invisible characters so that the text makes no mention, link or CI command."""
    return _AUTOLINKED.sub(rf"\g<0>{_WORD_JOINER}", text)
