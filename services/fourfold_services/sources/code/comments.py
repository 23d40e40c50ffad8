"""Takes the words out of a comment: no markers, licences, directives or commented-out code."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from fourfold_services.sources.code.scanning import RawComment

Numbered = tuple[int, str]
"""A line's number in the file, and its text."""

_OPENER = re.compile(
    r"""\s*(?:[rRuU]?(?:\"\"\"|''')|\{\{-? ?/\*+"""
    r"""|/\*+[!<]?|<!--|<\#|\(\*+|\{-|\{\#-?|--\[\[|=begin)"""
)
_CLOSER = re.compile(
    r"""(?:\"\"\"|'''|(?<!\*)\*++[/)](?: ?-?\}\})?|-->|\#>|-?\#\}|-\}|^=end|^=cut)\s*$"""
)
_MARGIN = re.compile(r"[ \t]*(?://+[!<]?|#+[:']?|\*+(?!\S)|--+|;+|%+|dnl\b)?")
_DIVIDER = re.compile(r"(?<![-=*#/~_+])[-=*#/~_+]{4,}")
_EXAMPLE_COMMENT = re.compile(r"(?://|#(?= [A-Z])) (.+)")
_ARMOUR = re.compile(r"-----(?:BEGIN|END) [A-Z\d ]+-----")
#: What Markdown would take for a heading, and so for the start of another section.
_HEADING = re.compile(r"^(?:[#=]+\s+)+")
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
    r"|version)\b|NOLINT|swiftlint:|biome-ignore|deno-lint|hadolint "
    r"|yamllint (?:dis|en)able|checkov:|tfsec:"
    r"|yaml-language-server:|syntax=|\+(?:kubebuilder|k8s|genclient|optional)\b|typed: \w+$"
    r"|:(?:nodoc|nocov|stopdoc|startdoc):|phpcs:|@formatter:|noinspection |indirect$).*$",
)
#: A directive may be followed by its reason, which is written for people and so is kept.
_REASON = re.compile(r"(?:\s(?:--|-|#|//)|^@ts-[a-z-]+:?(?: --?)?)\s(.+)")
_WORD = re.compile(r"[^\W\d_]{2}|#\d")
#: Only this many comments at the top are checked for a licence. Further down, legal words are the
#: subject of the code.
_HEADER_COMMENTS = 6


_CODE = re.compile(
    r"`[^`]*`|"
    r"[\])}]+[;,]?|.*\{|(?:import|from|package|use) [\w.:]+(?: import .*)?;?|#?include [<\"].*"
    r"|(?:(?:export|const|let mut|let|var|return|await|local|set) )?[\w.$:>\[\]\"'*-]++"
    r"(?:\(.*\)[;,]?| ?[-+:|?]?= ?(?:\S+|[\"'].*[\"'][;,]?|.*[;(\[]))"
)


def is_code(line: str) -> bool:
    """Whether a comment's line reads as a statement that was commented out."""
    return bool(_CODE.fullmatch(line))


def words_of(comment: RawComment, index: int, keep: Callable[[str], str]) -> list[Numbered]:
    """Return the lines of a comment's own words, with an empty line between paragraphs.

    Args:
        comment: The comment as it is written.
        index: How many comments stand before it in the file.
        keep: Gives what is kept of each line.
    """
    kept: list[Numbered] = []
    for written, group in groupby(_without_markers(comment), lambda line: bool(line[1])):
        lines = list(group)
        text = " ".join(line for _, line in lines)
        if not written or (index < _HEADER_COMMENTS and _LEGAL.search(text)):
            continue
        lines = [(number, rest) for number, line in lines if line and (rest := keep(line))]
        if any(_WORD.search(line) and not is_code(line) for _, line in lines):
            kept += [(kept[-1][0] + 1, ""), *lines] if kept else lines
    return kept


def _without_markers(comment: RawComment) -> Iterator[Numbered]:
    """Yield each line's words. Of an example, only its own comments have any."""
    in_example = False
    for number, written in enumerate(comment.text.split("\n"), comment.first):
        line = _CLOSER.sub("", written)
        marker = _OPENER.match(line) or _MARGIN.match(line)
        # Boxed comments close each line with a star.
        line = line[marker.end() if marker else 0 :].rstrip(" \t*").strip()
        # Masking knows a key by the dashes around its first and last line.
        is_armour = _ARMOUR.search(written)
        line = written[is_armour.start() :] if is_armour else _DIVIDER.sub("", line).strip()
        if _TOOL_DIRECTIVE.match(line):
            line = "".join(_REASON.findall(line))
        is_fence = line.startswith(("```", "~~~"))
        in_example ^= is_fence
        if is_fence or in_example or line.startswith(">>> "):
            line = remark[1] if (remark := _EXAMPLE_COMMENT.match(line)) else ""
        elif line.startswith("<p>") and line != "<p>":
            yield number, ""
        yield number, _HEADING.sub("", line).removeprefix("<p>").removesuffix("</p>").strip()
