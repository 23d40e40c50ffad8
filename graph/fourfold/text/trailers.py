"""Reads the trailer by which a commit says that it means to undo a reason."""

import re

UNDOES = "Undoes"
#: A squash indents the messages that it joins, or puts them in a list.
_TRAILER = re.compile(rf"^[ \t*-]*{UNDOES}:[ \t]*(\S.*)$", re.I | re.M)
_NAME = re.compile(r"[0-9a-f]{7,64}|[a-z][a-z0-9]*-\d+|#\d+", re.I)


def undone_names(message: str) -> list[str]:
    """Return the shas, note ids and refs that follow `Undoes:`, up to any words of explanation."""
    names = []
    for trailer in _TRAILER.finditer(message):
        for word in trailer[1].replace(",", " ").split():
            if not _NAME.fullmatch(word := word.rstrip(".:;")):
                break
            names.append(word)
    return list(dict.fromkeys(names))
