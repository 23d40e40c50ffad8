"""Makes short extracts of sections, for a note's attributes. The note's content has the
whole text.
"""

import re

from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.outline import Document, plain_text

#: Attributes are shown beside a note, so they have to fit on a screen.
_MAX_SUMMARY = 400
_MAX_POINT_LENGTH = 160
_MAX_POINTS = 10

_ITEM = re.compile(r"^ ?(?:[-*+]|\d+[.)])[ \t]+(.+(?:\n[ \t]+(?![-*+ \t]).+)*)", re.M)


def summary(document: Document, label: str) -> str:
    """Return the opening of the first section whose label matches."""
    texts = (
        plain_text(section.text) for part in document.sections_under(label) for section in part
    )
    return clip(next(filter(None, texts), ""), _MAX_SUMMARY)


def points(document: Document, label: str) -> list[str]:
    """Return what the first matching section lists: its subsections, its items, or else
    its text.
    """
    for first, *below in document.sections_under(label):
        headings = [section.heading for section in below if section.level == below[0].level]
        listed = headings or _ITEM.findall(first.text) or [first.text]
        if found := [
            clip(plain_text(point), _MAX_POINT_LENGTH) for point in listed if plain_text(point)
        ]:
            return found[:_MAX_POINTS]
    return []
