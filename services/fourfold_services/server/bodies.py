"""Checks the type of a request's body, and reads the body up to a limit."""

from starlette.requests import ClientDisconnect, Request

from fourfold import InputError


def is_json(request: Request) -> bool:
    """Whether the body is declared as JSON.

    Requiring that stops cross-site writes: a form cannot send this type, and a script of another
    origin needs a CORS preflight.
    """
    stated = request.headers.get("content-type", "")
    return stated.partition(";")[0].strip().lower() == "application/json"


async def read_limited_body(request: Request, limit: int) -> bytearray | None:
    """Read the body. Returns None as soon as it is known to be longer than `limit` bytes."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        return None
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                return None
    except ClientDisconnect:
        raise InputError("the body was cut short") from None
    return body
