"""Short extracts of sections, for a note's attributes. The whole text is in its content."""

import re

from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.outline import Document, plain

#: Attributes are shown beside a note, so they have to fit on a screen.
_SUMMARY = 400
_POINT = 160
_POINTS = 10

_ITEM = re.compile(r"^ ?(?:[-*+]|\d+[.)])[ \t]+(.+(?:\n[ \t]+(?![-*+ \t]).+)*)", re.M)


def summary(document: Document, label: str) -> str:
    """How the first section with such a label opens."""
    texts = (plain(section.text) for part in document.parts(label) for section in part)
    return clip(next(filter(None, texts), ""), _SUMMARY)


def points(document: Document, label: str) -> list[str]:
    """What the first such section lists, as subsections, as items, or else in a paragraph."""
    for first, *below in document.parts(label):
        headings = [section.heading for section in below if section.level == below[0].level]
        listed = headings or _ITEM.findall(first.text) or [first.text]
        if found := [clip(plain(point), _POINT) for point in listed if plain(point)]:
            return found[:_POINTS]
    return []
