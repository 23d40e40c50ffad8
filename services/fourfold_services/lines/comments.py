"""Chooses the comments that speak of some lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fourfold.model import times
from fourfold.model.backgrounds import Background
from fourfold.model.forges import file_url
from fourfold.model.replies import Brief
from fourfold.text.quoting import quote
from fourfold.text.secrets import mask
from fourfold_services.lines.tokens import looks_like_comment
from fourfold_services.sources.code.outline import Comment, Lines, Outline
from fourfold_services.sources.code.symbols import indent_of

#: A comment above a longer run of lines than this is taken to be about the start of the run only.
_REACH = 12


@dataclass(frozen=True, slots=True)
class NearComment:
    comment: Comment
    distance: int
    """How many lines of code lie between it and the first of the lines."""

    @property
    def text(self) -> str:
        return mask(self.comment.text)


def comments_on(outline: Outline, lines: Lines) -> list[NearComment]:
    """Return the comments that stand on or among these lines, the nearest first.

    A comment above a function or a block speaks of the whole, and not of each line in it.
    """
    first, last = lines
    found = []
    for comment in outline.comments:
        start, end = comment.stands_on or comment.lines
        if comment.lines[0] <= last and first <= comment.lines[1]:
            found.append(NearComment(comment, 0))
        elif start <= last and first <= end and first - start <= _REACH:
            found.append(NearComment(comment, max(0, first - start)))
        elif end < first <= start + _REACH and _is_inside(outline, start, first):
            found.append(NearComment(comment, first - start))
    return sorted(found, key=lambda near: (near.distance, near.comment.lines))


def comment_brief(
    file: Background,
    repo: str | None,
    path: str,
    comments: Sequence[NearComment],
    weights: Mapping[str, float],
    title: str,
) -> Brief:
    """Return a file's note with the best of these comments as its passage."""
    ordered = sorted(comments, key=lambda near: near.comment.lines)
    text = "\n\n".join(near.text for near in ordered)
    quoted, start, spans = quote(text, weights), 0, list[int]()
    for near in ordered:
        if start < quoted.end and quoted.start < start + len(near.text):
            spans += near.comment.lines
        start += len(near.text) + 2
    lines = (min(spans), max(spans)) if spans else ordered[0].comment.lines
    shown = {"title": title, "passage": quoted.text, "lines": lines}
    note = file.note or Brief(
        id=file.id,
        domain="code",
        kind="module",
        ref=None,
        title=path,
        status="active",
        at=times.now(),
        path=path,
        passage="",
    )
    return note.but(**shown, url=file.note and file_url(repo, path, lines))


def is_comment(outline: Outline, number: int, text: str) -> bool:
    """Return whether a line holds nothing but a comment, or a part of one."""
    if "".join(outline.bare[number - 1 : number]).strip():
        return False
    # The outline leaves out licences and directives, and blanks the lines of a long string too.
    spans = (comment.lines for comment in outline.comments)
    return looks_like_comment(text) or any(first <= number <= last for first, last in spans)


def _is_inside(outline: Outline, opening: int, line: int) -> bool:
    """Return whether a line lies in the block that another line opens."""
    indent = indent_of(outline.bare[opening - 1])
    inner = [text for text in outline.bare[opening:line] if text.strip()]
    return bool(inner) and all(indent_of(text) > indent for text in inner)
