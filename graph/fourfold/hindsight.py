"""Keeping later words out of what is read as of an earlier date.

A link's reason, a revision and a finding quote notes as those were when they were judged, which
may be long after the date from which they hold.
"""

from collections.abc import Collection

from fourfold.model.entries import Entry
from fourfold.model.records import Finding, Link, Revision, Version
from fourfold.text.words import terms

WITHHELD = "(withheld: it quotes text from after that date)"


def later_terms(entry: Entry, then: Version) -> frozenset[str]:
    """The words that a note has now, and did not have in this version."""
    latest = entry.latest
    if (then.title, then.content) == (latest.title, latest.content):
        return frozenset()
    now, before = (set(terms(f"{v.title}\n{v.content}")) for v in (latest, then))
    return frozenset(now - before - set(terms(f"{then.path or ''} {then.ref or ''}")))


def link(link: Link, later: Collection[str]) -> Link:
    return link.but(reason=WITHHELD) if _quotes(link.reason, later) else link


def finding(finding: Finding, later: Collection[str]) -> Finding:
    return finding.but(sentence=WITHHELD) if _quotes(finding.sentence, later) else finding


def revision(revision: Revision, later: Collection[str]) -> Revision:
    if not _quotes(" ".join([revision.context, *revision.keywords, *revision.tags]), later):
        return revision
    # A judge's context begins with a label and a date, as in "Superseded by (2024-01-31): ".
    label, colon, _ = revision.context.partition("): ")
    quotes = _quotes(revision.context, later)
    return revision.but(
        context=f"{label + colon if colon else ''}{WITHHELD}" if quotes else revision.context,
        keywords=tuple(word for word in revision.keywords if not _quotes(word, later)),
        tags=tuple(tag for tag in revision.tags if not _quotes(tag, later)),
    )


def _quotes(text: str, later: Collection[str]) -> bool:
    return bool(later) and any(term in later for term in terms(text))
