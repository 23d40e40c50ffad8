"""Recognises post-mortems and incident reports, and reads each as an incident and its actions."""

import re

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents import links
from fourfold_services.sources.documents.action_items import read_action_items
from fourfold_services.sources.documents.dates import Date, dates_in, doubts_about, first_date
from fourfold_services.sources.documents.names import is_front_page, name_of, title_of
from fourfold_services.sources.documents.outline import Document, plain_text
from fourfold_services.sources.files import Reading

_MAX_VALUE = 80

_CALLS_ITSELF = re.compile(
    r"(?<![a-z])(?:post[-_ ]?mortems?|incidents?|outages?|rcas?"
    r"|root[-_ ]cause[-_ ]analysis)(?![a-z])",
    re.I,
)
_CAUSE = r"\broot causes?\b|^causes?$|contributing factors|what happened|five whys|^trigger$"
_TIMELINE = r"\btime ?line\b|chronology|\bevents$"
_USUAL_SECTIONS = (
    _CAUSE,
    _TIMELINE,
    r"\bimpact\b",
    r"\b(?:resolution|recovery|mitigation|remediation)\b",
    r"\bdetect(?:ion|ed)\b",
    r"\blessons\b|\blearnings\b|what went|got lucky",
    r"action items|follow ?up|corrective|prevent",
)
#: The minutes of a meeting also have a date, clock times and action items, but none of these words.
_TROUBLE = re.compile(r"\b(?:outage|incident|downtime|unavailable|restored|alert(?:ed|s)?)\b", re.I)
_DATE = r"(?:incident |start )?date(?: of incident| and time| time)?|start(?:ed| time)?|when"
_YEAR = re.compile(r"\A.*\b(?:19|20)\d\d\b")
_ATTRIBUTES = {
    "severity": r"(?:incident )?(?:severity|sev|priority)(?: level)?",
    "service": r"(?:(?:affected|impacted) )?(?:service|system|component)s?(?: affected| impacted)?",
    "environment": r"(?:affected )?(?:environment|env)s?(?: affected)?",
}


def is_postmortem(document: Document) -> bool:
    """Whether it is a post-mortem. A guide to handling incidents has the same headings, but no
    date.
    """
    if is_front_page(document):
        return False
    parts = {p for p in _USUAL_SECTIONS if any(re.search(p, label) for label in document.labels)}
    named = _CALLS_ITSELF.search(f"{document.title} {name_of(document)}")
    in_incidents_folder = _CALLS_ITSELF.search(str(document.file.path.parent))
    dated = _stated_date(document) is not None or any(map(_YEAR.search, document.values_of(_DATE)))
    has_timeline = _TIMELINE in parts and re.search(r"\b\d\d?:\d\d\b", document.text) is not None
    if named or in_incidents_folder:
        describes_a_day = has_timeline or (
            _CAUSE in parts and _first_date_mentioned(document) is not None
        )
        return (dated and bool(parts or in_incidents_folder)) or (
            describes_a_day and len(parts) > 1
        )
    if _CAUSE in parts:
        return (dated or has_timeline) and len(parts) > 2
    return dated and has_timeline and len(parts) > 1 and bool(_TROUBLE.search(document.text))


def read_postmortem(document: Document) -> Reading:
    date = _stated_date(document) or _first_date_mentioned(document)
    attributes: dict[str, JsonValue] = {}
    for name, label in _ATTRIBUTES.items():
        first_line = next(document.values_of(label), "").partition("\n")[0]
        if value := plain_text(first_line).strip("-*| "):
            attributes[name] = clip(value, _MAX_VALUE)
    if level := re.search(r"\bsev[- ]?\d\b", document.title, re.I):
        attributes.setdefault("severity", level[0])
    at = date.day if date else document.file.created
    draft = Draft(
        domain="infrastructure",
        kind="incident",
        title=title_of(document),
        content=document.text,
        at=at,
        attributes=attributes,
        citations=links.citations_of(document),
    )
    # `Started: 14:05` gives no day, and is not meant to.
    stated = [
        *document.values_of("(?:incident )?date.*"),
        *filter(_YEAR.search, document.values_of(_DATE)),
    ]
    doubts = doubts_about(date, stated, document.file.created)
    if not (date or doubts):
        doubts = [
            f"states no date, so it is dated {document.file.created:%Y-%m-%d}, as the file is"
        ]
    return Reading([draft, *read_action_items(document, at)], doubts=doubts)


def _stated_date(document: Document) -> Date | None:
    """Return the date that the name, the title or a date field gives.

    Each may be copied from an earlier report. If they disagree, the one that the body mentions
    wins.
    """
    committed = document.file.created
    places = (name_of(document), document.title, *document.values_of(_DATE))
    claimed = [date for place in places if (date := first_date(place, committed))]
    if len({date.day for date in claimed}) > 1:
        body = "\n".join(f"{section.heading}\n{section.text}" for section in document.body)
        mentioned = {date.day for date in dates_in(body, committed)}
        claimed.sort(key=lambda date: date.day not in mentioned)
    return claimed[0] if claimed else None


def _first_date_mentioned(document: Document) -> Date | None:
    timeline = [s for part in document.sections_under(rf".*(?:{_TIMELINE}).*") for s in part]
    texts = [*(f"{section.heading}\n{section.text}" for section in timeline), document.prose]
    return first_date(plain_text("\n".join(texts)), document.file.created)
