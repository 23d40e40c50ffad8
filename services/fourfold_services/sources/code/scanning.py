"""Tells the comments and strings of a file from its code."""

import re
from dataclasses import dataclass

from fourfold_services.sources.code.languages import Syntax, scanner

_NOT_NEWLINE = re.compile(r"[^\n]")


@dataclass(frozen=True)
class RawComment:
    """A block comment, or a run of line comments, with its markers."""

    text: str
    first: int
    last: int
    column: int
    trailing: bool = False
    """It shares a line with code."""


@dataclass(frozen=True)
class Scan:
    comments: list[RawComment]
    code: list[str]
    """The file's lines, with spaces in place of comments."""
    bare: list[str]
    """The same with the strings emptied too, apart from those that are one name."""


def scan(text: str, syntax: Syntax) -> Scan:
    comments: list[RawComment] = []
    code: list[str] = []
    bare: list[str] = []
    end, line, line_start = 0, 1, 0
    for match in scanner(syntax).finditer(text):
        gap, found = text[end : match.start()], match[0]
        if breaks := gap.count("\n"):
            line, line_start = line + breaks, end + gap.rindex("\n") + 1
        if match["comment"] is None:
            code += [gap, found]
            # Terraform and its like declare things by a quoted name.
            is_name = found[1:-1].replace("-", "_").isidentifier()
            bare += [gap, found if is_name else '""' + "\n" * found.count("\n")]
        else:
            blank = _NOT_NEWLINE.sub(" ", found)
            code += [gap, blank]
            bare += [gap, blank]
            column = match.end() - len(found.lstrip(" \t")) - line_start
            comments.append(RawComment(found, line, line + found.count("\n"), column))
        if breaks := found.count("\n"):
            line, line_start = line + breaks, match.start() + found.rindex("\n") + 1
        end = match.end()
    lines = ("".join(code) + text[end:]).split("\n")
    return Scan(_join_runs(comments, lines), lines, ("".join(bare) + text[end:]).split("\n"))


def _join_runs(comments: list[RawComment], code: list[str]) -> list[RawComment]:
    """Join comments on successive lines. A trailing one goes on only in its own column."""
    runs: list[list[RawComment]] = []
    for comment in comments:
        trailing = bool(code[comment.first - 1].strip())
        run = runs[-1] if runs else None
        if (
            run
            and not trailing
            and comment.first == run[-1].last + 1
            and (comment.column == run[0].column or not run[0].trailing)
            and _is_docstring(comment) == _is_docstring(run[-1])
        ):
            run.append(comment)
        else:
            runs.append(
                [RawComment(comment.text, comment.first, comment.last, comment.column, trailing)]
            )
    return [
        RawComment(
            "\n".join(part.text for part in run),
            run[0].first,
            run[-1].last,
            run[0].column,
            run[0].trailing,
        )
        for run in runs
    ]


def _is_docstring(comment: RawComment) -> bool:
    return comment.text.endswith(('"""', "'''"))
