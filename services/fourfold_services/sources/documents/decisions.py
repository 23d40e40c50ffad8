"""Recognises and reads architecture decision records, in any of the common layouts."""

import re
from collections.abc import Iterator

from pydantic import JsonValue

from fourfold.model.drafts import Citation, Draft
from fourfold.model.vocabulary import Status
from fourfold.text.decisions import find_deciding_sentence
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents import links, status
from fourfold_services.sources.documents.dates import Date, dates_in, doubts_about, first_date
from fourfold_services.sources.documents.names import is_front_page, name_of, number_of, title_of
from fourfold_services.sources.documents.outline import Document, plain_text
from fourfold_services.sources.documents.sections import points, summary
from fourfold_services.sources.documents.supersession import relations
from fourfold_services.sources.files import Reading

#: The score at which a document is a decision record. A decision and its status reach it; so do a
#: decision, its context and its consequences. One heading, or the folder's name, does not.
_MIN_SCORE = 4

_DECISION = r"(?:the |our |proposed |final )?decisions?(?: outcome| statement| made| and \w+)?"
_CONTEXT = r"context(?: and .*)?|problem(?: statement| description)?|background|motivation"
_CONSEQUENCES = r"(?:\w+ )?consequences(?: .*)?|implications"
_OPTIONS = r"(?:\w+ )?(?:options|alternatives?)(?: considered| approaches| solutions)?"
_RATIONALE = r"(?:decision )?(?:rationale|justification|reasoning|reasons)|why|argument"
_DRAWBACKS = r"negative(?: consequences)?|trade ?offs?|drawbacks|downsides|disadvantages"
_DRIVERS = r"(?:decision )?drivers|quality (?:attributes|goals)|forces"
_DATE_LABEL = r"(?:decision |creation )?date|datum|fecha|дата|日付|日期"
_DATE = rf"{_DATE_LABEL}|(?:decision |creation )?date \w+|(?:created|decided|accepted)(?: on| at)?"
#: A year with a day beside it.
_LIKE_A_DATE = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d\W\d\d?\W\d|\d\d?\W{1,2}\w{1,12}\W{1,2}(?:19|20)\d\d(?!\d))"
)

_CALLS_ITSELF = re.compile(
    r"(?<![a-z])m?adr[-_ #:]{0,2}\d|^\W*(?:adr|decision)\s*[:-]|decision record\s*[-:#\d]", re.I
)
_FOLDER = re.compile(r"(?<![a-z])(?:m?adrs?|decisions?)(?![a-z])", re.I)
_DECIDING_TITLE = re.compile(
    r"why we (?:chose|picked|use|moved|switched|dropped|left|do(?:n.t| not) use)\b"
    r"|(?:the )?decision (?:to|on|about)\b|choosing .* over\b",
    re.I,
)
#: Minutes decide several things, and are about none of them.
_MEETING = re.compile(r"meeting|minutes|agenda|retro|stand-?up|blog|faq", re.I)
#: A sentence that decides something speaks for a page of text, or for a longer text that opens with
#: it. Further down, it explains a detail.
_SHORT_CHARACTERS, _OPENING_CHARACTERS = 1_500, 500
_Y_STATEMENT = re.compile(
    r"in the context of\b.{1,600}?\bfacing\b.{1,600}?\bwe (?:have )?decided\b", re.I | re.S
)


def is_decision_record(document: Document) -> bool:
    if is_front_page(document):
        return False

    def has(label: str) -> bool:
        return any(re.fullmatch(label, found) for found in document.labels)

    name, folder = name_of(document), str(document.file.path.parent)
    numbered = bool(number_of(document) is not None or first_date(name, document.file.created))
    in_records_folder = bool(_FOLDER.search(folder))
    named = bool(_CALLS_ITSELF.search(document.title) or _CALLS_ITSELF.search(name))
    decides, has_status = has(_DECISION), status.status_of(document) is not None
    y_statement = bool(_Y_STATEMENT.search(document.prose))
    mentions_itself = numbered and bool(
        re.search(r"\bthis (?:adr|decision record)\b", document.prose, re.I)
    )
    score = (
        2 * (decides + has_status + in_records_folder + mentions_itself)
        + 3 * (named + y_statement)
        + has(_CONTEXT)
        + has(_CONSEQUENCES)
        + has(_OPTIONS)
        + numbered * (1 + in_records_folder)
    )
    # Proposals and specifications also have a number, a status and alternatives.
    is_record = (
        decides
        or named
        or in_records_folder
        or y_statement
        or mentions_itself
        or has(_CONSEQUENCES)
    )
    return (is_record and score >= _MIN_SCORE) or _plainly_decides(document)


