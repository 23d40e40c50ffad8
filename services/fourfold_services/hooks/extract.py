"""Extracts statements from a message: those with a marker, and those that sound worth keeping."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.text.words import replace_surrogates
from fourfold_services.hooks.prose import MAX_LINE_CHARACTERS, own_lines
from fourfold_services.hooks.transcripts import Speaker

MARKERS = ("decision", *GENERAL_KINDS, "hold")

_BULLET = r"(?:[-*+•]|\d{1,3}[.)])\s+"
#: A marker counts only at the start of a line, a list item or a sentence. Anywhere else it is being
#: talked about.
_MARKER = re.compile(
    rf"(?:^(?: {{0,3}}(?:#{{1,6}} )?|\s*{_BULLET})|(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+)"
    rf"[*_]{{0,2}}\[(?P<kind>{'|'.join(MARKERS)})\](?![(\[,/.]|:\s*<?(?:https?:|\.{{0,2}}/))"
    r"(?:[*_]{0,2}:[*_]{0,2}|[*_]{1,2})?\s*(?:[-\u2013\u2014]\s+)?",
    re.I,
)
_QUOTATION = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]{0,500}”")
#: The text after a marker that is only an example, as in instructions on how to use markers.
_PLACEHOLDER = re.compile(r"\W*|<[^>]*>\W*|(?:and|or)\W*")
_ITEM = re.compile(rf"\s*{_BULLET}")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)")
_PATH = re.compile(r"(?<![\w./-])[\w.-]+(?:/[\w.-]+)*/?")
_MAX_PATHS = 10

_DECISION_CUE = r"\bwe(?:'ve| have)? (?:decided|agreed|settled on)\b"
_FACT_CUE = r"\broot cause (?:is|was)\b|\bit turn(?:s|ed) out\b"
#: Phrases that suggest each kind. The first match gives the kind. An agent has fewer, because its
#: "never" and "prefer" are seldom a project's rule.
_CUES: dict[Speaker, dict[str, str]] = {
    "person": {
        "correction": r"^(?:no|nope|wrong)[,:] (?!thank|that's (?:fine|ok|all))"
        r"|^actually, (?:we|it|the)\b"
        r"|\bthat(?:'s| is) (?:wrong|incorrect|not (?:right|correct|true|how))\b",
        "convention": r"\b(?:from now on|going forward)\b|^(?:please )?(?:always|never(?! mind))\b"
        r"|\b(?:we|you)(?: should| must)? (?:always|never)\b|\bour convention\b",
        "decision": rf"{_DECISION_CUE}|\b(?:let's go|we're going|we'll go) with\b",
        "preference": r"\bI(?: prefer|(?:'d| would) (?:rather|prefer))\b",
        "blocker": r"\b(?:blocked (?:by|on|until)|can(?:not|'t) (?:proceed|continue) until)\b",
        "fact": rf"\b(?:remember|keep in mind|bear in mind) that\b|{_FACT_CUE}",
    },
    "agent": {"decision": _DECISION_CUE, "fact": _FACT_CUE},
}
#: A shorter sentence depends on its neighbours, and a longer one is not a single statement.
_LIKELY_WORDS = range(5, 61)
#: A longer prompt was pasted, so its cues are probably somebody else's words.
_MAX_TYPED_CHARACTERS = 4_000


@dataclass(frozen=True, slots=True)
class ExtractedStatement:
    kind: str
    text: str
    raw_text: str
    """The text with its marker."""
    by: Speaker
    marked: bool


def extract_statements(text: str, by: Speaker) -> Iterator[ExtractedStatement]:
    guessing = by == "agent" or len(text) <= _MAX_TYPED_CHARACTERS
    for statement in _scan_lines(text, by, guessing):
        if not _PLACEHOLDER.fullmatch(statement.text):
            clean = (
                replace_surrogates(t.replace("\0", "").strip())
                for t in (statement.text, statement.raw_text)
            )
            yield replace(statement, text=next(clean), raw_text=next(clean))


def named_paths(text: str, root: Path) -> list[str]:
    """Return the files and folders of the repository that a statement names."""
    words = dict.fromkeys(word.removeprefix("./").rstrip(".") for word in _PATH.findall(text))
    likely = (w for w in words if ("/" in w or "." in w) and ".." not in w and len(w) < 200)
    found = (word.rstrip("/") for word in likely if os.path.exists(root / word))  # noqa: PTH110
    return list(islice(found, _MAX_PATHS))


def _scan_lines(text: str, by: Speaker, guessing: bool) -> Iterator[ExtractedStatement]:
    last: ExtractedStatement | None = None
    for line in own_lines(text):
        marked = _marked_statements(line, by) if "[" in line else []
        if last and not marked and _continues(last, line):
            last = replace(last, text=f"{last.text}\n{line}", raw_text=f"{last.raw_text}\n{line}")
            continue
        *whole, last = [last, *marked] if marked else [last, None]
        yield from filter(None, whole)
        if guessing and line and not marked and not line.startswith(("    ", "\t")):
            yield from _likely_statements(line, by)
    if last:
        yield last


def _marked_statements(line: str, by: Speaker) -> list[ExtractedStatement]:
    found = list(_MARKER.finditer(_blank_quotations(line)))
    ends = [*(marker.start() for marker in found[1:]), len(line)]
    return [
        ExtractedStatement(
            m["kind"].casefold(), line[m.end() : end], line[m.start() : end], by, True
        )
        for m, end in zip(found, ends, strict=False)
    ]


def _continues(statement: ExtractedStatement, line: str) -> bool:
    """Whether a line continues a marked statement.

    Usually it does not: a new line is a new thought, such as the request that follows a marker.
    """
    if not line or len(statement.text) > MAX_LINE_CHARACTERS:
        return False
    listing = statement.text.partition("\n")[0].endswith(":")
    return not statement.text or bool(listing if _ITEM.match(line) else line[0].isspace())


def _likely_statements(line: str, by: Speaker) -> Iterator[ExtractedStatement]:
    start = item.end() if (item := _ITEM.match(line)) else 0
    bare = _blank_quotations(line).replace("\u2019", "'")
    for found in _SENTENCE.finditer(bare, start):
        sentence = line[found.start() : found.end()]
        if sentence.endswith(("?", ":")) or len(sentence.split()) not in _LIKELY_WORDS:
            continue
        kinds = (kind for kind, cue in _CUES[by].items() if re.search(cue, found[0], re.I))
        if kind := next(kinds, None):
            yield ExtractedStatement(kind, sentence, sentence, by, False)


def _blank_quotations(line: str) -> str:
    """Blank out quotations, leaving every other character in its position."""
    return _QUOTATION.sub(lambda quoted: "x" * len(quoted[0]), line)
