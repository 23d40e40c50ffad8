"""A request's body: its type, and reading it up to a limit."""

from starlette.requests import ClientDisconnect, Request

from fourfold import InputError


def is_json(request: Request) -> bool:
    """A form cannot send this type, and a script of another origin must ask first."""
    stated = request.headers.get("content-type", "")
    return stated.partition(";")[0].strip().lower() == "application/json"


async def body_within(request: Request, limit: int) -> bytearray | None:
    """None as soon as it is known to be too long."""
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
