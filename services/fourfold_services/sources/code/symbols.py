"""Finds the symbols that a source file declares, and the lines that each one spans.

A symbol ends where the indentation returns to its own. That holds for formatted code in every
language, and for a file that is half edited, which a parser would refuse.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from fourfold_services.sources.code.declarations import OPENS_TYPE, Declarations
from fourfold_services.sources.code.languages import Language

#: No declaration is this long. It bounds the patterns' work on a line of data.
_MAX_LINE = 400

_CLOSES = re.compile(r"[\])}]|(?:end|fi|done|esac|endfunction|endmacro)\b")
#: A line that belongs to the declaration above it, though it is not indented further.
_CONTINUES = re.compile(r"\{|[\])}>].*[{(\[:,]$|\)[^;]*=>?$|(?:where|rescue|ensure|else)\b")
#: Lines that stand at the margin whatever surrounds them: the preprocessor's, and labels.
_AT_MARGIN = re.compile(
    r"#\s*(?:if|el|endif|define|undef|include|pragma|error|region|endregion)|\w+:$"
)
_ONLY_TYPE = re.compile(r"\w[\w *]*")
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


@dataclass
class _Scope:
    """A symbol that the walk is inside of."""

    symbol: Symbol
    indent: int
    is_type: bool
    inner_indent: int | None = None
    """That of the first line of its body."""


def find_symbols(bare: Sequence[str], language: Language) -> list[Symbol]:
    """Return the symbols in lines that hold no comments or strings, in the order of the file."""
    declarations, found = _declarations(language), list[Symbol]()
    around: list[_Scope] = []
    in_group = in_macro = False
    for number, written in enumerate(bare, 1):
        if not (line := written.strip()):
            continue
        if in_macro:
            found[-1].last, in_macro = number, line.endswith("\\")
            continue
        indent = indent_of(written)
        at_margin = language.syntax.typed_functions and _AT_MARGIN.match(line)
        if not at_margin:
            _leave(around, indent, line, number)
        if language.name == "go" and not indent:
            in_group = line in ("const (", "var (", "type (")
        if len(line) > _MAX_LINE:
            continue
        name = declarations.name_at(bare, number - 1)
        if not at_margin and (
            _is_directly_in_type(around, indent) or (in_group and indent and not around)
        ):
            name = declarations.field_in(f"{line} " if in_group else line) if name is None else name
        if name is None:
            continue
        outer = around[-1].symbol.name if around and not at_margin else ""
        # In C, a function's type may have the line above to itself.
        is_below_type = language.name in ("c", "c++") and not at_margin and number > 1
        first = number - bool(is_below_type and _ONLY_TYPE.fullmatch(bare[number - 2]))
        found.append(Symbol(f"{outer}.{name}" if outer and name else name, first, number))
        if at_margin:
            in_macro = line.endswith("\\")
        else:
            around.append(_Scope(found[-1], indent, bool(OPENS_TYPE.match(line))))
    return [symbol for symbol in found if symbol.name]


def _is_directly_in_type(around: list[_Scope], indent: int) -> bool:
    if not (around and around[-1].is_type and indent > around[-1].indent):
        return False
    around[-1].inner_indent = min(around[-1].inner_indent or indent, indent)
    return indent == around[-1].inner_indent


def _leave(around: list[_Scope], indent: int, line: str, number: int) -> None:
    """End the symbols that this line is outside of, and extend the others to it."""
    while around and indent <= around[-1].indent:
        is_level = indent == around[-1].indent
        if is_level and _CONTINUES.match(line):
            break
        symbol = around.pop().symbol
        if is_level and _CLOSES.match(line):
            symbol.last = number
            if not symbol.name and (name := _MEMBER.search(line)):
                symbol.name = name[0]
    for scope in around:
        scope.symbol.last = number


@cache
def _declarations(language: Language) -> Declarations:
    return Declarations(language)
