"""Date arithmetic that is safe for notes dated at either end of the calendar."""

from datetime import datetime, timedelta


def shift_time(moment: datetime, by: timedelta) -> datetime:
    """Return a shifted time, or the time itself if the result would be out of range."""
    try:
        return moment + by
    except OverflowError:
        return moment
