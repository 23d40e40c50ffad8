"""Turns text into word stems for search.

Indexing and querying both use it, so nothing in a query is ever treated as search syntax.
"""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

#: English function words, and the common parts of URLs.
STOP_WORDS = frozenset(
    """a about above after again against all also am an and any anyone anything are aren as at be
    because been before being below between both but by can cannot could couldn did didn do does
    doesn doing don down during each else etc even ever few for from further get gets got had has
    hasn have haven having he her here hers him his how however i if in instead into is isn it its
    itself just let ll may me might more most much must my no nor not now of off on once only onto
    or other our ours ourselves out over own per rather re same shall she should shouldn so some
    still such than that the their theirs them then there these they this those through to too
    under until up upon us ve very via was wasn way we were weren what when where whether which
    while who whom whose why will with within without won would wouldn yet you your yours
    http https www com org html md""".split()  # noqa: SIM905
)

_UNSPACED_SCRIPTS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
#: The scripts of India, whose vowel signs `\w` does not count as part of a word.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"[^\W_{_UNSPACED_SCRIPTS}]+"
#: Names that only a symbol distinguishes from another word: C++17, F#, g++, .NET and ASP.NET.
_SYMBOLIC = (
    r"[A-Za-z](?:\+\+|#)(?![A-Za-z+#])|[A-Za-z]{2,20}+\+\+(?![\w+])"
    r"|(?:\.NET|(?<![\w.)\]*}>])\.[Nn]et)(?![A-Za-z])"
)
_TOKEN = re.compile(
    rf"{_SYMBOLIC}|[{_UNSPACED_SCRIPTS}]+|{_LETTERS}(?:[{_INDIC}]+(?:{_LETTERS})?)*+"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED_SCRIPTS}]")
_CAMEL_CASE_BOUNDARY = re.compile(
    r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,500}\)")
_URL = re.compile(r"\bhttps?://\S+")
#: Longer runs are hashes and encoded data.
_LONGEST_WORD = 64

_local = threading.local()


def terms(text: str) -> list[str]:
    """Return the stems of a text. `retryQueue` gives those of `retry`, `queue` and `retryqueue`."""
    return [stem for token in _tokens(text) for stem, _ in _analyse(token)]


def spellings(text: str) -> dict[str, str]:
    """Map each stem of a text to the first word that has it."""
    found: dict[str, str] = {}
    for token in _tokens(text):
        for stem, word in _analyse(token):
            found.setdefault(stem, word)
    return found


def has_symbolic_name(text: str) -> bool:
    return bool(re.search(_SYMBOLIC, unicodedata.normalize("NFKC", text)))


def as_prose(text: str) -> str:
    """Prepare a text for an embedding model: remove URLs, and split identifiers into words."""
    text = _URL.sub("", _LINK_TARGET.sub("]", text))
    return " ".join(_CAMEL_CASE_BOUNDARY.sub(" ", text).replace("_", " ").split())


def to_nfc(text: str) -> str:
    """Normalise to NFC, so that an accented name has one spelling however it was typed."""
    return unicodedata.normalize("NFC", text)


def replace_surrogates(text: str) -> str:
    """Replace unpaired surrogates.

    JSON and command lines can carry them, but no store or model accepts them.
    """
    return text.encode(errors="replace").decode()


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", _LINK_TARGET.sub(" ", text)))


@lru_cache(maxsize=100_000)
def _analyse(token: str) -> tuple[tuple[str, str], ...]:
    if _IS_UNSPACED.match(token):
        return tuple((token[i : i + 2],) * 2 for i in range(max(1, len(token) - 1)))
    if token[0] == "." or token[-1] in "+#":
        # `count++` is also indexed as `count`, but C++ is not indexed as C, which is another
        # language.
        word = token.removesuffix("++")
        return ((token.lower(), token), *(_analyse(word) if 1 < len(word) < len(token) else ()))
    if len(token) > _LONGEST_WORD:
        return ()
    if len(token) > 2 and token[-1] == "s" and token[:-1].isupper():
        token = token[:-1]  # The stemmer does not reduce a plural without vowels, such as DTDs.
    parts = _CAMEL_CASE_BOUNDARY.split(token)
    words = parts if len(parts) == 1 else [*parts, token]
    return tuple(
        (_stem(word), word)
        for word in words
        if word.casefold() not in STOP_WORDS and (len(word) > 1 or not word.islower())
    )


def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # A stemmer is not thread-safe.
        _local.stemmer = Stemmer.Stemmer("english")
    letters = unicodedata.normalize("NFD", word.casefold())
    return str(_local.stemmer.stemWord("".join(c for c in letters if not unicodedata.combining(c))))
