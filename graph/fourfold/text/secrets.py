"""Masking credentials before anything is stored."""

import re

from pydantic import JsonValue

MASK = "[secret]"

_PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?-i:_PASS)"
_NAME = (
    rf"{_PASSWORD}|secret|token|(?:api|access|private|secret|account|signing|encryption)[_-]?key"
    r"(?:_base)?"
)
_PASSWORD_NAME = re.compile(rf"(?:{_PASSWORD})$", re.IGNORECASE)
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
        r"|ff_[0-9a-f]{12}_[0-9a-f]{64}"
        r"|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{20,30}\.[\w-]{30,}|hvs\.[\w-]{24,}"
        r"|(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,})",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{16,})",
        r"://[^\s:/@]{0,200}+:(?!\d{1,5}[?#])(?P<secret>[^\s/]{1,2000})@(?=[\w\[])",
        r"://(?P<secret>(?=[A-Za-z_-]{0,99}\d)[\w-]{24,2000}+)@",
        r"\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) [\"']?[^\s:]{1,100}+:(?P<secret>[^\s\"']+)",
        r"(?i)\bauthorization: ?(?:basic|token|bearer) +"
        r"(?P<secret>(?-i:(?=.[a-z_-]{0,99}[A-Z\d])(?![A-Z_]+\b))[\w+/=.~-]{8,})",
        r"(?i)\bbearer +(?P<secret>(?=[a-z_.-]{0,99}\d)[\w+/=.~-]{16,})",
        r"(?i)[?&](?:sig|signature|x-amz-signature|key)=(?P<secret>[\w%+/=-]{16,})",
        rf"(?i)<(?:{_NAME})>(?P<secret>[^<\s]{{4,}}+)</",
    )
)
#: `token=`, `"password": `, `**Secret:** `, `password is ` and `--token `.
_LABEL = re.compile(
    rf"(?P<name>{_NAME})[\"'*]{{0,2}}"
    r"(?P<sign>[ \t]{0,8}(?:=>|:=|=|:(?:\*\*)?)[ \t]{0,8}| is | (?=[^\s-]))",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"\"([^\"\n]{4,}+)\"|'([^'\n]{4,}+)'")
#: `&` and `;` end a value only where a query or a connection string would go on after them.
_BARE = re.compile(r"`?((?:[^\s\"'`,;&)]|[;&](?![\w .-]{1,40}=|[\s\"'`,;&)]|\Z)){4,}+)")
#: This much of a value tells whether it is a secret. Reading on would take quadratic time.
_GLANCE = 120
_FLAG = re.compile(r"(?<![\w-])--[\w-]*\Z")
_KEY = re.compile(r"\n[ \t-]*[\w.]*\Z")
_LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z)")

_TEMPLATE = r"\$[{(]|\$[A-Za-z_]\w*$|#\{|\{\{|<[\w-]+>$"
_IS_TEMPLATE = re.compile(_TEMPLATE)
#: A variable, a call, a file or a template stands for a secret without being one.
_STANDS_IN = re.compile(
    rf"{_TEMPLATE}|[<{{\[%=]|\*\*\*|\.\.\.|(?:/[\w.-]{{1,24}})+/?$"
    r"|[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$"
)
#: What code and documents say about a secret, in the place where its value might stand.
_DESCRIBES = re.compile(
    r"none|null|true|false|empty|unset|undefined|required|optional|string|text|hashed|encrypted"
    r"|redacted|unchanged|oauth\d\S{0,2}|base\d\d|sha-?\d+|[her]s\d{3}|argon2\w{0,2}|pbkdf2",
    re.IGNORECASE,
)


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(_masked, text)
    pieces, done = [], 0
    for label in _LABEL.finditer(text):
        if label.start() >= done and (span := _secret_after(label)):
            pieces += [text[done : span[0]], MASK]
            done = span[1]
    return "".join(pieces) + text[done:]


def mask_value(value: JsonValue, name: str = "") -> JsonValue:
    """Mask every string in a JSON value, and all of a value whose key names a secret."""
    if isinstance(value, str):
        named = value and _SECRET_NAME.search(name) and not _STANDS_IN.match(value)
        return MASK if named else mask(value)
    if isinstance(value, list):
        return [mask_value(item, name) for item in value]
    if isinstance(value, dict):
        return {mask(key): mask_value(item, key) for key, item in value.items()}
    return MASK if type(value) is int and _PASSWORD_NAME.search(name) else value


def _masked(match: re.Match[str]) -> str:
    if _IS_TEMPLATE.match(match["secret"]):
        return match[0]
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]


def _secret_after(label: re.Match[str]) -> tuple[int, int] | None:
    text, start = label.string, label.end()
    if label["sign"] == " " and not _FLAG.search(_before(label)):
        return None
    if quoted := _QUOTED.match(text, start):
        group = 1 if quoted[1] else 2
        value = quoted[group][:_GLANCE]
        secret = _is_secret(label, value) if label["sign"] == " is " else True
        return quoted.span(group) if secret and not _STANDS_IN.match(value) else None
    glance = _BARE.match(text, start, start + _GLANCE)
    if glance is None or not _is_secret(label, glance[1].rstrip(".")):
        return None
    whole = _BARE.match(text, start) or glance
    return whole.start(1), whole.start(1) + len(whole[1].rstrip("."))


def _is_secret(label: re.Match[str], value: str) -> bool:
    """`password=hunter` is a secret; "the token: stored in a cookie" is a sentence."""
    name, sign = label["name"], label["sign"]
    if not value or _STANDS_IN.match(value) or _DESCRIBES.fullmatch(value):
        return False
    if (_before(label) + name).endswith(value):
        return False  # `client_secret=client_secret` passes a variable on.
    password = bool(_PASSWORD_NAME.match(name))
    opaque = bool(
        len(value) >= 6 and re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^*+]", value)
    )
    if sign == " is ":
        return password and opaque and "-" not in value
    if sign == "=":
        return password or not value.isdigit()
    # In a configuration file, a password has its line to itself.
    alone = _KEY.search(_before(label)) and _LINE_END.match(label.string, label.end() + len(value))
    return opaque or bool(password and alone and sign != " ")


def _before(label: re.Match[str]) -> str:
    start = label.start() - _GLANCE
    return ("\n" if start <= 0 else "") + label.string[max(0, start) : label.start()]
