"""Lays out the content of a source or configuration file's note: one section for each comment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from textwrap import dedent

from fourfold.model import source_lines
from fourfold.model.drafts import MAX_CONTENT, Draft
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.code.outline import Comment, Outline
from fourfold_services.sources.code.symbols import Symbol

Line = tuple[int | None, str]
"""A line of a note's content, after its number in the file if it has one."""

#: The lines shown below a comment: a signature, or a setting and its first values.
FENCE_LINES = 4
_MAX_FENCE_LINE = 200
#: The most lines without a comment that are kept. A longer file is data, or a schema.
_MAX_PLAIN_LINES = 1_000
#: Lines in one section of plain settings: about a passage.
_SECTION_LINES = 16
#: Leaves room for the masks, which may be longer than what they hide.
_ROOM = MAX_CONTENT * 9 // 10


def comment_section(comment: Comment, outline: Outline, file_name: str) -> list[Line]:
    below = fence(outline, shown_below(comment))
    return [(None, f"## {comment.symbol or file_name}"), *comment.words, *below]


def setting_sections(
    outline: Outline, comments: Sequence[Comment], plain: Iterable[int], file_name: str
) -> list[list[Line]]:
    """Return the sections of these comments, and of the lines in `plain` that they omit."""
    found = [(c.lines[0], comment_section(c, outline, file_name)) for c in comments]
    shown = {number for comment in comments for number in shown_below(comment)}
    numbers = (n for n in plain if n not in shown and outline.bare[n - 1].strip())
    for heading, run in _runs(outline, list(islice(numbers, _MAX_PLAIN_LINES)), shown):
        if lines := fence(outline, run):
            found.append((run[0], [(None, f"## {heading or file_name}"), *lines]))
    return [section for _, section in sorted(found, key=lambda pair: pair[0])]


def _runs(outline: Outline, numbers: list[int], shown: set[int]) -> Iterator[tuple[str, list[int]]]:
    """Divide lines into runs that lie under one key, and yield each with that key's path."""
    parents: dict[int, Symbol] = {}
    for symbol in outline.symbols:
        parents |= dict.fromkeys(range(symbol.first + 1, symbol.last + 1), symbol)
    # A key with a long value opens a run of its own.
    parents |= {s.first: s for s in outline.symbols if s.last - s.first >= _SECTION_LINES}
    run: list[int] = []
    for number in numbers:
        parent = parents.get(run[0]) if run else None
        opens = number in parents and parents[number].first == number
        leaves = (parent and number > parent.last) or number - 1 in shown
        if run and (leaves or len(run) == _SECTION_LINES or (opens and len(run) > 1)):
            yield parent.name if parent else "", run
            run = []
        run.append(number)
    if run:
        yield parents[run[0]].name if run[0] in parents else "", run


def shown_below(comment: Comment) -> range:
    """Return the numbers of the lines in a comment's fence."""
    first, last = comment.stands_on or (1, 0)
    return range(first, min(last + 1, first + FENCE_LINES))


def fence(outline: Outline, numbers: Iterable[int]) -> list[Line]:
    shown = {n: line for n in numbers if any(map(str.isalnum, line := outline.shown(n)))}
    if not shown:
        return []
    lines = dedent("\n".join(shown.values()).replace("```", "'''")).split("\n")
    short = (
        line if len(line) <= _MAX_FENCE_LINE else clip(line, _MAX_FENCE_LINE) for line in lines
    )
    return [(None, "```"), *zip(shown, short, strict=True), (None, "```")]


def with_sections(draft: Draft, sections: Iterable[Sequence[Line]]) -> Draft:
    """Return the draft with these sections as its content, and with their lines."""
    lines = list(_joined(sections))
    if not lines:
        return draft
    numbers = {source_lines.ATTRIBUTE: source_lines.encode([number for number, _ in lines])}
    content = "\n".join(text for _, text in lines)
    return draft.model_copy(update={"content": content, "attributes": draft.attributes | numbers})


def _joined(sections: Iterable[Sequence[Line]]) -> Iterator[Line]:
    size = 0
    for section in filter(None, sections):
        if size:
            yield None, ""
        size += sum(len(text) + 1 for _, text in section) + 1
        if size > _ROOM:
            yield None, "…"
            return
        yield from section
