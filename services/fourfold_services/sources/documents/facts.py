"""Reads a README, a design document, a changelog or any other document as one fact."""

import re
from dataclasses import replace

from fourfold.model.drafts import Citation, Draft
from fourfold.model.manuals import MANUAL_TAG
from fourfold.model.vocabulary import DomainName, Status
from fourfold_services.sources.documents import decisions, links
from fourfold_services.sources.documents.blocks import blocks_of
from fourfold_services.sources.documents.names import is_front_page, title_of
from fourfold_services.sources.documents.outline import Document
from fourfold_services.sources.documents.status import doubts_about
from fourfold_services.sources.files import Reading

#: A manual gives a reason now and then. A design document gives at least this many, and about one
#: on every page.
_MIN_REASONS = 3
_WORDS_PER_REASON = 400

#: The genres that say how the project is or must be, and so are compared with other notes.
_LINKED_GENRES = ("readme", "design", "operations", "requirements")

_SUBJECT = re.compile(
    r"(?<![a-z])(?:designs?|architectur(?:e|al)|rfcs?|rfds?|proposals?|specs?|specifications?"
    r"|internals|concepts?|principles|rationale|philosophy|explanations?|adrs?|decisions?"
    r"|threat[-_ ]model|how[-_ ].{1,30}[-_ ]works)(?![a-z])",
    re.I,
)
_DESIGN_HEADING = re.compile(
    r"motivation|rationale|non ?goals|trade ?offs|drawbacks|why .*|alternatives(?: considered)?"
    r"|(?:\w+ )?(?:design|architecture)(?: overview| goals| decisions| notes| principles)?"
)
_REASON = re.compile(
    r"\b(?:because|the reason|trade-?offs?|we (?:chose|decided|opted)|by design|deliberately"
    r"|intentionally|rather than)\b",
    re.I,
)
_VERSION_LINE = re.compile(
    r"(?:\A|(?<=\n\n))(?:\*\*)?(?:[A-Za-z][\w-]* ){0,4}\[?v?(?:\d+\.\d+|\d{4}-\d\d-\d\d)"
    r"[^\n]{0,120}(?<![.,])$(?!\n(?:[a-z]|[-=]{3}))",
    re.M,
)


def is_design_document(document: Document) -> bool:
    if _is_readme(document) or _SUBJECT.search(f"{document.file.path} {document.title}"):
        return True
    if any(_DESIGN_HEADING.fullmatch(section.label) for section in document.body):
        return True
    reasons = len(_REASON.findall(document.prose))
    return reasons >= max(_MIN_REASONS, len(document.prose.split()) / _WORDS_PER_REASON)


def read_design_document(document: Document) -> Reading:
    # A rejected proposal must not be served as a fact. But a README's status is that of the
    # software, not of the text.
    status: Status = "active"
    citations: list[Citation] = []
    doubts: list[str] = []
    if not is_front_page(document):
        status, citations = decisions.status_and_relations(document)
        doubts = doubts_about(document, status)
    genre = "readme" if _is_readme(document) else "design"
    draft = _draft(document, genre, "architecture", citations)
    return Reading([draft.model_copy(update={"status": status})], doubts=doubts)


def read_document(document: Document, genre: str, domain: DomainName) -> Reading:
    return Reading([_draft(document, genre, domain, [])])


def read_changelog(document: Document) -> Reading:
    """Read a changelog. A line that only names a version becomes a heading, if it is none yet."""
    text = _VERSION_LINE.sub(lambda line: f"## {line[0].strip('*: ')}", document.text)
    return read_document(replace(document, text=text), "changelog", "code")


def _draft(document: Document, genre: str, domain: DomainName, stated: list[Citation]) -> Draft:
    # A changelog's first heading is often its latest version, which is no title.
    has_title = document.title and genre != "changelog"
    return Draft(
        domain=domain,
        kind="fact",
        title=title_of(document) if has_title else str(document.file.path),
        content=_with_marked_headings(document.text),
        at=document.file.created,
        attributes={"genre": genre},
        tags=() if genre in _LINKED_GENRES else (MANUAL_TAG,),
        citations=links.citations_of(document, stated),
    )


def _with_marked_headings(text: str) -> str:
    """Write underlined headings with `#`, by which a note is cut into sections."""
    if not re.search(r"\S\n[-=]{3}", text):
        return text
    lines = text.split("\n")
    for block in reversed(list(blocks_of(text))):
        if block.shape == "heading" and block.end - block.start == 2:
            lines[block.start : block.end] = [f"{'#' * block.level} {block.text}"]
    return "\n".join(lines)


def _is_readme(document: Document) -> bool:
    return document.stem.lower().startswith("readme")
