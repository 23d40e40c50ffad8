"""Headers that keep stored text from running as script, and checks against cross-site writes."""

import json
from typing import Any

from starlette.requests import Request

from fourfold_services.server.bodies import is_json, read_limited_body

#: A verdict is a few ids and one line.
MAX_BODY = 64 * 1024

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # One function of the page may turn a string into elements: the one for rendered notes.
    "require-trusted-types-for 'script'",
    "trusted-types rendered",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
UNCACHED = HEADERS | {"Cache-Control": "no-store"}


class RefusedError(Exception):
    """A request is refused with this HTTP status."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


async def body_of_write(request: Request) -> dict[str, Any]:
    """The JSON object in a POST. A cross-site, oversized or malformed one raises `RefusedError`."""
    if not _is_same_origin(request):
        raise RefusedError(403, "a write must come from this server's own page, not another site")
    if not is_json(request):
        raise RefusedError(415, "send the body as Content-Type: application/json")
    if (body := await read_limited_body(request, MAX_BODY)) is None:
        raise RefusedError(413, f"the body is larger than {MAX_BODY:,} bytes")
    try:
        given = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RefusedError(400, f"the body is not JSON: {error}") from None
    if not isinstance(given, dict):
        raise RefusedError(400, "the body must be a JSON object")
    return given


def _is_same_origin(request: Request) -> bool:
    """Whether a write comes from this server's own page, or from a program that is no browser.

    Such a program sends neither `Origin` nor `Sec-Fetch-Site`. A browser always sends `Origin`.
    """
    host = request.headers.get("host", "").lower()
    # Behind a proxy that ends TLS, the browser's scheme is https and ours is not.
    own = (None, f"{request.url.scheme}://{host}", f"https://{host}")
    site = request.headers.get("sec-fetch-site", "same-origin")
    return request.headers.get("origin") in own and site == "same-origin"
