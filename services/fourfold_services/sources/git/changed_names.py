"""Finds the names in a commit's diff, so that a question about a name finds the commit's reason.

A message says why, but seldom repeats the identifier or the key that it changed. Old diffs may hold
secrets, so values are never taken: not strings, not what a setting is set to, and not bare words.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from fourfold.text.reasons import reason_strength
from fourfold.text.secrets import mask
from fourfold_services.git.log import Commit
from fourfold_services.git.patches import ChangedLine
from fourfold_services.sources import exclusions
from fourfold_services.sources.code.languages import language_of
from fourfold_services.sources.git import messages

#: A larger commit has no one subject, and its message explains few of its names.
_MOST_FILES = 20
MOST_LINES = 300
_MOST_NAMES = 40
#: A body with fewer words is a reference or a trailer.
_EXPLAINING_WORDS = 5

_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1).)*(?:\1|$)""")
_COMMENT = re.compile(r"(?:^|\s)(?:#(?!\w)|//|/\*|\* |-- ).*")
_WORD = r"[A-Za-z_][A-Za-z_]{2,59}\d{0,3}"
_KEY = re.compile(r"""\s*(?:- |export |ENV |ARG )?["']?([A-Za-z][A-Za-z_.-]{2,59})["']?\s*[:=]""")
#: In code: what is called, assigned, selected with a dot, or made of several words.
_IN_CODE = re.compile(
    rf"(?<![\w$])({_WORD})(?=\s*[(=]|[.:]+\w)|(?<=\.)({_WORD})\b"
    r"|(?<![\w$])(_*(?:[a-z]{2,}(?:_[a-z]+|[A-Z][a-z]+)+|[A-Z]{2,}(?:_[A-Z]+)+|(?:[A-Z][a-z]+){2,}))\b"
)
_SETTINGS = re.compile(r"\.(?:ya?ml|toml|ini|cfg|conf|properties|json)$")
#: Their values need no quotes, so only their keys are safe to take.
_UNQUOTED_VALUES = ("shell", "make", "dockerfile", "powershell", "cmake")


def explains(commit: Commit) -> bool:
    """Return whether a commit is small, and has a message that may give a reason."""
    if len(commit.parents) != 1 or not 0 < len(commit.changes) <= _MOST_FILES:
        return False
    message = messages.parse(commit.message[:5_000])
    words = len(message.text.removeprefix(message.title).split())
    return words >= _EXPLAINING_WORDS or reason_strength(message.title) > 0


def changed_names(lines: Iterable[ChangedLine]) -> list[str]:
    """Return the names that a diff brings in, then those that it removes or only stands in."""
    by_sign: dict[str, dict[str, None]] = {"+": {}, "-": {}, "@": {}}
    for line in lines:
        by_sign[line.sign] |= dict.fromkeys(_names(line))
    added, removed = by_sign["+"], by_sign["-"]
    new = [name for name in added if name not in removed]
    return list(dict.fromkeys([*new, *by_sign["@"], *added, *removed]))[:_MOST_NAMES]


def _names(line: ChangedLine) -> Iterator[str]:
    language = language_of(PurePosixPath(line.path))
    if not (language or _SETTINGS.search(line.path)) or exclusions.reason_by_path(line.path, {}):
        return
    if language is None or language.name in _UNQUOTED_VALUES:
        found = [key[1]] if (key := _KEY.match(line.text)) else []
    else:
        code = _COMMENT.sub("", _STRING.sub('""', line.text))
        found = [match[match.lastindex or 0] for match in _IN_CODE.finditer(code)]
    masked = mask(line.text) if found else ""
    yield from (name for name in found if name in masked)
