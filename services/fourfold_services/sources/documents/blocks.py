"""Splits Markdown into a flat sequence of headings, list items, paragraphs, tables and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Literal

from fourfold_services.sources.documents.outline import markdown_parser

Shape = Literal["heading", "item", "paragraph", "table", "code"]

_SHAPES: dict[str, Shape] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "blockquote_open": "paragraph",
    "fence": "code",
    "code_block": "code",
}
#: The most words of a paragraph that introduces a list. A longer one says something of its own, and
#: would bury each item.
_OPENING_WORDS = 15
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])[ \t]*(?:\[[ xX]\][ \t]+)?")
_TABLE_RULE = re.compile(r"^(?=.*\|)[ \t|:]*+-[ \t|:-]*+$", re.M)


@dataclass(frozen=True)
class Block:
    shape: Shape
    text: str
    """A list item's text has no bullet, and includes what is nested in it."""
    start: int
    """The index of its first line."""
    end: int
    level: int = 0
    """The level of a heading, and 0 for any other block."""

    @property
    def introduces_list(self) -> bool:
        """Whether it begins the sentence of each item below it, as "The shop must:" and "Never:"
        do.
        """
        is_short = len(self.text.split()) <= _OPENING_WORDS
        return self.shape == "paragraph" and is_short and self.text.rstrip("*_").endswith(":")

    @property
    def grid(self) -> list[list[str]]:
        """A table's cells."""
        lines = [line.strip() for line in self.text.split("\n") if not _TABLE_RULE.match(line)]
        split = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
        return [[cell.strip().replace("\\|", "|") for cell in cells] for cells in split]


def blocks_of(text: str) -> Iterator[Block]:
    lines, tokens = text.split("\n"), markdown_parser().parse(text)
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "list_item_open" and token.level == 1:
            first, rest = _MARKER.sub("", lines[start], count=1), "\n".join(lines[start + 1 : end])
            yield Block("item", f"{first}\n{dedent(rest)}".strip(), start, end)
        elif token.level == 0 and (shape := _SHAPES.get(token.type)):
            written = "\n".join(lines[start:end]).strip()
            if shape == "heading":
                yield Block(shape, tokens[index + 1].content, start, end, int(token.tag[1]))
            else:
                is_table = shape == "paragraph" and _TABLE_RULE.search(written)
                yield Block("table" if is_table else shape, written, start, end)
