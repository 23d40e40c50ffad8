"""Tells the comments and strings of a file from its code."""

import re
from dataclasses import dataclass, replace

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
    follows: bool = False
    """It is a docstring that stands below what it describes."""


@dataclass(frozen=True)
class Scan:
    comments: list[RawComment]
    code: list[str]
    """The file's lines, with spaces in place of comments."""
    bare: list[str]
    """The same with the strings emptied too, apart from those that are one name."""
    in_string: set[int]
    """The numbers of the lines that begin inside a string."""


def scan(text: str, syntax: Syntax) -> Scan:
    comments: list[RawComment] = []
    code: list[str] = []
    bare: list[str] = []
    in_string: set[int] = set()
    end, line, line_start = 0, 1, 0
    for match in scanner(syntax).finditer(text):
        gap, found = text[end : match.start()], match[0]
        if breaks := gap.count("\n"):
            line, line_start = line + breaks, end + gap.rindex("\n") + 1
        if match["comment"] is None:
            code += [gap, found]
            in_string.update(range(line + 1, line + found.count("\n") + 1))
            # Terraform and its like declare things by a quoted name.
            is_name = found[1:-1].replace("-", "_").isidentifier()
            bare += [gap, found if is_name else '""' + "\n" * found.count("\n")]
        else:
            blank = _NOT_NEWLINE.sub(" ", found)
            code += [gap, blank]
            bare += [gap, blank]
            column = match.end() - len(found.lstrip(" \t")) - line_start
            follows = syntax.docstrings_follow and not found.startswith("#")
            last = line + found.count("\n")
            comments.append(RawComment(found, line, last, column, follows=follows))
        if breaks := found.count("\n"):
            line, line_start = line + breaks, match.start() + found.rindex("\n") + 1
        end = match.end()
    lines = ("".join(code) + text[end:]).split("\n")
    emptied = ("".join(bare) + text[end:]).split("\n")
    return Scan(_join_runs(comments, lines), lines, emptied, in_string)


def _join_runs(comments: list[RawComment], code: list[str]) -> list[RawComment]:
    """Join comments on successive lines. A trailing one goes on only in its own column."""
    runs: list[list[RawComment]] = []
    for comment in comments:
        trailing = code[comment.first - 1].strip() not in ("", "\\", "@doc", "@moduledoc")
        run = runs[-1] if runs else None
        if (
            run
            and not trailing
            and comment.first == run[-1].last + 1
            and (comment.column == run[0].column or not run[0].trailing)
            and comment.follows == run[-1].follows
        ):
            run.append(comment)
        else:
            runs.append([replace(comment, trailing=trailing)])
    return [
        replace(run[0], text="\n".join(part.text for part in run), last=run[-1].last)
        for run in runs
    ]
