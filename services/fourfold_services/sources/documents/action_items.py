"""Reads a post-mortem's action items, each as a requirement that is done or open."""

import re
from collections.abc import Iterator
from datetime import datetime

from fourfold.model.drafts import Citation, Draft
from fourfold.model.identity import digest
from fourfold.schema.domains.requirements import ACTION_ITEM
from fourfold.text.pieces import sentences
from fourfold.text.reference_links import with_inline_links
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.outline import Document, Section, plain_text

_SECTION = (
    r"(?:\w+ ){0,3}(?:action items?|follow ?ups?|(?:corrective|preventi?a?tive) (?:and \w+ )?"
    r"(?:actions?|measures?))(?: \w+){0,3}|actions?|next steps|to ?dos?|remediation items"
)
#: Lessons that were filed under the action items' heading.
_LESSONS = re.compile(r"what went|got lucky|lessons")
_ITEM = re.compile(r"^ ?(?:[-*+]|\d+[.)])[ \t]+(.+(?:\n+[ \t]+\S.*)*)", re.MULTILINE)
_TABLE = re.compile(r"^ *\|(.+)\n *\|[ :|-]+\n((?: *\|.+\n?)+)", re.MULTILINE)
_TASK_COLUMN = re.compile(r"action|item|task|description|what", re.IGNORECASE)
_TRACKED = re.compile(r"/(?:issues|pull|merge_requests|browse)/")
#: A bare address, or a link to a ticket after the task's own words.
_TICKET_LINK = re.compile(
    r"\((?:\[[^\[\]]{1,30}\]\([^()]*\)|<?https?://[^()\s]*)\)|(?<!\]\()<?https?://\S+"
    r"|\[[^\[\]]{1,30}\]\([^()]*/\d+\)(?=\W*$)"
)
_NESTED = re.compile(r"\n\s+(?:[-*+]|\d+[.)]) ")
_FINISHED = r"done|completed?|fixed|closed|resolved|merged|shipped"
_ABANDONED = r"won['\u2019]?t (?:do|fix)|cancell?ed|dropped|not planned"
_MARK = re.compile(
    rf"^\[(?P<box>[ xX])\](?!\()|(?P<struck>^~~|~~(?=\W*$))|(?P<tick>[\u2705\u2714\u2611])"
    rf"|(?:[(\[|]|^|: |\*\*| - )[ *]*(?:(?P<done>{_FINISHED})|(?P<dropped>{_ABANDONED})|open|todo)"
    r"[ *.!]*(?:[)\]](?!\()|(?=\|)|:|$)"
    r"|(?P<said>\b(?:has been|is|was) (?:now |already )?(?:done|completed)\b)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\{\{|^\W*(?:tbd|todo|n/?a|none)\W*$", re.IGNORECASE)
_FEWEST_WORDS = 2
_MAX_TITLE = 120
#: A longer list is a backlog that was pasted in.
_MAX_ITEMS = 100


def read_action_items(document: Document, at: datetime) -> list[Draft]:
    sections = {s: None for part in document.sections_under(_SECTION) for s in part}
    texts = [
        text
        for section in sections
        if not _LESSONS.search(section.label)
        for text in _items(section)
    ]
    drafts = (_draft(document, text, at) for text in texts[:_MAX_ITEMS])
    return list({draft.part: draft for draft in drafts if draft}.values())


def _items(section: Section) -> Iterator[str]:
    """Yield a section's list items and table rows or, without any, its paragraphs with a ticket."""
    rows = list(_rows(section.text))
    paragraphs = filter(_TRACKED.search, section.text.split("\n\n"))
    yield from [*_ITEM.findall(section.text), *rows] or paragraphs


def _rows(text: str) -> Iterator[str]:
    """Yield each row of a table, with the cell that states the task first."""
    for header, body in _TABLE.findall(text):
        names = header.split("|")
        task = next((i for i, name in enumerate(names) if _TASK_COLUMN.search(name)), 0)
        for row in body.splitlines():
            cells = [cell.strip() for cell in row.strip().strip("|").split("|")]
            yield " | ".join(
                filter(None, [*cells[task : task + 1], *cells[:task], *cells[task + 1 :]])
            )


def _draft(document: Document, text: str, at: datetime) -> Draft | None:
    text = with_inline_links(text, document.link_targets).strip()
    marks = list(_MARK.finditer(" ".join(text.split())))
    line = _TICKET_LINK.sub("", " ".join(_NESTED.split(text)[0].split()))
    words = plain_text(_MARK.sub(lambda mark: mark["said"] or "", line)).partition(" |")[0]
    title = next(iter(sentences(words)), "").rstrip(" :")
    if len(title.split()) < _FEWEST_WORDS or _PLACEHOLDER.search(words):
        return None
    is_done = any(
        (mark["box"] or "").strip() or any(mark.group("struck", "tick", "done", "said"))
        for mark in marks
    )
    quote = f"An action item of {document.title or document.file.path.name}"
    return Draft(
        domain="requirements",
        kind="requirement",
        # Ticking an item off is an edit, so its marks are no part of what identifies it.
        part="action " + digest(re.findall(r"[^\W_]+", words.casefold())),
        title=clip(title, _MAX_TITLE),
        content=text,
        at=at,
        status="dropped" if any(mark["dropped"] for mark in marks) else "active",
        attributes={ACTION_ITEM: "done" if is_done else "open"},
        citations=(
            Citation(
                target=str(document.file.path),
                type="supports",
                inbound=True,
                quote=clip(quote, _MAX_TITLE),
            ),
        ),
    )
