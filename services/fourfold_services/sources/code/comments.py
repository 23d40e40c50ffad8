"""Extracts the comments of a source file, without licences and directives for tools."""

import re

from fourfold_services.sources.code.languages import Syntax, scanner

_DELIMITERS = re.compile(
    r"""\A\s*(?:[rRuU]?(?:\"\"\"|''')|/\*+!?|<!--|<\#|\(\*+|\{-|--\[\[|=begin|")"""
    r"""|(?:\"\"\"|'''|(?<!\*)\*+[/)]|-->|\#>|-\}|^=end|^=cut)\Z""",
    re.M,
)
_MARGIN = re.compile(r"^[ \t]*(?://+!?|#+:?|\*+|--+|;+|%+)?[ \t]?", re.M)
_DIVIDER = re.compile(r"(?<![-=*#/~_+])[-=*#/~_+]{4,}")
_LEGAL = re.compile(
    r"copyright\s+(?:\(c\)|©|\d{4})|^\W*copyright\b|©|spdx-|all rights reserved"
    r"|licen[cs]ed (?:under|to)\b"
    r"|(?:under|of|see|with|by) (?:the|this|an?) (?:[\w.\"-]+ ){0,5}licen[cs]e\b|/licen[cs]es?\b"
    r"|public licen[cs]e|free software|permission (?:is hereby|notice)"
    r"|redistributions? (?:and use|of source"
    r"|in binary)"
    r"|\bwarrant(?:y|ies)\b|endorse or promote|@licen[cs]e",
    re.I,
)
_TOOL_DIRECTIVE = re.compile(
    r"^(?:!/|! /|-\*-|vim?:|(?:type|pyright|mypy|pylint|ruff|fmt|isort|pragma|rubocop|go|lint"
    r"|nolint"
    r"|coding|frozen_string_literal):|noqa\b|nolint\b|nosec\b|eslint-|prettier-|@ts-|shellcheck\b"
    r"|# ?sourceMappingURL|istanbul |clang-format |\+build |(?:end)?region\b|@(?:author|since"
    r"|version)\b).*$",
    re.M,
)
#: A directive may be followed by its reason, which is written for people and so is kept.
_REASON = re.compile(r"\s(?:--|-|#|//)\s(.+)")
_WORD = re.compile(r"[^\W\d_]{2}|#\d")
#: Only this many comments at the top are checked for a licence. Further down, legal words are the
#: subject of the code.
_HEADER_COMMENTS = 6


def split_comments(text: str, syntax: Syntax) -> tuple[list[str], str]:
    """Return the paragraphs of the comments, and the code without its comments and strings."""
    comments: list[list[str]] = []
    code: list[str] = []
    end, follows_comment = 0, False
    for match in scanner(syntax).finditer(text):
        gap, end = text[end : match.start()], match.end()
        code.append(gap)
        if match["comment"] is None:
            # Terraform and its like declare things by a quoted name.
            code.append(match[0] if match[0][1:-1].isidentifier() else '""')
        elif follows_comment and gap.count("\n") == 1 and gap.isspace():
            comments[-1].append(match[0])
        else:
            comments.append([match[0]])
        follows_comment = match["comment"] is not None
    code.append(text[end:])
    paragraphs = [
        paragraph
        for index, comment in enumerate(comments)
        for paragraph in _paragraphs(comment)
        if not (index < _HEADER_COMMENTS and _LEGAL.search(paragraph))
    ]
    return list(dict.fromkeys(paragraphs)), "".join(code)


def _paragraphs(comment: list[str]) -> list[str]:
    text = _MARGIN.sub("", "\n".join(_DELIMITERS.sub("", piece) for piece in comment))
    text = _TOOL_DIRECTIVE.sub(
        lambda line: "".join(_REASON.findall(line[0])), _DIVIDER.sub("", text)
    )
    # Boxed comments close each line with a star.
    lines = "\n".join(line.rstrip(" \t*").strip() for line in text.split("\n"))
    return [" ".join(part.split()) for part in lines.split("\n\n") if _WORD.search(part)]
