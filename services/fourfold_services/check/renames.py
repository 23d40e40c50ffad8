"""Finds the names that a diff only renames."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from fourfold_services.lines.tokens import names_among, tokens_of

#: A name is declared and used, so a rename replaces it at least twice.
_TWICE = 2
#: Comparing the tokens of a longer hunk takes too long, and its renames show in shorter ones.
_MOST_TOKENS = 600
_VALUES = frozenset({"true", "false", "yes", "no", "on", "off"})


def find_renames(hunks: Sequence[tuple[Sequence[str], Sequence[str]]]) -> dict[str, str]:
    """Return the new name for each old one, given the lines that each hunk removes and adds."""
    replaced: dict[str, Counter[str]] = defaultdict(Counter)
    for removed, added in hunks:
        old, new = ([t for line in side for t in tokens_of(line)] for side in (removed, added))
        if old and new and len(old) + len(new) <= _MOST_TOKENS:
            for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                if tag == "replace" and b - a == d - c:
                    for name, other in zip(old[a:b], new[c:d], strict=True):
                        replaced[name][other] += 1
    text = "\n".join(line for removed, _ in hunks for line in removed)
    found = {}
    for name, others in replaced.items():
        other, times = others.most_common(1)[0]
        if times >= _TWICE and _is_name(name) and _is_name(other) and _is_declared(name, text):
            found[name] = other
    return found


def _is_name(token: str) -> bool:
    is_word = bool(names_among([token])) or token.isalpha()
    return is_word and token.isidentifier() and token.lower() not in _VALUES


def _is_declared(name: str, text: str) -> bool:
    """Return whether a line gives the name its meaning. Calling another function is no rename."""
    assigned = rf"\b{name}\b\s*(?:=(?!=)|:(?!:)|,[\w, ]*(?:=(?!=)|:=|\bin\b)|\bin\b|\|)"
    after_type = rf"\b(?!(?:return|not|if|await|new|and|or)\b)\w+[ \t*&]+{name}\b"
    parameter = rf"^\s*(?:def|func|fn|function|sub)\b.*\b{name}\b"
    return bool(re.search(f"{assigned}|{after_type}|{parameter}", text, re.M))
