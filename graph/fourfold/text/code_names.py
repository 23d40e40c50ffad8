"""Finds the files and symbols that a remark names."""

import re
from functools import lru_cache

from fourfold.text.mentions import names_in

_READ_CHARACTERS = 2_000
#: A name that no ordinary word resembles: it has an underscore or an inner capital after a
#: lower-case start, or it is called, or it stands in backticks.
_SYMBOL = re.compile(
    r"(?<![\w./-])(_*[A-Za-z][A-Za-z0-9]*_\w+|_+[a-z]\w{2,}|[a-z]{2,}[A-Z][a-z]\w*)(?![\w/-]|\.\w)"
    r"|(?<![\w/-])([A-Za-z_]\w{2,})(?=\(\))"
    r"|`(?:\w+\.)*([A-Z_]\w{2,}|[a-z]\w{2,}(?<!\.\w{3}))`"
)


def symbols_in(text: str) -> dict[str, int]:
    """Return each symbol that a text names, with the position at which it first does."""
    found: dict[str, int] = {}
    for match in _SYMBOL.finditer(text[:_READ_CHARACTERS]):
        found.setdefault(next(filter(None, match.groups())), match.start())
    return found


def files_in(text: str) -> dict[str, int]:
    """Return each file that a text names, with a position at which it does."""
    return {n.value: at for n, at in names_in(text[:_READ_CHARACTERS]) if n.family == "file"}


@lru_cache(maxsize=4_096)
def names_code(text: str) -> bool:
    return bool(symbols_in(text) or files_in(text))
