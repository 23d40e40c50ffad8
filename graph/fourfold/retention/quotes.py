"""Recognises quotes of a purged note, and redacts them from other records."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from fourfold.model.records import Finding, Link, Revision, Version

#: The text that replaces a quote.
REDACTED = "[purged]"
#: This many words in a row are a quote. Fewer are a common phrase.
_QUOTE_WORDS = 5
_WORD = re.compile(r"[^\W_]+")


class QuoteMatcher:
    """Matches the text of purged notes, ignoring case, spacing, punctuation and markup."""

    def __init__(
        self, versions: Iterable[Version], text_of: Callable[[Iterable[str]], str]
    ) -> None:
        """`text_of` returns the text of remaining notes, which a record may still quote."""
        self._text_of = text_of
        self._texts: list[set[str]] = []
        self._short: set[str] = set()
        self._titles: set[str] = set()
        for version in versions:
            self._titles.add(_normalise(version.title))
            if runs := _runs(content := _normalise(version.content)):
                self._texts.append(runs)
            else:
                self._short.add(content)
            if runs := _runs(_normalise(version.title)):
                self._texts.append(runs)
        self._short.discard(_normalise(""))
        self._phrases = (self._titles | self._short) - {_normalise("")}
        self._runs = set[str]().union(*self._texts)

    def is_copied_in(self, text: str) -> bool:
        """Whether the text is largely a copy of a purged note, or the note of it.

        Half of the shorter one must be in the longer, so a line of a shared template is not enough.
        """
        plain = _normalise(text)
        if any(short in plain for short in self._short):
            return True
        runs = _runs(plain)
        return not runs.isdisjoint(self._runs) and any(
            2 * len(runs & own) >= min(len(runs), len(own)) for own in self._texts
        )

    def is_quoted_in(self, text: str, about: Iterable[str] = ()) -> bool:
        """Whether the text quotes words of a purged note that the notes in `about` do not have."""
        plain = _normalise(text)
        found = _runs(plain) & self._runs | {phrase for phrase in self._phrases if phrase in plain}
        own = _normalise(self._text_of(about)) if found and text != REDACTED else None
        return own is not None and any(quote not in own for quote in found)

    def redact_link(self, link: Link) -> Link:
        return link.but(reason=REDACTED) if self.is_quoted_in(link.reason, link.ends) else link

    def redact_finding(self, finding: Finding) -> Finding:
        quoted = self.is_quoted_in(finding.sentence, (finding.note, *finding.against))
        return finding.but(sentence=REDACTED) if quoted else finding

    def redact_revision(self, revision: Revision) -> Revision:
        said = "\n".join(strings_in([revision.context, *revision.keywords, revision.attributes]))
        if self.is_quoted_in(said, (revision.note, *revision.evidence)):
            return revision.but(context=REDACTED, keywords=(), attributes={})
        return revision


def strings_in(value: object) -> Iterator[str]:
    """Yield every string in a JSON value, including those in JSON that is nested in a string."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str):
            yield value


def _normalise(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _runs(plain: str) -> set[str]:
    words = plain.split()
    return {
        f" {' '.join(words[n : n + _QUOTE_WORDS])} " for n in range(len(words) - _QUOTE_WORDS + 1)
    }
