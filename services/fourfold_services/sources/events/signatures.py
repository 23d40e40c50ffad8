"""Checks that a webhook's raw body was sent by someone who has the shared secret."""

import base64
import binascii
import hmac
import time

from fourfold_services.sources.events.provider import Headers

#: The greatest age of a signature, as Standard Webhooks suggests. An older delivery may be a
#: replay.
_TOLERANCE_SECONDS = 300


def github(headers: Headers, raw: bytes, secret: str) -> bool:
    return _matches(
        headers.get("x-hub-signature-256", "").lower(), f"sha256={_hmac_hex(raw, secret)}"
    )


def jira(headers: Headers, raw: bytes, secret: str) -> bool:
    return _matches(headers.get("x-hub-signature", "").lower(), f"sha256={_hmac_hex(raw, secret)}")


def pagerduty(headers: Headers, raw: bytes, secret: str) -> bool:
    """While a secret is being rotated, there is a signature for each."""
    expected = f"v1={_hmac_hex(raw, secret)}"
    given = headers.get("x-pagerduty-signature", "").lower().split(",")
    return any(_matches(signature.strip(), expected) for signature in given)


def gitlab(headers: Headers, raw: bytes, secret: str) -> bool:
    """Check the signature of a signing token, or else the plain secret token. A hook can
    send both.
    """
    if "webhook-signature" not in headers or not secret.startswith("whsec_"):
        return _matches(headers.get("x-gitlab-token", ""), secret)
    stamp = headers.get("webhook-timestamp", "")
    try:
        key = base64.b64decode(secret.removeprefix("whsec_") + "==")
        fresh = abs(int(time.time()) - int(stamp)) <= _TOLERANCE_SECONDS
    except (binascii.Error, ValueError):
        return False
    signed = f"{headers.get('webhook-id', '')}.{stamp}.".encode("latin-1") + raw
    expected = f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
    return fresh and any(_matches(one, expected) for one in headers["webhook-signature"].split())


def _hmac_hex(raw: bytes, secret: str) -> str:
    return hmac.digest(secret.encode(), raw, "sha256").hex()


def _matches(header: str, expected: str) -> bool:
    """Compare in constant time. The server has decoded the header's bytes as Latin-1."""
    return hmac.compare_digest(header.encode("latin-1"), expected.encode())