def _plainly_decides(document: Document) -> bool:
    """Whether a document in no usual layout is about one decision, which it states."""
    stated = [section.text for part in document.sections_under(_DECISION) for section in part]
    is_titled = bool(_DECIDING_TITLE.match(document.title))
    is_short = len(document.prose) <= _SHORT_CHARACTERS
    opening = document.prose if is_titled or is_short else document.prose[:_OPENING_CHARACTERS]
    if _MEETING.search(f"{document.file.path} {document.title}"):
        return False
    return any(map(find_deciding_sentence, [opening, *stated])) or (
        is_titled and bool(re.search(r"\bbecause\b", opening, re.I))
    )


def read_decision_record(document: Document) -> Reading:
    number, date = number_of(document), stated_date(document)
    ref = None if number is None else f"ADR-{number}"
    stated, citations = status_and_relations(document)
    draft = Draft(
        domain="architecture",
        kind="decision",
        ref=ref,
        title=title_of(document),
        content=document.text,
        at=date.day if date else document.file.created,
        status=stated,
        attributes={name: value for name, value in _attributes(document) if value},
        citations=links.citations_of(document, (c for c in citations if c.target != ref)),
    )
    doubts = doubts_about(date, _date_statements(document, date), document.file.created)
    return Reading([draft], doubts=doubts + status.doubts_about(document, stated))


def status_and_relations(document: Document) -> tuple[Status, list[Citation]]:
    """Return the document's status, and its citations of what it replaces or is replaced by.

    A record that names its replacement is superseded, unless it is rejected or deprecated.
    """
    stated = status.status_of(document) or "active"
    citations = relations(document)
    replaced = any(c.inbound and c.type == "supersedes" for c in citations)
    if stated == "rejected":
        # A rejected record replaced nothing, and was never in force to be replaced.
        citations = [c.model_copy(update={"type": "relates_to"}) for c in citations]
    elif replaced and stated != "deprecated":
        stated = "superseded"
    return stated, citations


def stated_date(document: Document) -> Date | None:
    """Return the record's date field, or else the first date in its status history or its name."""
    committed = document.file.created
    for text in document.values_of(_DATE):
        if date := first_date(text, committed):
            return date
    history = [
        date
        for text in document.values_of(rf"{status.LABEL}|change ?log")
        for line in text.split("\n")
        if not re.search(rf"{status.SUPERSEDED}|super[sc]edes|deprecated|amend", line, re.I)
        for date in dates_in(plain_text(line), committed)
    ]
    earliest = min(history, key=lambda date: date.day, default=None)
    return earliest or first_date(name_of(document), committed)


def _date_statements(document: Document, date: Date | None) -> Iterator[str]:
    """Yield the texts that seem to state the record's date, whether or not they can be read."""
    yield from document.values_of(_DATE_LABEL)
    if date is None:
        yield from (text for text in document.values_of(_DATE) if re.match(r".*\d", text))
        remarks = [status.stated_wording(document), name_of(document)]
        yield from (text for text in remarks if _LIKE_A_DATE.search(text))


def _attributes(document: Document) -> Iterator[tuple[str, JsonValue]]:
    chosen = re.search(
        r"^[^\w\n]*chosen option.*?\bbecause\s(.*(?:\n.+)*)", document.prose, re.I | re.M
    )
    yield (
        "rationale",
        summary(document, _RATIONALE) or (chosen and clip(plain_text(chosen[1]), links.MAX_QUOTE)),
    )
    yield "alternatives", [*points(document, _OPTIONS)]
    yield "trade_offs", [*(points(document, _DRAWBACKS) or _bad_points(document))]
    yield "quality_attributes", [*points(document, _DRIVERS)]
    if status.status_of(document) is None:
        yield "stated_status", clip(status.stated_wording(document), links.MAX_QUOTE)


def _bad_points(document: Document) -> list[str]:
    """Return the consequences that are marked as bad. MADR lists the good and the bad together."""
    return [p for p in points(document, _CONSEQUENCES) if re.match(r"(?:bad|cons?)\b", p, re.I)]
