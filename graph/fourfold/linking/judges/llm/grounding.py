"""Checks a model's quotes and figures against the notes that they are said to come from."""

import re
from collections import Counter

from fourfold.model.records import Note
from fourfold.text.pieces import clip, strip_markdown_links
from fourfold.text.secrets import mask

#: What was left out of a reply, counted by cause.
DroppedCounts = Counter[str]

_WORD = re.compile(r"[^\W_]+")
_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
#: A line of context is served with its note, to a reader who pays for every token.
LINE_CHARACTERS = 300
#: The start of a longer quote is evidence enough, and bounds the search for it.
_QUOTED_WORDS = 60
#: Where one quote is all the evidence, it must be about three words long.
SHORTEST_LONE_QUOTE = 12


def find_quote(words: str, note: Note) -> str | None:
    """Return the note's own spelling of these words, ignoring case, spacing and punctuation."""
    return find_words(words, strip_markdown_links(f"{note.title}\n{note.content}"))


def find_words(words: str, text: str) -> str | None:
    """Do as `find_quote` does, in any text."""
    sought = _WORD.findall(words)[:_QUOTED_WORDS]
    if not sought:
        return None
    pattern = r"(?<![a-z0-9])" + r"[\W_]+".join(map(re.escape, sought)) + r"(?![a-z0-9])"
    found = re.search(pattern, text, re.IGNORECASE)
    return " ".join(found[0].split()) if found else None


def clean_line(text: str, length: int = LINE_CHARACTERS) -> str:
    """Reduce a model's text to one printable line, with secrets masked as in all that is stored."""
    printable = "".join(c if c.isprintable() else " " for c in text[: 10 * length])
    return clip(mask(" ".join(printable.split())), length)


def check_sentence(text: str, sources: list[Note], dropped: DroppedCounts) -> str:
    """Clean a model's sentence, or return "" if it has a figure that the notes do not.

    Free text cannot be checked, but an invented figure would be taken for a known limit.
    """
    line = clean_line(text)
    known = " ".join(f"{n.ref} {n.at:%Y %m %d} {n.at.day} {n.title} {n.content}" for n in sources)
    if line and not _figures(line) <= _figures(known):
        dropped["figure not in the note"] += 1
        return ""
    return line


def _figures(text: str) -> set[str]:
    return set(_FIGURE.findall(_THOUSANDS.sub("", text)))
