"""Finds the symbols that a source file declares, and the lines that each one spans.

A symbol ends where the indentation returns to its own. That holds for formatted code in every
language, and for a file that is half edited, which a parser would refuse.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from fourfold_services.sources.code.declarations import Declarations
from fourfold_services.sources.code.languages import Language

#: No declaration is this long. It bounds the patterns' work on a line of data.
_MAX_LINE = 400

_CLOSES = re.compile(r"[\])}]|(?:end|fi|done|esac|endfunction|endmacro)\b")
#: A line that belongs to the declaration above it, though it is not indented further.
_CONTINUES = re.compile(r"\{|[\])}>].*[{(\[:,]$|\)[^;]*=>?$|(?:where|rescue|ensure|else)\b")
#: Lines that stand at the margin whatever surrounds them: the preprocessor's, and labels.
_AT_MARGIN = re.compile(r"#|\w+:$")
_MEMBER = re.compile(r"[^\W\d]\w*")


@dataclass
class Symbol:
    """A declared name, or in a configuration file the path of a key."""

    name: str
    """With those of the symbols around it, as in `Pool.acquire`."""
    first: int
    last: int


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(8))


def find_symbols(bare: Sequence[str], language: Language) -> list[Symbol]:
    """Return the symbols in lines that hold no comments or strings, in the order of the file."""
    declarations, found = _declarations(language), list[Symbol]()
    around: list[tuple[int, Symbol]] = []
    in_group = in_macro = False
    for number, written in enumerate(bare, 1):
        if not (line := written.strip()):
            continue
        indent = indent_of(written)
        at_margin = language.syntax.typed_functions and _AT_MARGIN.match(line)
        if in_macro:
            found[-1].last, in_macro = number, line.endswith("\\")
            continue
        if not at_margin:
            _leave(around, indent, line, number)
        name = declarations.name_at(bare, number - 1) if len(line) < _MAX_LINE else None
        if language.name == "go" and not indent:
            in_group = line in ("const (", "var (", "type (")
        elif in_group and not around and (member := _MEMBER.match(line)):
            name = member[0]
        if name is not None:
            outer = around[-1][1].name if around and not at_margin else ""
            found.append(Symbol(f"{outer}.{name}" if outer and name else name, number, number))
            if at_margin:
                in_macro = line.endswith("\\")
            else:
                around.append((indent, found[-1]))
    return [symbol for symbol in found if symbol.name]


def _leave(around: list[tuple[int, Symbol]], indent: int, line: str, number: int) -> None:
    """End the symbols that this line is outside of, and extend the others to it."""
    while around and indent <= around[-1][0]:
        own, symbol = around[-1]
        if indent == own and _CONTINUES.match(line):
            break
        around.pop()
        if indent == own and _CLOSES.match(line):
            symbol.last = number
            if not symbol.name and (name := _MEMBER.search(line)):
                symbol.name = name[0]
    for _, symbol in around:
        symbol.last = number


@cache
def _declarations(language: Language) -> Declarations:
    return Declarations(language)
