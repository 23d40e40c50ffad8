"""Knowing a purged note's words again, and striking them from what quotes it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from fourfold.model.records import Finding, Link, Revision, Version

#: Stands where a quote stood.
STRUCK = "[purged]"
#: This many words in a row are a quote. Fewer are a common phrase.
_RUN = 5
_WORD = re.compile(r"[^\W_]+")


class Quotes:
    """Case, spacing, punctuation and markup do not hide a quote."""

    def __init__(
        self, versions: Iterable[Version], text_of: Callable[[Iterable[str]], str]
    ) -> None:
        """`text_of` gives the words of notes that stay, which a record is free to quote."""
        self._text_of = text_of
        self._texts: list[set[str]] = []
        self._short: set[str] = set()
        self._titles: set[str] = set()
        for version in versions:
            self._titles.add(_plain(version.title))
            if runs := _runs(content := _plain(version.content)):
                self._texts.append(runs)
            else:
                self._short.add(content)
            if runs := _runs(_plain(version.title)):
                self._texts.append(runs)
        self._short.discard(_plain(""))
        self._phrases = (self._titles | self._short) - {_plain("")}
        self._runs = set[str]().union(*self._texts)

    def held_by(self, text: str) -> bool:
        """Half of the shorter text is in the longer. A line of a shared template is not enough."""
        plain = _plain(text)
        if any(short in plain for short in self._short):
            return True
        runs = _runs(plain)
        return not runs.isdisjoint(self._runs) and any(
            2 * len(runs & own) >= min(len(runs), len(own)) for own in self._texts
        )

    def quoted_in(self, text: str, about: Iterable[str] = ()) -> bool:
        plain = _plain(text)
        found = _runs(plain) & self._runs | {phrase for phrase in self._phrases if phrase in plain}
        own = _plain(self._text_of(about)) if found and text != STRUCK else None
        return own is not None and any(quote not in own for quote in found)

    def link(self, link: Link) -> Link:
        return link.but(reason=STRUCK) if self.quoted_in(link.reason, link.ends) else link

    def finding(self, finding: Finding) -> Finding:
        quoted = self.quoted_in(finding.sentence, (finding.note, *finding.against))
        return finding.but(sentence=STRUCK) if quoted else finding

    def revision(self, revision: Revision) -> Revision:
        said = "\n".join(strings([revision.context, *revision.keywords, revision.attributes]))
        if self.quoted_in(said, (revision.note, *revision.evidence)):
            return revision.but(context=STRUCK, keywords=(), attributes={})
        return revision


def strings(value: object) -> Iterator[str]:
    """Every text in a JSON value, also where one is itself JSON."""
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


def _plain(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _runs(plain: str) -> set[str]:
    words = plain.split()
    return {f" {' '.join(words[n : n + _RUN])} " for n in range(len(words) - _RUN + 1)}
