"""Windows in time around a note, which may be dated at either end of the calendar."""

from datetime import datetime, timedelta


def shifted(moment: datetime, by: timedelta) -> datetime:
    try:
        return moment + by
    except OverflowError:
        return moment
