"""Decides which values of a configuration file may be stored.

Any setting may hold a secret, under any name. So a value is kept only if its setting is known to
hold none, or if it has a form that secrets do not have: a figure, a switch or a version.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

_SECRET = re.compile(
    r"(?:^|_)(?:auth|pin|keys?|pass|pwd|pw|salt|seed|otp|dsn)$|pass(?:word|wd|phrase|code)|secret"
    r"|token|credential|sensitive"
)
#: Settings whose content the user names freely, so that nothing is known about it.
_FREE_FORM = re.compile(
    r"(?:^|_)(?:env|environment|variables|vars|(?:string_|binary_)?data|args|command|entrypoint|script"
    r"|run|test|with|headers|annotations|labels|options|parameters?|values?|set|default|inputs"
    r"|app_settings)$"
)
#: Settings whose values are known to be safe to keep.
_PUBLIC = re.compile(
    r"(?:^|_)(?:image|build|context|dockerfile|name|namespace|kind|type|class|engine|version|runtime"
    r"|regions?|zones?|location|size|tier|sku|family|source|cpus?|memory|storage|mem_limit|ports?"
    r"|protocol|hosts?|path|restart|policy_name|restart_policy|condition|schedule|cron|depends_on"
    r"|networks|volumes|profiles|modes?|timeout|interval|period|retention|window|bucket|identifier"
    r"|description|on|uses|needs|stages?|branches|services|app|max_surge|max_unavailable|strategy"
    r"|min_available|expose|links|extends|policy|level|tag|repository|os|arch|platforms?|targets?"
    r"|paths|files?|dirs?|directory|include|exclude|ignore|select|enable|disable|features|plugins"
    r"|dependencies|deps|requires|packages|extras|artifact_id|group_id|scope|edition|format|shell"
    r"|language|compiler|cc|[a-z]{1,3}flags|operator|effect|ecosystem|backend|driver|if|module"
    r"|registry|license|branch|rev|python|node|distribution|provider|method|algorithm|encoding)$"
)
_QUANTITY = re.compile(
    r"(?:^|_)(?:max|min|limits?|timeout|size|ports?|count|retries|workers|threads|ttl|mtu|seconds"
    r"|ms|bytes|interval|version|iters|iterations|jobs|length|age|lifetime|expir\w+|cost)(?:_|$)"
)
_NUMBER = re.compile(r"-?\d{1,7}(?:\.\d{1,3})?")
#: A number that is too short or too round to be a PIN.
_SMALL_NUMBER = re.compile(r"-?\d{1,3}(?:\.\d{1,3}|0{2,9})?")
_SWITCH = re.compile(r"true|false|yes|no|on|off|null|none|auto|always|never|(?:en|dis)abled", re.I)
_VERSION = r"v?\d{1,4}(?:\.(?:\d{1,5}|[x*])){1,3}(?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\.?\d{0,3})?"
_MEASURE = re.compile(
    r"\d{1,6}(?:\.\d{1,3})? ?(?:[kKMGT]i?[bB]?|[mgk]b?|[mun]?s|min|[hdw%])|(?:\d{1,3}[hms]){2,3}"
    rf"|{_VERSION}|(?:[\w.\[\]-]{{1,60}} ?)?(?:(?:[<>=!~]=|[<>^~]) ?(?:{_VERSION}|\d{{1,4}}),? ?)+"
)
_SECRET_FILE = re.compile(
    r"(?:^|/)\.?(?:secrets?|credentials?|vault)/[^/]*$|\.env\b[^/]*$|\.(?:netrc|tfvars)$"
    r"|(?<![a-z])(?:secrets?|credentials?|vault|passw(?:or)?ds?|tokens?)(?![a-z])[^/]*$"
)
#: Letters mixed with digits, or with changes of case, as in a generated key and in no name.
RANDOM = re.compile(
    r"(?<![A-Za-z\d+])(?=[A-Za-z\d+]{10})(?=\d*+[A-Za-z])"
    r"(?:(?:[A-Za-z+]*+\d++){3}|[A-Za-z\d+]{0,40}?(?:[A-Z]++[a-z\d]{1,2}+){5})[A-Za-z\d+]*+"
)
#: A word with a digit in it or after it, as people make up passwords. Some names look the same.
_MADE_UP = re.compile(
    r"[A-Za-z]{6}\d|[A-Za-z]{4}\d{3}|[A-Za-z]\d++[A-Za-z]{2,}+\d|[a-z]\d++[a-z]{4}"
)


def may_be_password(text: str) -> bool:
    return bool((" " not in text and _MADE_UP.search(text)) or RANDOM.search(text))


@lru_cache(maxsize=4096)
def snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-./: ]", "_", key).lower()


@lru_cache(maxsize=4096)
def is_secret_key(key: str) -> bool:
    return bool(_SECRET.search(snake_case(key)))


@lru_cache(maxsize=4096)
def is_free_form(key: str) -> bool:
    return bool(_FREE_FORM.search(snake_case(key)))


@lru_cache(maxsize=4096)
def is_public_key(key: str) -> bool:
    return bool(_PUBLIC.search(snake_case(key)))


def is_secret_file(path: PurePosixPath) -> bool:
    return bool(_SECRET_FILE.search(str(path).lower()))


def is_beside_secret(value: str, key: str) -> bool:
    """Whether a value among secrets is none itself: a switch, or a quantity such as a lifetime."""
    is_figure = _SMALL_NUMBER.fullmatch(value) or _MEASURE.fullmatch(value)
    return bool(_SWITCH.fullmatch(value) or (is_figure and _QUANTITY.search(snake_case(key))))


def is_harmless(value: str, keys: Sequence[str] = ("value",)) -> bool:
    """Whether a value is a switch, a version or a figure.

    Among free-form settings, a number that could be a PIN must have a key that names a quantity.
    """
    if _SWITCH.fullmatch(value) or _SMALL_NUMBER.fullmatch(value) or _MEASURE.fullmatch(value):
        return True
    is_quantity = any(_QUANTITY.search(snake_case(key)) for key in keys[-2:])
    return bool(_NUMBER.fullmatch(value)) and (is_quantity or not any(map(is_free_form, keys)))
