"""Masking credentials before anything is stored."""

import re

from pydantic import JsonValue

MASK = "[secret]"

_NAME = r"pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private|secret|account)[_-]?key"
_SECRET_NAME = re.compile(rf"(?:{_NAME}|authorization|credentials?)$", re.IGNORECASE)

#: Each pattern's group `secret` is masked. Repeats are bounded, so time stays linear.
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:[^-]|-(?!----)){0,20000}+(?:-----END [A-Z ]{0,50}-----)?)",
        r"(?<![A-Za-z0-9])(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{30,}"
        r"|github_pat_\w{30,}|gl(?:pat|rt|dt)-[\w-]{20,}|xox[abeprs]-[\w-]{10,}"
        r"|[sr]k_(?:live|test)_\w{16,}|whsec_[\w+/=]{20,}|sk-(?:ant-|proj-)[\w-]{20,}"
        r"|sk-[A-Za-z0-9]{32,}|AIza[\w-]{35}|npm_[A-Za-z0-9]{36}|pypi-Ag[\w-]{40,}"
        r"|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{20,30}\.[\w-]{30,}|hvs\.[\w-]{24,}"
        r"|eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{8,})",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{16,})",
        r"://[^\s:/@]{0,200}+:(?P<secret>[^\s/]{1,200})@(?=[\w\[])",
        r"(?i)\b(?:bearer|authorization: ?(?:basic|token)) +"
        r"(?P<secret>(?=[a-z]{0,99}[\d+/=_.-])[\w+/=.~-]{16,})",
        r"(?i)[?&](?:sig|signature|x-amz-signature|key)=(?P<secret>[\w%+/=-]{16,})",
    )
)
_ASSIGNMENT = re.compile(
    rf"(?:{_NAME})[\"']?(?P<sign>[ \t]{{0,8}}(?:=>|:=|=|:)[ \t]{{0,8}}| is )"
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{4,500})(?P=quote)|(?P<bare>[^\s\"'`,;&)]{4,500}))",
    re.IGNORECASE,
)
#: A variable, a call or a template stands for a secret without being one.
_STANDS_IN = re.compile(
    r"^(?:[$<{\[%*=/#]|\.\.\.|[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$)"
)


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(lambda match: _masked(match, "secret"), text)
    return _ASSIGNMENT.sub(_assigned, text)


def mask_value(value: JsonValue, name: str = "") -> JsonValue:
    """Mask every string in a JSON value, and all of a string whose key names a secret."""
    if isinstance(value, str):
        named = value and _SECRET_NAME.search(name) and not _STANDS_IN.match(value)
        return MASK if named else mask(value)
    if isinstance(value, list):
        return [mask_value(item, name) for item in value]
    if isinstance(value, dict):
        return {mask(key): mask_value(item, key) for key, item in value.items()}
    return value


def _assigned(match: re.Match[str]) -> str:
    """`password=hunter` is a secret; "the token: stored in a cookie" is a sentence."""
    group = "quoted" if match["quote"] else "bare"
    value = match[group].rstrip(".")
    opaque = len(value) >= 6 and re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^*+]", value)
    if match["sign"] == " is ":
        secret = bool(opaque) and "pass" in match[0].lower()[:4] and "-" not in value
    else:
        secret = bool(opaque or match["quote"] or (match["sign"] == "=" and not value.isdigit()))
    return _masked(match, group) if secret and not _STANDS_IN.match(value) else match[0]


def _masked(match: re.Match[str], group: str) -> str:
    start, end = (position - match.start() for position in match.span(group))
    return match[0][:start] + MASK + match[0][end:]
