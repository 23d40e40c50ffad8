"""Reduces a line of any language to the tokens that a formatter leaves alone."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

Tokens = tuple[str, ...]

#: Words, figures with their units, and operators. Formatters add and remove brackets, quotes and
#: separators, so those are left out.
_TOKEN = re.compile(r"v?\d\w*(?:\.\w+)*|\w+|[-+*/%<>=!&|^~?#]")
_TRAILING_COMMENT = re.compile(r"(?<=\S)\s+(?:#\s|//|/\*.*\*/\s*\\?$).*")
_COMMENT = re.compile(
    r"""\s*(?:#(?!\s?(?:if|el|endif|define|undef|include|pragma|\[))"""
    r"""|//|/\*|\*(?:[\s/]|$)|-- |\"\"\")"""
)
_KEYWORDS = frozenset(
    """and as async await bool char class const def do elif else elsif end err fi fn for from func
    function if import in include int is let new nil none not null or private pub public return self
    static str string struct then this unless var void while with""".split()  # noqa: SIM905
)
#: Longer lines are data or minified code, and their start is enough to tell them apart.
_MOST_CHARACTERS = 1_000


@lru_cache(maxsize=50_000)
def tokens_of(line: str) -> Tokens:
    """Return a line's tokens, without a list's dash or a comment that follows its code."""
    code = _TRAILING_COMMENT.sub("", line.strip()[:_MOST_CHARACTERS].removeprefix("- "))
    return tuple(_TOKEN.findall(code))


def count_tokens(lines: Iterable[str]) -> Counter[str]:
    return Counter(token for line in lines for token in tokens_of(line))


def words_among(tokens: Iterable[str]) -> set[str]:
    """Leave out the operators."""
    return {token for token in tokens if token[0].isalnum() or token[0] == "_"}


def likeness(one: Tokens, other: Tokens) -> float:
    """Return from 0 to 1 how much of two lines is the same. A long word counts for more."""
    a, b = set(one), set(other)
    shared = size_of(a & b)
    return 2 * shared / (size_of(a) + size_of(b)) if shared else 0


def size_of(tokens: Iterable[str]) -> int:
    """Weigh tokens by their length, up to that of a usual name."""
    return sum(min(len(token), 8) for token in tokens)


def names_among(tokens: Iterable[str]) -> set[str]:
    """Keep the tokens that say what code is about: not operators, keywords or single letters."""
    words = words_among(tokens)
    return {w for w in words if w.lower() not in _KEYWORDS and (len(w) > 1 or w.isdigit())}


def looks_like_comment(line: str) -> bool:
    """Guess from a line alone, for a patch that comes without its file."""
    return bool(_COMMENT.match(line))
