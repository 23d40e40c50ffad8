"""Chooses the sentences of a text that answer a question, and says where in the text they lie."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from fourfold.text.pieces import clip, sentence_spans, strip_markdown_links
from fourfold.text.reasons import reason_strength
from fourfold.text.words import terms

#: The Contract's limit for a passage.
QUOTE_CHARACTERS = 600
#: What a sentence that clearly gives a reason is worth, where all the question's words are worth 1.
_REASON = 0.5
#: The share of a sentence's match that goes to the next one, which often gives its reason.
_CARRIED = 0.5

_FENCED = re.compile(r"^[ \t]*(```|~~~).*\n(?s:(.*?))(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE)
#: Headings, link definitions, the empty boxes of a template, and a record's short labelled fields.
_NOT_PROSE = re.compile(
    r"^[ \t]*+(?:[#=]{1,6} .*|\[[^\]\n]+\]: \S+|[-*] \[ \] .*|Merged from \S+"
    r"|(?:Accepted|Proposed|Rejected|Deprecated)\.?|\*\*[^*\n.!?]{1,40}\*\*:?[ \t]*"
    r"|[-*+ ]*+(?i:date|status|severity|priority|authors?|deciders|owners?|tags)[*]*:.{0,60})$",
    re.MULTILINE,
)
_BULLET = re.compile(r"^(?:[-*+>]\s+|\d+[.)]\s+)+")
_ADDRESS = re.compile(r"\[[^\[\]]{1,300}\]\([^()\s]{1,500}\)|https?://\S+")
_NEW_SENTENCE = re.compile(r"[ \t\r]*\n|[.!?]+\s")


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    """The words on one line, without bullets or the targets of links."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class _Sentence:
    text: str
    start: int
    end: int
    opens_paragraph: bool


def quote(text: str, weights: Mapping[str, float], length: int = QUOTE_CHARACTERS) -> Quote:
    """Return the run of sentences that best matches a question and gives a reason.

    Args:
        text: Markdown or plain text. Its code is quoted only if it has no prose.
        weights: The weight of each of the question's stems, which sum to about 1. With none, the
            sentences that explain most are chosen.
        length: The most characters.
    """
    sentences = list(_sentences(text))
    if not sentences:
        return _quote_code(text, weights, length)
    first, last = 0, len(sentences) - 1
    if len(_joined(sentences)) > length:
        first, last = _best_run(sentences, weights, length)
    chosen = sentences[first : last + 1]
    said = _joined(chosen)
    if len(said) > length:
        words = re.finditer(r"\S+", said)
        best = max(words, key=lambda word: _match(word[0], weights))
        said = clip(said, length, best.start())
    return Quote(said, chosen[0].start, chosen[-1].end)


def after_title(text: str, title: str) -> str:
    """Return what a text says beyond the title that opens it. A sentence is never cut in two."""
    if not text.startswith(title):
        return text
    rest = text.removeprefix(title)
    # A title that only a link follows, such as an action item's, has said it all.
    if "\n\n" not in rest.rstrip() and not any(map(str.isalnum, _ADDRESS.sub("", rest))):
        return ""
    is_whole = title.endswith((".", "!", "?")) or _NEW_SENTENCE.match(rest)
    return rest.lstrip(" .!?\r\n") if is_whole else text


@lru_cache(maxsize=128)  # A passage is read once to be ranked, and again to be quoted.
def prose_of(text: str) -> str:
    """Return a text with spaces in place of its code and headings, so that positions stay."""

    def blank(match: re.Match[str]) -> str:
        return "\n".join(" " * len(line) for line in match[0].split("\n"))

    return _NOT_PROSE.sub(blank, _FENCED.sub(blank, text))


def _sentences(text: str) -> Iterator[_Sentence]:
    prose, before = prose_of(text), 0
    for start, end in sentence_spans(prose):
        words = _BULLET.sub("", " ".join(strip_markdown_links(prose[start:end]).split()))
        yield _Sentence(words, start, end, prose.count("\n", before, start) > 1)
        before = end


def _joined(sentences: list[_Sentence]) -> str:
    # List items have no full stops, so they would run together without a separator.
    ended = [s.text if s.text[-1] in ".!?:;," else f"{s.text};" for s in sentences[:-1]]
    return " ".join([*ended, sentences[-1].text])


def _match(text: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(term, 0) for term in set(terms(text))) if weights else 0


def _best_run(
    sentences: list[_Sentence], weights: Mapping[str, float], length: int
) -> tuple[int, int]:
    """Return the first and last sentence of the run that is worth most and fits."""
    matches = [_match(s.text, weights) for s in sentences]
    worth = []
    for n, sentence in enumerate(sentences):
        near = max(
            matches[n], _CARRIED * matches[n - 1] if n and not sentence.opens_paragraph else 0
        )
        # A reason counts for more when it is a reason for what was asked.
        relevance = 0.5 + 0.5 * near / max(matches) if any(matches) else 1
        worth.append(near + _REASON * relevance * reason_strength(sentence.text))
    best, best_worth = (0, 0), -1.0
    for first in range(len(sentences)):
        last, size = first, len(sentences[first].text)
        while last + 1 < len(sentences) and (size := size + 2 + len(sentences[last + 1].text)) <= (
            length
        ):
            last += 1
        run = worth[first : last + 1]
        # Of equal runs, the one that opens with its point is chosen.
        total = sum(run) + max(run) + 0.1 * run[0]
        if total > best_worth:
            best, best_worth = (first, last), total
    first, last = best
    peak = max(range(first, last + 1), key=worth.__getitem__)
    # A further paragraph that neither matches nor explains is padding.
    for n in range(last, peak, -1):
        if sentences[n].opens_paragraph and any(worth) and not any(worth[n : last + 1]):
            last = n - 1
    return first, last


def _quote_code(text: str, weights: Mapping[str, float], length: int) -> Quote:
    """Quote a text without prose from its best line on."""
    lines = [
        line
        for line in re.finditer(r"\S.*", text)
        if not (line[0].startswith(("```", "~~~")) or _NOT_PROSE.match(line[0]))
    ]
    if not lines:
        return Quote(clip(text.strip(), length), 0, len(text))
    best = max(lines, key=lambda line: _match(line[0], weights))
    return Quote(clip(best[0], length), best.start(), best.end())
