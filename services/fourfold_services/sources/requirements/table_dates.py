"""Parses the dates in the cells of a table."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from dateutil import parser, tz

_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
#: A text is parsed with both defaults. If the results differ, it left out a part of the date.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
#: Outside these years, the digits are something else, or a program's stand-in for no date.
_YEARS = range(1950, 2200)


class TableDates:
    """Parses all of a table's dates in one order, day or month first. Any day past the 12th shows
    which.
    """

    def __init__(self, cells: Iterable[str]) -> None:
        dates = [match for text in cells if (match := _NUMERIC_DATE.match(text))]
        self._day_first = not any(int(date[3]) > 12 for date in dates)
        either_way = [
            d for d in dates if int(d[1]) != int(d[3]) and max(int(d[1]), int(d[3])) <= 12
        ]
        unsure = [date[0] for date in either_way if date[2] != "." or not self._day_first]
        self.doubts: dict[str, str] = {}
        self.unreadable: list[str] = []
        # Either no date shows the order, or they disagree, as when several people typed them.
        if unsure and self._day_first != any(int(date[1]) > 12 for date in dates):
            first = "day" if self._day_first else "month"
            self.doubts["order"] = f"read {unsure[0]} {first} first; write YYYY-MM-DD to be sure"

    def read(self, text: str) -> datetime | None:
        """Parse a cell. The result has no time zone if the text has none."""
        if not text:
            return None
        if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            return _SPREADSHEET_EPOCH + timedelta(seconds=seconds)
        day_first = self._day_first and not text[:4].isdigit()
        try:
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first, tzinfos=self._zone)
                for default in _DEFAULTS
            )
            if one == other and one.year in _YEARS:
                return one.astimezone(UTC) if one.tzinfo else one
        except (ValueError, OverflowError):
            pass
        self.unreadable.append(text)
        return None

    def _zone(self, name: str | None, offset: int | None) -> tz.tzoffset | None:
        """Accept only a numeric offset, because a name such as IST or CST stands for
        several zones.
        """
        if name and offset is None:
            self.doubts.setdefault("zone", f"read times in {name} as UTC; write an offset instead")
        return None if offset is None else tz.tzoffset(name, offset)
