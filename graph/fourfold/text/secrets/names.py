"""How strongly a name says that its value is a secret."""

from functools import lru_cache
from typing import Literal

from fourfold.text.secrets.patterns import pattern

#: A `password` may be any word. A `secret`, such as a token or an API key, is seldom a plain word.
#: A `likely` name, with a suffix that is not known, needs a value that looks like no word. A
#: `possible` one, such as `key`, needs a long random value.
Strength = Literal["password", "secret", "likely", "possible"]

#: Every name of any strength holds one of these, in lower case.
STEMS = ("pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "salt", "_pat")

_LONGEST = 120
_WORD = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PASSWORD = pattern(
    r".*(?:password|passwd|passphrase|passcode|passwort)|pwd|psk|masterauth"
    r"|(?:db|pg|ssh|key|store|require|root|admin|user|bind|smtp|mysql)(?:pass|pwd?)"
)
_KEY_KINDS = (
    "api|access|private|priv|secret|account|signing|encryption|encrypt|master|license|licence"
    "|auth|app|application|subscription|shared|consumer|admin|service|hmac|jwt|aes|unseal|client"
)
_SECRET = pattern(rf".*(?:secret|token)|credentials?|authorization|(?:{_KEY_KINDS})key|.+apikey")
_KEY_KIND = pattern(_KEY_KINDS)
_LIKELY = pattern(r"passwords|secrets|creds|apikeys")
_POSSIBLE = pattern(r".*keys?|tokens|auth|salt|pat")
#: Before `key`, `token` or `pass`, these make it something that is not kept secret.
_OTHER_SENSE = pattern(
    r"public|pub|publishable|site|cache|primary|foreign|sort|partition|idempotency|issue|project"
    r"|host|gpg|pgp|object|row|routing|page|next|continuation|cancellation|eos|bos|pad|unk"
    r"|first|second|third|last|single|multi|render|one|two|proxy|fastcgi|uwsgi|grpc|existing"
)
#: After the word for a secret, these name something else about it.
_ABOUT = pattern(
    r"(?:file|path|dir|name|id|ref|url|uri|endpoint|host|port|username|type|kind|length|len"
    r"|size|count|limit|ttl|timeout|lifetime|age|expiry|expiration|expire|format|pattern|regex"
    r"|policy|header|field|param|prefix|label|prompt|algorithm|alg|method|version|arn|env|var"
    r"|command|cmd|provider|class|fingerprint|sha|commit|checksum|error|message|at|in)s?"
)
#: After the word for a secret, these only say which one it is.
_WHICH = pattern(
    r"\d+|v|prod|production|staging|stage|dev|development|test|qa|uat|live|local|old|new|value"
    r"|base|b|plain|plaintext|text|string|confirmation|primary|secondary|admin|root|ro|rw"
)


def strength_of(name: str) -> Strength | None:
    """Of a variable, a flag or a field, in any of the ways to join words."""
    return _strength(name[-_LONGEST:]) if name else None


@lru_cache(maxsize=4_096)
def _strength(name: str) -> Strength | None:
    words = [word.lower() for word in _WORD.findall(name)]
    for place in reversed(range(len(words))):
        if _ABOUT.fullmatch(words[place]):
            return None
        if strength := _word_strength(words[place], words[place - 1] if place else ""):
            known = all(map(_WHICH.fullmatch, words[place + 1 :]))
            return strength if known or strength == "possible" else "likely"
    return None


def _word_strength(word: str, before: str) -> Strength | None:
    if _PASSWORD.fullmatch(word):
        return "password"
    if _OTHER_SENSE.fullmatch(before) and word != "secret":
        return "possible" if word == "token" and before == "project" else None
    if word in ("pass", "pw"):
        return "password" if before else "likely"
    if _SECRET.fullmatch(word) or (word == "key" and _KEY_KIND.fullmatch(before)):
        return "secret"
    if _LIKELY.fullmatch(word):
        return "likely"
    return "possible" if _POSSIBLE.fullmatch(word) else None
