"""Post-mortems and incident reports."""

import re

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents import links
from fourfold_services.sources.documents.dates import Date, dates_in, doubts_about, first_date
from fourfold_services.sources.documents.names import is_front_page, name_of, title_of
from fourfold_services.sources.documents.outline import Document, plain
from fourfold_services.sources.files import Reading

_VALUE = 80

_CALLS_ITSELF = re.compile(
    r"(?<![a-z])(?:post[-_ ]?mortems?|incidents?|outages?|rcas?"
    r"|root[-_ ]cause[-_ ]analysis)(?![a-z])",
    re.I,
)
_CAUSE = r"\broot causes?\b|^causes?$|contributing factors|what happened|five whys|^trigger$"
_TIMELINE = r"\btime ?line\b|chronology|\bevents$"
_PARTS = (
    _CAUSE,
    _TIMELINE,
    r"\bimpact\b",
    r"\b(?:resolution|recovery|mitigation|remediation)\b",
    r"\bdetect(?:ion|ed)\b",
    r"\blessons\b|\blearnings\b|what went|got lucky",
    r"action items|follow ?up|corrective|prevent",
)
#: The minutes of a meeting also have a date, clock times and action items.
_TROUBLE = re.compile(r"\b(?:outage|incident|downtime|unavailable|restored|alert(?:ed|s)?)\b", re.I)
_DATE = r"(?:incident |start )?date(?: of incident| and time| time)?|start(?:ed| time)?|when"
_YEAR = re.compile(r"\A.*\b(?:19|20)\d\d\b")
_ATTRIBUTES = {
    "severity": r"(?:incident )?(?:severity|sev|priority)(?: level)?",
    "service": r"(?:(?:affected|impacted) )?(?:service|system|component)s?(?: affected| impacted)?",
    "environment": r"(?:affected )?(?:environment|env)s?(?: affected)?",
}


def recognises(document: Document) -> bool:
    """A guide to handling incidents has the same headings, but tells of no particular day."""
    if is_front_page(document):
        return False
    parts = {p for p in _PARTS if any(re.search(p, label) for label in document.labels)}
    named = _CALLS_ITSELF.search(f"{document.title} {name_of(document)}")
    filed = _CALLS_ITSELF.search(str(document.file.path.parent))
    dated = _own_date(document) is not None or any(map(_YEAR.search, document.stated(_DATE)))
    narrated = _TIMELINE in parts and re.search(r"\b\d\d?:\d\d\b", document.text) is not None
    if named or filed:
        tells_a_day = narrated or (_CAUSE in parts and _first_mentioned(document) is not None)
        return (dated and bool(parts or filed)) or (tells_a_day and len(parts) > 1)
    if _CAUSE in parts:
        return (dated or narrated) and len(parts) > 2
    return dated and narrated and len(parts) > 1 and bool(_TROUBLE.search(document.text))


def transform(document: Document) -> Reading:
    date = _own_date(document) or _first_mentioned(document)
    attributes: dict[str, JsonValue] = {}
    for name, label in _ATTRIBUTES.items():
        first_line = next(document.stated(label), "").partition("\n")[0]
        if value := plain(first_line).strip("-*| "):
            attributes[name] = clip(value, _VALUE)
    if level := re.search(r"\bsev[- ]?\d\b", document.title, re.I):
        attributes.setdefault("severity", level[0])
    draft = Draft(
        domain="infrastructure",
        kind="incident",
        title=title_of(document),
        content=document.text,
        at=date.day if date else document.file.created,
        attributes=attributes,
        citations=links.with_links(document),
    )
    # `Started: 14:05` gives no day, and is not meant to.
    stated = [
        *document.stated("(?:incident )?date.*"),
        *filter(_YEAR.search, document.stated(_DATE)),
    ]
    doubts = doubts_about(date, stated, document.file.created)
    if not (date or doubts):
        doubts = [
            f"states no date, so it is dated {document.file.created:%Y-%m-%d}, as the file is"
        ]
    return Reading([draft], doubts=doubts)


def _own_date(document: Document) -> Date | None:
    """Name, title and date line can disagree, as each is copied: the story settles it."""
    committed = document.file.created
    places = (name_of(document), document.title, *document.stated(_DATE))
    claimed = [date for place in places if (date := first_date(place, committed))]
    if len({date.day for date in claimed}) > 1:
        story = "\n".join(f"{section.heading}\n{section.text}" for section in document.body)
        told = {date.day for date in dates_in(story, committed)}
        claimed.sort(key=lambda date: date.day not in told)
    return claimed[0] if claimed else None


def _first_mentioned(document: Document) -> Date | None:
    timeline = [s for part in document.parts(rf".*(?:{_TIMELINE}).*") for s in part]
    texts = [*(f"{section.heading}\n{section.text}" for section in timeline), document.prose]
    return first_date(plain("\n".join(texts)), document.file.created)
