"""Extracts statements from a message: those with a marker, and those that sound worth keeping."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.text.words import replace_surrogates
from fourfold_services.hooks.cues import Occasion, contradicts, kind_of, sets_task
from fourfold_services.hooks.prose import MAX_LINE_CHARACTERS, own_lines
from fourfold_services.hooks.transcripts import Speaker

MARKERS = ("decision", *GENERAL_KINDS, "hold")

#: The first words of all that a hook says to the agent.
OWN_OPENING = ("Fourfold, this project's memory", "Stop hook feedback")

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
_SENTENCE = re.compile(r"\S.*?(?:(?<!e\.g)(?<!i\.e)(?<! vs)[.!?](?=\s)|$)")
_PATH = re.compile(r"(?<![\w./-])[\w.-]+(?:/[\w.-]+)*/?")
_MAX_PATHS = 10

#: An agent's unmarked sentence may repeat a page or a tool's output, so it is never a rule. These
#: phrases make one a suggestion.
_AGENT_CUES = {
    "decision": re.compile(r"\bwe(?:'ve| have)? (?:decided|agreed|settled on)\b", re.I),
    "fact": re.compile(r"\broot cause (?:is|was)\b|\bit turn(?:s|ed) out\b", re.I),
}
_UNFINISHED = re.compile(
    r"\b(?:(?:still|left|remains?) to (?:do|be done)|not (?:yet )?(?:done|finished|implemented)"
    r"|the remaining work|I (?:stopped|left off) at|ran out of time)\b",
    re.I,
)
_NOTHING = re.compile(r"\bno(?:thing)?\b", re.I)
_AGENT_WORDS = range(5, 61)
#: A sentence that opens so cannot be understood without what it answers.
_REFERS_BACK = re.compile(
    r"(?:\w+[,:] )?(?:(?:that|it|they|those)\b"
    r"|(?:I|we)(?:'ve)?(?: already)? \w+ (?:that|it|this)\b)",
    re.I,
)
_PROPOSAL = re.compile(r"(?:\w+,? )?(?:I|I'll|I'd|[Ss]hould I|[Ss]hall I|[Ww]e could)\b.{1,160}")
#: Few people type more than this, or with bold labels and headings. Such a prompt was pasted, so
#: its unmarked sentences are probably somebody else's words.
_MAX_TYPED_CHARACTERS, _MAX_TYPED_LINES = 1_500, 14
_GENERATED_MARKUP = re.compile(r"\W*\*\*[^*]+(?::\*\*|\*\*:)|#{2,} ")


@dataclass(frozen=True, slots=True)
class ExtractedStatement:
    kind: str
    text: str
    raw_text: str
    """The text with its marker."""
    by: Speaker
    marked: bool

    @property
    def is_plain(self) -> bool:
        """Whether it is a user's own sentence, with no marker."""
        return self.by == "person" and not self.marked

    @property
    def is_guess(self) -> bool:
        """Whether it should be only a suggestion."""
        return self.by == "agent" and not self.marked


def extract_statements(
    text: str, by: Speaker, occasion: Occasion | None = None
) -> Iterator[ExtractedStatement]:
    """Yield what a message says that is worth keeping. `occasion` matters only for a person's."""
    if text.lstrip().startswith(OWN_OPENING):  # Some clients send it as a prompt.
        return
    own = by == "agent" or _is_typed(text)
    occasion = occasion or Occasion()
    occasion = replace(occasion, answers=occasion.answers or contradicts(text))
    reader = _SentenceReader(by, occasion) if own else None
    for statement in _scan_lines(text, by, reader):
        if not _PLACEHOLDER.fullmatch(statement.text):
            clean = (
                replace_surrogates(t.replace("\0", "").strip())
                for t in (statement.text, statement.raw_text)
            )
            yield replace(statement, text=next(clean), raw_text=next(clean))


def unfinished_work(reply: str) -> str:
    """Return the sentences in which an agent's reply says what is left to do."""
    said = (s for s in _own_sentences(reply) if not s.endswith(("?", ":")))
    return " ".join(s for s in said if _UNFINISHED.search(s) and not _NOTHING.search(s))


def named_paths(text: str, root: Path) -> list[str]:
    """Return the files and folders of the repository that a statement names."""
    words = dict.fromkeys(word.removeprefix("./").rstrip(".") for word in _PATH.findall(text))
    likely = (w for w in words if ("/" in w or "." in w) and ".." not in w and len(w) < 200)
    found = (word.rstrip("/") for word in likely if os.path.exists(root / word))  # noqa: PTH110
    return list(islice(found, _MAX_PATHS))


def _is_typed(prompt: str) -> bool:
    lines = list(islice(filter(None, own_lines(prompt)), _MAX_TYPED_LINES + 1))
    short = len(lines) <= _MAX_TYPED_LINES and sum(map(len, lines)) <= _MAX_TYPED_CHARACTERS
    return short and not any(map(_GENERATED_MARKUP.match, lines))


def _scan_lines(
    text: str, by: Speaker, reader: "_SentenceReader | None"
) -> Iterator[ExtractedStatement]:
    last: ExtractedStatement | None = None
    for line in own_lines(text):
        marked = _marked_statements(line, by) if "[" in line else []
        if last and not marked and _continues(last, line):
            last = replace(last, text=f"{last.text}\n{line}", raw_text=f"{last.raw_text}\n{line}")
            continue
        *whole, last = [last, *marked] if marked else [last, None]
        yield from filter(None, whole)
        if (
            reader
            and line
            and not marked
            and not (line.startswith(("    ", "#", "//")) or "\t" in line)
        ):
            yield from reader.statements(line)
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


class _SentenceReader:
    """Reads the unmarked lines of one message, in order."""

    def __init__(self, by: Speaker, occasion: Occasion) -> None:
        self._by: Speaker = by
        self._occasion, self._first = occasion, True

    def statements(self, line: str) -> Iterator[ExtractedStatement]:
        start = item.end() if (item := _ITEM.match(line)) else 0
        bare = _blank_quotations(line).replace("\u2019", "'")
        for found in _SENTENCE.finditer(bare, start):
            sentence = line[found.start() : found.end()]
            if kind := self._kind(found[0]):
                text = sentence + self._antecedent(found[0])
                yield ExtractedStatement(kind, text, sentence, self._by, False)
            elif self._first and sets_task(found[0]):
                self._occasion = replace(self._occasion, in_request=True)
            self._first = self._first and len(sentence.split()) < 3  # As after "Thanks."

    def _kind(self, sentence: str) -> str | None:
        if self._by == "person":
            return kind_of(sentence, self._occasion)
        if sentence.endswith(("?", ":")) or len(sentence.split()) not in _AGENT_WORDS:
            return None
        return next((kind for kind, cue in _AGENT_CUES.items() if cue.search(sentence)), None)

    def _antecedent(self, sentence: str) -> str:
        """Return what the agent had proposed, if the sentence refers to that."""
        if self._by == "agent" or not _REFERS_BACK.match(sentence):
            return ""
        proposals = list(filter(_PROPOSAL.fullmatch, _own_sentences(self._occasion.reply)))
        return f" (In answer to “{proposals[-1]}”)" if proposals else ""


def _own_sentences(text: str) -> list[str]:
    return [sentence for line in own_lines(text) for sentence in _SENTENCE.findall(line)]


def _blank_quotations(line: str) -> str:
    """Blank out quotations, leaving every other character in its position."""
    return _QUOTATION.sub(lambda quoted: "x" * len(quoted[0]), line)
