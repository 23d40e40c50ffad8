"""Reads from a question which period it is about, and which kinds of note would answer it."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from fourfold.model.kinds import KINDS
from fourfold.model.vocabulary import DomainName
from fourfold.text.mentions import names_in
from fourfold.text.words import terms

_EVENTS = {
    kind.event_words: (kind.domain, kind.name)
    for kind in KINDS.values()
    if kind.event_words and kind.domain
}
_EVENT = "|".join(_EVENTS)
_LATEST = re.compile(
    rf"\b(?:last|latest|newest|most recent) (?P<which>(?:[\w.-]+ ){{0,2}}?)(?P<event>{_EVENT})\b",
    re.I,
)
_AROUND = re.compile(
    rf"\b(?P<side>before|after|since) (?:the|that|our) "
    rf"(?P<which>(?:[\w.-]+ ){{0,3}}?)(?P<event>{_EVENT})\b",
    re.I,
)
#: Not `calendar.month_name`, which follows the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_PERIOD = re.compile(
    rf"\b(?P<side>in|during|on|of|before|after|since|until) "
    r"(?:(?P<iso>(?:19|20)\d\d-\d\d(?:-\d\d)?)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{'|'.join(MONTHS)})"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?,?(?: (?P<year>(?:19|20)\d\d))?"
    r"|(?P<only_year>(?:19|20)\d\d))\b",
    re.IGNORECASE,
)
_RECENT = re.compile(
    r"\b(?:yesterday|(?:last|this|past) (?P<unit>week|month|year))\b", re.IGNORECASE
)
_DAYS = {None: 2, "week": 14, "month": 62, "year": 730}

_REASON = re.compile(
    r"\b(?:why|how come|reasons?|rationale|purpose|motivat\w+|went wrong|what caused|root cause"
    r"|the point of|what(?: is|'s| are) .* for\W*$)",
    re.I,
)
_OTHER_QUESTION = re.compile(r"\b(?:who|whom|whose|what|which|how)\b|^\W*(?:when|where)\b", re.I)
#: The stems with which a question asks for a reason. They do not say what it is about.
ASKING = frozenset(terms("exist reason purpose rationale motivation went"))
_BARE_FILE = re.compile(r"\b(?:README|CONTRIBUTING|[A-Z][a-z]+file)\b(?!\.\w)")
_IDENTIFIER = re.compile(
    r"(?<![\w.-])(?:--?[a-z][\w-]+|(?=[\w.-]*?(?:\w\.\w|[a-z][A-Z]|_[A-Za-z]))[\w.-]*\w"
    r"|[A-Z]{3,}\b|\d[\w.]*\w)"
)
#: A version or a file's name.
_WHOLE_WITH_DOTS = re.compile(r"\d\.\d|\.(?:[a-z]{1,3}|yaml|toml|json|java)$")
_IMPACT = re.compile(
    r"\b(?:traces? (?:back )?to|depends? on|would .* (?:touch|affect|break))\b", re.I
)


@dataclass(frozen=True, slots=True)
class NamedEvent:
    """An event that the question points to, such as "the last deploy"."""

    domain: DomainName
    kind: str
    which: str
    """Words that tell it from others of its kind."""
    side: str = ""
    """`before` or `after`, if the question is about what lies to one side of it."""


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime | None
    end: datetime | None

    def holds(self, when: datetime) -> bool:
        return (self.start is None or when >= self.start) and (self.end is None or when <= self.end)


def event_in(question: str) -> NamedEvent | None:
    around = _AROUND.search(question)
    match = around or _LATEST.search(question)
    if match is None:
        return None
    domain, kind = next(
        v for words, v in _EVENTS.items() if re.fullmatch(words, match["event"], re.I)
    )
    which = re.sub(r"(?i)\b(?:last|latest|newest|most recent)\b", "", match["which"]).strip()
    return NamedEvent(
        domain, kind, which, around["side"].lower().replace("since", "after") if around else ""
    )


def period_in(question: str, now: datetime, newest: datetime) -> Period | None:
    """Return the period that a question names, or None.

    A month without a year is the last such month before both `now` and the newest note.
    """
    if recent := _RECENT.search(question):
        span = timedelta(days=_DAYS[recent["unit"] and recent["unit"].lower()])
        return Period(now - span if now.year > 3 else None, now)
    match = _PERIOD.search(question)
    if match is None:
        return None
    try:
        start, end = _span(match, min(now, newest))
    except ValueError:
        return None
    side = match["side"].lower()
    bounds = {
        "before": (None, start),
        "until": (None, end),
        "after": (end, None),
        "since": (start, None),
    }
    return Period(*bounds.get(side, (start, end)))


def asks_for_impact(question: str) -> bool:
    """Return whether a question asks for all that depends on a note, not for the best few notes."""
    return bool(_IMPACT.search(question))


def asks_for_reason(question: str) -> bool:
    """Return whether a question asks why. One without a question word does: it follows `why`."""
    return bool(_REASON.search(question) or not _OTHER_QUESTION.search(question))


def files_in(question: str) -> list[str]:
    """Return the paths that a question may mean, including files that go by a bare name."""
    files = [name.value for name, _ in names_in(question) if name.family == "file"]
    for name in _BARE_FILE.findall(question):
        files += [name, *(f"{name}.{suffix}" for suffix in ("md", "rst") if name.isupper())]
    return files


def identifiers_in(question: str) -> list[str]:
    """Return its identifiers, keys, flags, acronyms and figures. `Pool.acquire` gives two."""
    return list(
        dict.fromkeys(
            part
            for name in _IDENTIFIER.findall(question)
            for part in ([name] if _WHOLE_WITH_DOTS.search(name) else name.split("."))
        )
    )


def kinds_wanted(question: str) -> frozenset[str]:
    return frozenset(
        KINDS.names(
            lambda kind: (
                kind.question_words
                and re.search(rf"\b(?:{kind.question_words})\b", question, re.IGNORECASE)
            )
        )
    )


def _span(match: re.Match[str], latest: datetime) -> tuple[datetime, datetime]:
    if match["only_year"]:
        year = int(match["only_year"])
        return datetime(year, 1, 1, tzinfo=UTC), datetime(year + 1, 1, 1, tzinfo=UTC)
    if match["iso"]:
        year, month, *rest = map(int, match["iso"].split("-"))
        day = rest[0] if rest else None
    else:
        month = MONTHS.index(match["month"].capitalize()) + 1
        year = int(match["year"] or latest.year - (month > latest.month))
        day = int(number) if (number := match["day"] or match["day_after"]) else None
    start = datetime(year, month, day or 1, tzinfo=UTC)
    return start, start + timedelta(days=1 if day else calendar.monthrange(year, month)[1])
