"""Gives the comments and symbols of any source, configuration, build or CI file.

Everything here is a pure function of a path and a text. Lines are counted from 1.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from fourfold_services.sources.code.comments import Numbered, words_of
from fourfold_services.sources.code.languages import Language, language_of
from fourfold_services.sources.code.scanning import RawComment, Scan, scan
from fourfold_services.sources.code.symbols import Symbol, find_symbols, indent_of
from fourfold_services.sources.config import safe_lines
from fourfold_services.sources.config.formats import Format, format_of
from fourfold_services.sources.config.settings import find_settings, key_symbols

Lines = tuple[int, int]
"""A first and a last line."""

_ANNOTATION = re.compile(r"\s*(?:@|#\[|\[[A-Z]|template\s*<|\.PHONY)")
_PREAMBLE = re.compile(r"\s*(?:(?:package|import|from|use|using|require)\b|#\s*include|<\?|---)")
_ONLY_CLOSES = re.compile(r"\s*(?:[\])};,\s]+|end|fi|done|#\s*endif)\s*$")
_DOCSTRING = re.compile(r"""\s*[rRuU]?(?:\"\"\"|''')""")


@dataclass(frozen=True)
class Comment:
    words: Sequence[Numbered]
    """Its lines without their markers, each with its number."""
    lines: Lines
    symbol: str
    """The symbol that it precedes or lies in, or the key's path. Empty if it is about the file."""
    stands_on: Lines | None
    """The lines that it is about: its own if it trails them, the signature above a docstring, or
    else those below it, up to a blank line, another comment or the end of their block."""

    @property
    def text(self) -> str:
        return "\n".join(line for _, line in self.words)


@dataclass(frozen=True)
class Outline:
    comments: Sequence[Comment]
    symbols: Sequence[Symbol]
    shown: Callable[[int], str]
    """Gives the line with this number, without its comment and any value that may be secret."""
    bare: Sequence[str]
    """The lines without their comments and strings."""

    def symbols_named(self, name: str) -> list[Symbol]:
        """Return the symbols with this name or ending, such as `acquire` or `Pool::acquire`."""
        wanted = f".{_dotted(name)}"
        found = [s for s in self.symbols if f".{_dotted(s.name)}".endswith(wanted)]
        return sorted(found, key=lambda symbol: _dotted(symbol.name) != wanted[1:])

    def symbol_at(self, line: int) -> Symbol | None:
        """Return the innermost symbol that spans the line."""
        return next((s for s in reversed(self.symbols) if s.first <= line <= s.last), None)


def outline_of(path: PurePosixPath | str, text: str) -> Outline | None:
    """Return the outline of a file, or None if it is neither source code nor configuration."""
    path, text = PurePosixPath(path), text.replace("\r\n", "\n")
    if format := format_of(path):
        return settings_outline(path, text, format)
    language = language_of(path, text)
    return code_outline(text, language) if language else None


def code_outline(text: str, language: Language) -> Outline:
    scanned = scan(text, language.syntax)
    symbols = find_symbols(scanned.bare, language)
    comments = _comments(scanned, symbols, lambda _: safe_lines.code_comment)
    return Outline(
        list(comments),
        symbols,
        lambda number: safe_lines.code_line(scanned.code[number - 1], language.name),
        scanned.bare,
    )


def settings_outline(path: PurePosixPath, text: str, format: Format) -> Outline:
    scanned = scan(text, format.syntax)
    settings = find_settings(path, scanned.code, format)
    symbols = key_symbols(settings)

    def keep(lines: Lines | None) -> Callable[[str], str]:
        secret = bool(lines and (setting := settings.get(lines[0])) and setting.is_secret)
        return lambda line: safe_lines.setting_comment(line, on_secret=secret)

    def shown(number: int) -> str:
        return safe_lines.setting_line(settings[number]) if number in settings else ""

    return Outline(list(_comments(scanned, symbols, keep)), symbols, shown, scanned.bare)


def _comments(
    scanned: Scan,
    symbols: Sequence[Symbol],
    keep: Callable[[Lines | None], Callable[[str], str]],
) -> Iterator[Comment]:
    innermost: dict[int, Symbol] = {}
    for symbol in symbols:
        innermost |= dict.fromkeys(range(symbol.first, symbol.last + 1), symbol)
    starts = {comment.first for comment in scanned.comments if not comment.trailing}
    code = scanned.code
    top = next((number for number, line in enumerate(code, 1) if line.strip()), len(code) + 1)
    for index, raw in enumerate(scanned.comments):
        lines = _stands_on(raw, code, starts, innermost) if raw.last >= top - 1 else None
        if raw.last < top and lines and _PREAMBLE.match(code[lines[0] - 1]):
            lines = None
        if words := words_of(raw, index, keep(lines)):
            line = lines[0] if lines else raw.first
            while lines and line < len(code) and _ANNOTATION.match(code[line - 1]):
                line = _end_of_block(line, code) + 1
            owner = innermost.get(line) or innermost.get(raw.first)
            yield Comment(words, (raw.first, raw.last), owner.name if owner else "", lines)


def _stands_on(
    raw: RawComment, code: Sequence[str], starts: set[int], innermost: dict[int, Symbol]
) -> Lines | None:
    if raw.trailing:
        return raw.first, raw.first
    if _DOCSTRING.match(raw.text):
        above = next((n for n in range(raw.first - 1, 0, -1) if code[n - 1].strip()), 0)
        if owner := innermost.get(above):
            return owner.first, above
        return (above, above) if above else None
    first = next((n for n in range(raw.last + 1, len(code) + 1) if code[n - 1].strip()), None)
    if first is None or _ONLY_CLOSES.match(code[first - 1]):
        return None
    last, indent = first, indent_of(code[first - 1])
    while last < len(code) and last + 1 not in starts and code[last].strip():
        if indent_of(code[last]) < indent:
            break
        last += 1
    return first, last


def _end_of_block(line: int, code: Sequence[str]) -> int:
    """Return the last line of the annotation that starts at `line`."""
    depth = 0
    for number in range(line, len(code) + 1):
        depth += code[number - 1].count("(") - code[number - 1].count(")")
        if depth <= 0:
            return number
    return line


def _dotted(name: str) -> str:
    return re.sub(r"::|#|->", ".", name.removesuffix("()"))
