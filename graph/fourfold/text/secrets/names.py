"""Rates how strongly the name of a variable, flag or field suggests that its value is a secret."""

from functools import lru_cache
from typing import Literal

from fourfold.text.secrets.patterns import lazy_pattern

#: The weaker the name, the more its value must look like a secret. A `password` may be any word. A
#: `secret`, such as a token or an API key, is seldom a plain word. A `likely` name, which has an
#: unknown suffix, needs a value that does not look like a word. A `possible` one, such as `key`,
#: needs a long random value.
Strength = Literal["password", "secret", "likely", "possible"]

#: Every name that has a strength contains one of these, once it is in lower case.
STEMS = ("pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "salt", "_pat")

_MAX_NAME_LENGTH = 120
_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PASSWORD = lazy_pattern(
    r".*(?:password|passwd|passphrase|passcode|passwort)|pwd|psk|masterauth"
    r"|(?:db|pg|ssh|key|store|require|root|admin|user|bind|smtp|mysql)(?:pass|pwd?)"
)
_KEY_KINDS = (
    "api|access|private|priv|secret|account|signing|encryption|encrypt|master|license|licence"
    "|auth|app|application|subscription|shared|consumer|admin|service|hmac|jwt|aes|unseal|client"
)
_SECRET = lazy_pattern(
    rf".*(?:secret|token)|credentials?|authorization|(?:{_KEY_KINDS})key|.+apikey"
)
_KEY_KIND = lazy_pattern(_KEY_KINDS)
_LIKELY = lazy_pattern(r"passwords|secrets|creds|apikeys")
_POSSIBLE = lazy_pattern(r".*keys?|tokens|auth|salt|pat")
#: Before `key`, `token` or `pass`, these words mean that it is no secret, as in `cache_key`.
_NON_SECRET_PREFIX = lazy_pattern(
    r"public|pub|publishable|site|cache|primary|foreign|sort|partition|idempotency|issue|project"
    r"|host|gpg|pgp|object|row|routing|page|next|continuation|cancellation|eos|bos|pad|unk"
    r"|first|second|third|last|single|multi|render|one|two|proxy|fastcgi|uwsgi|grpc|existing"
)
#: After a word such as `password`, these name something other than its value: `password_file`.
_METADATA_SUFFIX = lazy_pattern(
    r"(?:file|path|dir|name|id|ref|url|uri|endpoint|host|port|username|type|kind|length|len"
    r"|size|count|limit|ttl|timeout|lifetime|age|expiry|expiration|expire|format|pattern|regex"
    r"|policy|header|field|param|prefix|label|prompt|algorithm|alg|method|version|arn|env|var"
    r"|command|cmd|provider|class|fingerprint|sha|commit|checksum|error|message|at|in)s?"
)
#: After a word such as `password`, these only say which secret it is: `password_prod`.
_QUALIFIER_SUFFIX = lazy_pattern(
    r"\d+|v|prod|production|staging|stage|dev|development|test|qa|uat|live|local|old|new|value"
    r"|base|b|plain|plaintext|text|string|confirmation|primary|secondary|admin|root|ro|rw"
)


def strength_of(name: str) -> Strength | None:
    """Return the strength of a name in any case style, or None if it does not suggest a secret."""
    return _strength(name[-_MAX_NAME_LENGTH:]) if name else None


@lru_cache(maxsize=4_096)
def _strength(name: str) -> Strength | None:
    words = [word.lower() for word in _WORD.findall(name)]
    for index in reversed(range(len(words))):
        if _METADATA_SUFFIX.fullmatch(words[index]):
            return None
        if strength := _word_strength(words[index], words[index - 1] if index else ""):
            known = all(map(_QUALIFIER_SUFFIX.fullmatch, words[index + 1 :]))
            return strength if known or strength == "possible" else "likely"
    return None


def _word_strength(word: str, before: str) -> Strength | None:
    if _PASSWORD.fullmatch(word):
        return "password"
    if _NON_SECRET_PREFIX.fullmatch(before) and word != "secret":
        return "possible" if word == "token" and before == "project" else None
    if word in ("pass", "pw"):
        return "password" if before else "likely"
    if _SECRET.fullmatch(word) or (word == "key" and _KEY_KIND.fullmatch(before)):
        return "secret"
    if _LIKELY.fullmatch(word):
        return "likely"
    return "possible" if _POSSIBLE.fullmatch(word) else None
