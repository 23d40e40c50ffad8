"""Lays out the content of a source or configuration file's note: one section for each comment."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import dedent

from fourfold.model import source_lines
from fourfold.model.drafts import MAX_CONTENT, Draft
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.code.outline import Comment, Outline

Line = tuple[int | None, str]
"""A line of a note's content, after its number in the file if it has one."""

#: The lines shown below a comment: a signature, or a setting and its first values.
FENCE_LINES = 4
_MAX_FENCE_LINE = 200
#: Leaves room for the masks, which may be longer than what they hide.
_ROOM = MAX_CONTENT * 9 // 10


def comment_section(comment: Comment, outline: Outline, file_name: str) -> list[Line]:
    below = fence(outline, shown_below(comment))
    return [(None, f"## {comment.symbol or file_name}"), *comment.words, *below]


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
