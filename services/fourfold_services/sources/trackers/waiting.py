"""Works out from a response how long to wait before the next request."""

import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

import httpx2

#: GitHub asks for a minute at least, doubled each time, if a limit does not say when it ends.
UNSTATED_LIMIT = 60


def is_rate_limited(response: httpx2.Response) -> bool:
    """GitHub may answer 403 for either of its limits, as it does for a missing permission."""
    if response.status_code != 403:
        return response.status_code == 429
    return (
        "retry-after" in response.headers
        or _limit_header(response, "remaining") == "0"
        or "rate limit" in response.text.lower()
    )


def after_failure(attempt: int) -> float:
    return float(2**attempt)


def after_response(response: httpx2.Response, attempt: int) -> float:
    """Return the seconds to wait. A response that used up the last request asks for a wait too."""
    limited = is_rate_limited(response)
    # Times are compared with the server's clock, since this machine's may be wrong.
    now = _timestamp(response.headers.get("date", "")) or time.time()
    if limited or response.is_server_error:
        after = response.headers.get("retry-after", "")
        if after.isdecimal():
            return max(1, float(after))
        if until := _timestamp(after):
            return max(1, until - now)
    reset = _timestamp(_limit_header(response, "reset"))
    if reset and _limit_header(response, "remaining") == "0":
        return max(0, reset - now) + 1
    if limited:
        return UNSTATED_LIMIT * after_failure(attempt)
    return after_failure(attempt) if response.is_server_error else 0


def _limit_header(response: httpx2.Response, name: str) -> str:
    """GitLab leaves out the `X-` that GitHub and Jira have."""
    headers = response.headers
    return str(headers.get(f"x-ratelimit-{name}") or headers.get(f"ratelimit-{name}", ""))


def _timestamp(text: str) -> float | None:
    """Read seconds since 1970, an HTTP date, or Jira's ISO 8601."""
    if text.isdecimal():
        return float(text)
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            return parse(text).timestamp()
    return None
