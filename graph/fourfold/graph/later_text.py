"""Keeps words that were written later out of what is read as of an earlier date.

A link's reason, a revision and a finding quote notes as those were when they were judged, which may
be long after the date from which they hold.
"""

from collections.abc import Collection
from functools import lru_cache

from fourfold.model.entries import Entry
from fourfold.model.records import Finding, Link, Revision, Version
from fourfold.text.words import terms

WITHHELD = "(withheld: it quotes text from after that date)"


def later_terms(notes: Collection[tuple[Entry, Version]]) -> set[str]:
    """Return the terms that these notes have now, but none had in the version given with it."""
    later = {t for entry, then in notes if then is not entry.latest for t in _terms(entry.latest)}
    return later.difference(*(_terms(then) for _, then in notes)) if later else later


def redact_link(link: Link, later: Collection[str]) -> Link:
    """Withhold a link's reason if it uses one of the later terms."""
    return link.but(reason=WITHHELD) if _quotes(link.reason, later) else link


def redact_finding(finding: Finding, later: Collection[str]) -> Finding:
    """Withhold a finding's sentence if it uses one of the later terms."""
    return finding.but(sentence=WITHHELD) if _quotes(finding.sentence, later) else finding


def redact_revision(revision: Revision, later: Collection[str]) -> Revision:
    """Withhold each part of a revision that uses one of the later terms."""
    if not later:
        return revision
    # A judge's context begins with a label and a date, as in "Superseded by (2024-01-31): ".
    label, colon, _ = revision.context.partition("): ")
    quotes = _quotes(revision.context, later)
    return revision.but(
        context=f"{label + colon if colon else ''}{WITHHELD}" if quotes else revision.context,
        keywords=tuple(word for word in revision.keywords if not _quotes(word, later)),
        tags=tuple(tag for tag in revision.tags if not _quotes(tag, later)),
        attributes={k: v for k, v in revision.attributes.items() if not _quotes(str(v), later)},
    )


def _terms(version: Version) -> frozenset[str]:
    return _terms_in(
        f"{version.title}\n{version.content}\n{version.path or ''} {version.ref or ''}"
    )


@lru_cache(maxsize=256)
def _terms_in(text: str) -> frozenset[str]:
    """Return a text's terms. They are cached because one note is at the end of many links."""
    return frozenset(terms(text))


def _quotes(text: str, later: Collection[str]) -> bool:
    return bool(later) and any(term in later for term in terms(text))
