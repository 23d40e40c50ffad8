"""Finds a document's name, title and record number."""

import re

from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.dates import first_date, to_ascii
from fourfold_services.sources.documents.outline import Document

_MAX_TITLE = 300

_FRONT_PAGE = re.compile(r"readme(?:[._-].*)?|_?index|toc|_sidebar|nav", re.I)
_IN_NAME = re.compile(
    r"(?:(?:.*?[-_ ])?(?:m?adr|dr|ad|decision)[-_ ]?)?(\d{1,6})(?![\da-z]|\.\d)", re.I
)
_IN_TITLE = re.compile(r"\W*(?:m?adr|decision(?: record)?)[-_ #:]{0,2}(\d{1,6})\b(?!-\d)", re.I)
#: What may precede a title: `7.`, `ADR-007:`, `Shop - SHOP-ADR-7 -`, `Architecture Decision
#: Record:`.
_PREFIX = re.compile(
    r"^(?:.{0,40} - )?\[?(?:\w+-)?adr[-_ #:]{0,2}\d+\]?[^\w\"'(]+|^\d{1,5}(?:[.:]| -) +|^0\d+ +"
    r"|^(?:adr|(?:architectur\w+ )?decision record)(?: \d+)? ?[:-] +",
    re.I,
)


def name_of(document: Document) -> str:
    """Return the file's name, or its folder's if it is the README of a numbered or dated folder."""
    folder = document.file.path.parent.name
    is_own_folder = re.match(r"(?:[a-z]+[-_])?\d{3,}[-_].", folder, re.I)
    return folder if is_own_folder and _FRONT_PAGE.fullmatch(document.stem) else document.stem


def is_front_page(document: Document) -> bool:
    """Whether it is a README or an index, which describes the records beside it and is not one."""
    return bool(_FRONT_PAGE.fullmatch(name_of(document)))


def number_of(document: Document) -> int | None:
    """Return the record's number. The file name wins, since a heading is often copied with its
    number.
    """
    name, title = to_ascii(name_of(document)), to_ascii(document.title)
    is_dated = first_date(name[: len("adr-YYYY-MM-DD")], document.file.created) is not None
    match = (None if is_dated else _IN_NAME.match(name)) or _IN_TITLE.match(title)
    return int(match[1]) if match else None


def title_of(document: Document) -> str:
    """Return the title without the record's number, which becomes the note's `ref`."""
    title = _PREFIX.sub("", document.title, count=1) or document.title
    return clip(title or re.sub(r"[-_]+", " ", name_of(document)), _MAX_TITLE)
