"""Dates as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil import parser

#: Records are committed within weeks of their date, and the two readings of `03/04` lie a month
#: or more apart.
_NEAR_COMMIT = timedelta(days=21)
#: Outside these years, such digits are a version or an id.
_YEARS = range(1970, 2100)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?<![\da-z])(?:(?P<iso>\d{4}(?P<mark>[-/._])\d{1,2}(?P=mark)\d{1,2}|(?:19"
    r"|20)\d\d[01]\d[0-3]\d)"
    r"|(?P<numeric>\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}/\d{1,2}/\d\d|\d\d[-.]\d\d[-.]\d\d)"
    rf"|{_DAY}(?: of |\.? |[-/]){_MONTH}(?:,? \d{{4}}|[-/](?:\d{{4}}|\d\d))"
    rf"|{_MONTH}[ -]{_DAY}(?:, ?|[ -])\d{{4}}|\d{{4}}[- ]{_MONTH}[- ]{_DAY}"
    rf"|{_MONTH},? \d{{4}})(?!\d)",
    re.I,
)


@dataclass(frozen=True)
class Date:
    day: datetime
    doubt: str = ""
    """Set where day and month could be either way round, and nothing says which."""


def dates_in(text: str, committed: datetime) -> Iterator[Date]:
    for match in _DATE.finditer(text):
        written = match[0].replace("_", "-")
        usual = _read(written, day_first=not match["iso"] and not written[:4].isdigit())
        if usual is None:
            continue
        # Those who write dots put the day first.
        other = _read(written, day_first=False) if match["numeric"] and "." not in written else None
        if other is None or other == usual:
            yield Date(usual)
        elif (
            abs((nearest := min(usual, other, key=lambda d: abs(d - committed))) - committed)
            <= _NEAR_COMMIT
        ):
            yield Date(nearest)
        else:
            doubt = (
                f"read {written} day first, as {usual:%Y-%m-%d}; write it as YYYY-MM-DD to be sure"
            )
            yield Date(usual, doubt)


def first_date(text: str, committed: datetime) -> Date | None:
    return next(dates_in(text, committed), None)


def without_dates(text: str) -> str:
    return _DATE.sub(" ", text)


def _read(written: str, *, day_first: bool) -> datetime | None:
    try:
        day = parser.parse(written, dayfirst=day_first, default=datetime(1, 1, 1, tzinfo=UTC))
    except (ValueError, OverflowError):
        return None
    return day if day.year in _YEARS else None
