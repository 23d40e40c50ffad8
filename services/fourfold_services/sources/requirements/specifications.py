"""Reads documents that list requirements: Spec Kit, Kiro, OpenSpec, and those written by hand."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from fourfold.model.drafts import Draft
from fourfold.model.vocabulary import PAST
from fourfold_services.sources import parts
from fourfold_services.sources.documents import facts, links, status
from fourfold_services.sources.documents.blocks import Block, blocks_of
from fourfold_services.sources.documents.outline import Document, plain_text
from fourfold_services.sources.files import Reading
from fourfold_services.sources.requirements import rows, statements, states
from fourfold_services.sources.requirements.columns import find_table
from fourfold_services.sources.requirements.items import (
    REQUIREMENT_WORDING,
    RequirementItem,
    draft_of,
)

CHANGE = "an OpenSpec change, which proposes requirements and is not the current ones"

_DELTA = re.compile(r"(?:ADDED|MODIFIED|REMOVED|RENAMED) Requirements")
_REQUIREMENTS = re.compile(
    r"(?<![a-z])(?:requirements|reqs|prds?|srs|brd|user[-_ ]stories|backlog)(?![a-z])", re.I
)
#: A protocol's specification is full of "must", so in a document with such a name only labelled
#: requirements count.
_SPECIFICATION = re.compile(r"(?<![a-z])(?:spec|specification)(?![a-z])", re.I)
#: These name what it takes to run or contribute to the product, not what the product has to do.
_PREREQUISITES = re.compile(
    r"(?:system|hardware|install\w*|build|minimum|setup|contribut\w+)[-_ ]requirements(?! spec)"
    r"|prerequisites|checklists?\b",
    re.I,
)
_ABOUT_ITSELF = re.compile(r"th(?:is|e following|ese) (?:document|page|section|requirements)", re.I)
_SKIPPED_SECTION = re.compile(
    r"non.?goals|out of scope|open (?:questions|issues)|assumptions|glossary|definitions|references"
    r"|(?:table of )?contents|edge cases|risks|introduction|background|traceability"
    r"|(?:change|revision) (?:log|history)",
    re.I,
)


def read(document: Document) -> Reading | None:
    """Return the document's requirements, or None if it does not list any."""
    if any(_DELTA.fullmatch(section.heading) for section in document.body):
        return Reading(passed_over=CHANGE)
    name = f"{document.file.path.parent.name}/{document.stem} {document.title}"
    is_list = bool(_REQUIREMENTS.search(name)) and not _PREREQUISITES.search(name)
    is_named = is_list or bool(_SPECIFICATION.search(f"{document.stem} {document.title}"))
    # A design document or a README may quote requirements, but stays one note.
    if not is_named and (not _has_labels(document) or facts.is_design_document(document)):
        return None
    blocks = list(blocks_of(document.text))
    doubts: list[str] = []
    drafts = list(_labelled_requirements(document, blocks, is_list, doubts))
    if not is_named and 2 * sum(bool(REQUIREMENT_WORDING.search(d.content)) for d in drafts) <= len(
        drafts
    ):
        return None
    if is_list and not drafts:
        drafts = list(_unlabelled_requirements(document, blocks))
    if status.status_of(document) in PAST:
        drafts = [draft.model_copy(update={"status": "dropped"}) for draft in drafts]
    return Reading(parts.deduplicate(drafts), doubts=doubts) if drafts else None


def _has_labels(document: Document) -> bool:
    headed = (statements.from_heading(section.heading, "", False) for section in document.body)
    return bool(statements.LABELLED.search(document.prose)) or any(headed)


def _labelled_requirements(
    document: Document, blocks: list[Block], is_list: bool, doubts: list[str]
) -> Iterator[Draft]:
    """Yield the requirements that have a label or are rows of a table. Warnings are added to
    `doubts`.
    """
    lines, taken, unknown = document.text.split("\n"), 0, list[str]()
    for index, (block, _) in enumerate(walk := list(_relevant_blocks(blocks))):
        if block.start < taken:
            continue
        if block.shape == "heading":
            inside = _blocks_under(block, (walk[later][0] for later in range(index + 1, len(walk))))
            # "Requirement 1" may be no more than the heading over R1.1 and R1.2.
            if any(b.level and statements.from_heading(b.text, "", is_list) for b in inside):
                continue
            end = inside[-1].end if inside else block.end
            text = "\n".join(lines[block.end : end]).strip()
            if item := statements.from_heading(block.text, text, is_list):
                taken = end
                unknown += states.unknown_states(item.state)
                yield _draft(item, document)
        elif block.shape == "table":
            table = find_table([[plain_text(cell) for cell in row] for row in block.grid])
            if table and (table.names_requirements or (is_list and "id" in table.meanings)):
                reading = rows.read(table, document.file)
                doubts += reading.doubts
                yield from reading.drafts
        elif block.shape != "code":
            yield from (
                _draft(i, document) for i in statements.from_labelled_lines(block.text, is_list)
            )
    doubts += states.doubts(unknown)


def _blocks_under(heading: Block, later: Iterator[Block]) -> list[Block]:
    return list(takewhile(lambda block: not 0 < block.level <= heading.level, later))


def _unlabelled_requirements(document: Document, blocks: list[Block]) -> Iterator[Draft]:
    """Yield the requirements of a document that labels none.

    Under a heading such as "Functional requirements", every list item is one. Elsewhere, a text
    needs wording such as "must".
    """
    lead: Block | None = None
    for block, headings in _relevant_blocks(blocks):
        if block.shape != "item":
            lead = block if block.text.rstrip("*_").endswith(":") else None
        demanded = lead is not None and bool(REQUIREMENT_WORDING.search(plain_text(lead.text)))
        listed = any(_REQUIREMENTS.search(h) and not _PREREQUISITES.search(h) for h in headings)
        states = REQUIREMENT_WORDING.search(plain_text(block.text)) and not _ABOUT_ITSELF.match(
            block.text
        )
        if block.shape == "item" and lead and demanded and lead.introduces_list:
            text = f"{plain_text(lead.text)} {block.text}"
        elif block.shape == "item" and (demanded or listed or states):
            text = block.text
        else:
            text = block.text if block.shape == "paragraph" and states and not lead else ""
        if text:
            yield _draft(statements.from_sentence("", text), document)


def _relevant_blocks(blocks: list[Block]) -> Iterator[tuple[Block, list[str]]]:
    """Yield each block with the headings above it (but the title), skipping sections such as a
    glossary.
    """
    trail: list[Block] = []
    for block in blocks:
        if block.level:
            trail = [*(above for above in trail if above.level < block.level), block]
        headings = [plain_text(above.text).lstrip("0123456789. ") for above in trail if above.start]
        if not any(_SKIPPED_SECTION.fullmatch(heading) for heading in headings[:2]):
            yield block, headings


def _draft(item: RequirementItem, document: Document) -> Draft:
    own = replace(document, head=[replace(document.head[0], text=item.text)], body=[])
    subject = re.sub(r"(?i)^feature specification: *", "", document.title)
    if re.fullmatch(r"(?i)(?:requirements|specification)(?: document)?|", subject):
        subject = document.file.path.parent.name.replace("-", " ")
    return draft_of(replace(item, citations=links.citations_of(own)), document.file, subject)
