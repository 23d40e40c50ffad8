"""Chooses the comments that speak of some lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from fourfold.model import times
from fourfold.model.backgrounds import Background
from fourfold.model.forges import file_url
from fourfold.model.replies import Brief
from fourfold.text.quoting import quote
from fourfold.text.secrets import mask
from fourfold_services.lines.tokens import looks_like_comment
from fourfold_services.sources.code.languages import Syntax, language_of
from fourfold_services.sources.code.outline import Comment, Lines, Outline
from fourfold_services.sources.code.scanning import scan
from fourfold_services.sources.code.symbols import indent_of
from fourfold_services.sources.config.formats import format_of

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


def syntax_of(path: str, text: str = "") -> Syntax | None:
    kind = format_of(PurePosixPath(path)) or language_of(PurePosixPath(path), text)
    return kind.syntax if kind else None


def without_comments(path: str, lines: Sequence[str]) -> Sequence[str]:
    """Return a file's lines with their comments blanked. This is far quicker than its outline."""
    text = "\n".join(lines)
    if syntax := syntax_of(path, text):
        return scan(text, syntax).code
    return ["" if looks_like_comment(line) else line for line in lines]


def _is_inside(outline: Outline, opening: int, line: int) -> bool:
    """Return whether a line lies in the block that another line opens."""
    indent = indent_of(outline.bare[opening - 1])
    inner = [text for text in outline.bare[opening:line] if text.strip()]
    return bool(inner) and all(indent_of(text) > indent for text in inner)
