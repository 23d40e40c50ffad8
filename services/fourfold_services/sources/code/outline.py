"""Gives the comments and symbols of any source, configuration, build or CI file.

Everything here is a pure function of a path and a text. Lines are counted from 1.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from fourfold_services.sources.code import safe_code
from fourfold_services.sources.code.comments import Numbered, words_of
from fourfold_services.sources.code.declarations import SIGNATURE_LINES
from fourfold_services.sources.code.languages import Language, language_of
from fourfold_services.sources.code.scanning import RawComment, Scan, scan
from fourfold_services.sources.code.symbols import Symbol, find_symbols, indent_of
from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.formats import Format, format_of
from fourfold_services.sources.config.safe_comments import setting_comment
from fourfold_services.sources.config.safe_lines import MAX_LINE, safe_words, setting_line
from fourfold_services.sources.config.settings import find_settings, key_symbols

Lines = tuple[int, int]
"""A first and a last line."""

_ANNOTATION = re.compile(r"\s*(?:@|#\[|\[[A-Z]|template\s*<|\.PHONY)")
_PREAMBLE = re.compile(r"\s*(?:(?:package|import|from|use|using|require)\b|#\s*include|<\?|---)")
_ONLY_CLOSES = re.compile(r"\s*(?:[\])};,\s]+|end|fi|done|#\s*endif)\s*$")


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
    scanned: Scan

    @property
    def bare(self) -> Sequence[str]:
        """The lines without their comments and strings."""
        return self.scanned.bare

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
    innermost = _innermost(symbols)

    def keep(_: Lines | None, line: str) -> str:
        return safe_code.code_comment(line, language.name)

    def shown(number: int) -> str:
        symbol = innermost[number].name if number in innermost else ""
        if number in scanned.in_string and scanned.code[number - 1].strip():
            return safe_words(scanned.code[number - 1][:MAX_LINE], ("value",), is_command=False)
        if language.name == "dockerfile":
            return safe_code.docker_line(scanned.code, number - 1)
        return safe_code.code_line(scanned.code[number - 1], language.name, symbol)

    return Outline(list(_comments(scanned, innermost, keep)), symbols, shown, scanned)


def settings_outline(path: PurePosixPath, text: str, format: Format) -> Outline:
    scanned = scan(text, format.syntax)
    settings = find_settings(path, scanned.code, format)
    symbols = key_symbols(settings)

    def keep(stands_on: Lines | None, line: str) -> str:
        setting = settings.get(stands_on[0]) if stands_on else None
        has_value = bool(setting and setting.value and not setting.value.startswith("{{"))
        on_secret = safe_values.is_secret_file(path) or bool(
            setting and setting.is_secret and has_value
        )
        # What looks like a comment inside a secret's text is a part of the secret.
        if on_secret and setting and setting.in_text:
            return ""
        return setting_comment(line, on_secret=on_secret)

    def shown(number: int) -> str:
        return setting_line(settings[number]) if number in settings else ""

    return Outline(list(_comments(scanned, _innermost(symbols), keep)), symbols, shown, scanned)


def _innermost(symbols: Sequence[Symbol]) -> dict[int, Symbol]:
    """Return the innermost symbol at each line that lies in one."""
    found: dict[int, Symbol] = {}
    for symbol in symbols:
        found |= dict.fromkeys(range(symbol.first, symbol.last + 1), symbol)
    return found


def _comments(
    scanned: Scan, innermost: dict[int, Symbol], keep: Callable[[Lines | None, str], str]
) -> Iterator[Comment]:
    starts = {comment.first for comment in scanned.comments if not comment.trailing}
    code = scanned.code
    written = [number for number, line in enumerate(code, 1) if line.strip()]
    top = written[0] if written else len(code) + 1
    for index, raw in enumerate(scanned.comments):
        lines = _stands_on(raw, code, written, starts, innermost) if raw.last >= top - 1 else None
        if raw.last < top and lines and _PREAMBLE.match(code[lines[0] - 1]):
            lines = None
        if words := words_of(raw, index, partial(keep, lines)):
            line = lines[0] if lines else raw.first
            while lines and line <= lines[1] and _ANNOTATION.match(code[line - 1]):
                line = _end_of_annotation(line, code[: lines[1]]) + 1
            owner = innermost.get(line) or innermost.get(raw.first)
            yield Comment(words, (raw.first, raw.last), owner.name if owner else "", lines)


def _stands_on(
    raw: RawComment,
    code: Sequence[str],
    written: Sequence[int],
    starts: set[int],
    innermost: dict[int, Symbol],
) -> Lines | None:
    if raw.trailing:
        return raw.first, raw.first
    position = bisect_left(written, raw.first)
    if raw.follows:
        above = written[position - 1] if position else 0
        if (owner := innermost.get(above)) and above - owner.first < SIGNATURE_LINES:
            return owner.first, above
        return (above, above) if above else None
    first = written[position] if position < len(written) else None
    if first is None or _ONLY_CLOSES.match(code[first - 1]):
        return None
    if any(number in starts for number in range(raw.last + 1, first)):
        return None  # Another comment is nearer.
    last, indent = first, indent_of(code[first - 1])
    while last < len(code) and last + 1 not in starts and code[last].strip():
        if indent_of(code[last]) < indent:
            break
        last += 1
    return first, last


def _end_of_annotation(line: int, code: Sequence[str]) -> int:
    """Return the last line of the annotation that starts at `line`."""
    depth = 0
    for number in range(line, len(code) + 1):
        depth += code[number - 1].count("(") - code[number - 1].count(")")
        if depth <= 0:
            return number
    return line


def _dotted(name: str) -> str:
    return re.sub(r"::|#|->", ".", name.removesuffix("()"))
