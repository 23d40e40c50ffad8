"""Finds dates in prose, in the many ways that people write them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil import parser

#: An ambiguous date is read the way that falls this near to its commit. Records are committed
#: within weeks of their date, and the two readings of `03/04` lie a month or more apart.
_NEAR_COMMIT = timedelta(days=21)
#: Outside these years, such digits are a version or an id.
_YEARS = range(1970, 2100)

#: The names of months in German, French, Spanish, Portuguese, Italian and Dutch, where they differ
#: from English.
_OTHER_MONTHS = {
    name: english
    for english, names in {
        "Jan": "januar jänner janvier janv enero ene janeiro gennaio januari",
        "Feb": "februar février fevrier févr febrero fevereiro fev febbraio februari",
        "Mar": "märz maerz mär mrz mars marzo março maart mrt",
        "Apr": "avril avr abril abr aprile",
        "May": "mai mayo maio maggio mei",
        "Jun": "juni juin junio junho giugno",
        "Jul": "juli juillet juil julio julho luglio",
        "Aug": "août aout agosto augustus",
        "Sep": "septembre septiembre setiembre setembro settembre",
        "Oct": "oktober okt octobre octubre outubro ottobre",
        "Nov": "novembre noviembre novembro",
        "Dec": "dezember dez décembre decembre déc diciembre dic dezembro dicembre",
    }.items()
    for name in names.split()
}
_OTHER_DATE = re.compile(
    rf"\b(?:(\d\d?)(?:\.|er|o)? ?(?:de )?)?({'|'.join(_OTHER_MONTHS)})\.?,? (?:del? )?(\d{{4}})"
    r"(?!\d)",
    re.I,
)
_EAST_ASIAN_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_SPACED_DATE = re.compile(r"(?<!\d)(\d\d?|\d{4})(\.| [-/]) (\d\d?)\2 (\d{4}|\d\d?)(?!\d)")
_DASH = re.compile(r"[\u2010-\u2015\u2212]")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_MAX_QUOTED = 40

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?<![\da-z])(?:(?P<iso>\d{4}(?P<mark>[-/._])\d{1,2}(?P=mark)\d{1,2}|(?:19"
    r"|20)\d\d[01]\d[0-3]\d)"
    r"|(?P<numeric>\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}/\d{1,2}/\d\d|\d\d[-.]\d\d[-.]\d\d)"
    rf"|{_DAY}(?: of |\.? |[-/]){_MONTH}(?:,? \d{{4}}|[-/](?:\d{{4}}|\d\d))"
    rf"|{_MONTH}[ -]{_DAY}(?:, ?|[ -])\d{{4}}|\d{{4}}[- ]{_MONTH}[- ]{_DAY}"
    rf"|(?P<no_day>{_MONTH},? \d{{4}}))(?!\d)",
    re.I,
)


@dataclass(frozen=True)
class Date:
    day: datetime
    doubt: str = ""
    """A warning for the user, if the day was guessed: it is missing, or could be the month."""


def dates_in(text: str, committed: datetime) -> Iterator[Date]:
    """Yield each date in the text. `committed` decides between the readings of an ambiguous one."""
    for match in _DATE.finditer(_normalise_dates(text)):
        written = match[0].replace("_", "-")
        usual = _parse(written, day_first=not match["iso"] and not written[:4].isdigit())
        if usual is None or (match["iso"] and not _has_month_second(written, usual)):
            continue
        other = _other_reading(written, usual) if match["numeric"] else None
        if match["no_day"]:
            doubt = f"{written} has no day, so it was read as {usual:%Y-%m-%d}; write YYYY-MM-DD"
            yield Date(usual, doubt)
        elif other is None:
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
    return _DATE.sub(" ", _normalise_dates(text))


def doubts_about(date: Date | None, stated: Iterable[str], committed: datetime) -> list[str]:
    """Return warnings about the `date` that was taken. `stated` are the document's date fields."""
    first = next(iter(stated), "").strip()
    if first and not first_date(first, committed):
        taken = f"{date.day if date else committed:%Y-%m-%d}"
        written = first.partition("\n")[0][:_MAX_QUOTED]
        return [f"could not read the date {written!r}, and took {taken}; write it as YYYY-MM-DD"]
    return [date.doubt] if date and date.doubt else []


def to_ascii(text: str) -> str:
    """Replace the dashes, digits and spaces of word processors and other scripts with
    ASCII ones.
    """
    if text.isascii():
        return text
    text = _DASH.sub("-", unicodedata.normalize("NFKC", text))
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _normalise_dates(text: str) -> str:
    """Rewrite foreign and spaced-out dates in a form that `_DATE` matches."""
    text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3", to_ascii(text))
    text = _SPACED_DATE.sub(lambda m: m[2].strip().join(m.group(1, 3, 4)), text)
    return _OTHER_DATE.sub(
        lambda m: f"{m[1] or ''} {_OTHER_MONTHS.get(m[2].lower(), m[2])} {m[3]}".lstrip(), text
    )


def _has_month_second(written: str, day: datetime) -> bool:
    """Whether the month was read from the second place: dateutil takes `2024-13-04` for
    13 April.
    """
    month = written[4:6] if written.isdigit() else re.split(r"\D", written)[1]
    return int(month) == day.month


def _other_reading(written: str, usual: datetime) -> datetime | None:
    """Return the other way to read a numeric date: month first, or `24-03-04` with its year first.

    A date with dots has none, since those who write dots put the day first.
    """
    if "." in written:
        return None
    readings = [_parse(written, day_first=False)]
    if re.fullmatch(r"\d\d-\d\d-\d\d", written):
        readings.append(_parse(f"20{written}", day_first=False))
    return next((day for day in readings if day and day != usual), None)


def _parse(written: str, *, day_first: bool) -> datetime | None:
    try:
        day = parser.parse(written, dayfirst=day_first, default=datetime(1, 1, 1, tzinfo=UTC))
    except (ValueError, OverflowError):
        return None
    return day if day.year in _YEARS else None
