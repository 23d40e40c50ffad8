"""Converts Jira's two text formats, wiki markup and the Atlassian Document Format, to Markdown."""

import re

from fourfold_services.sources import json_fields

_CODE = re.compile(r"\{(?:code|noformat)(?::[^}\n]{0,200})?\}")
_REWRITES = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in (
        (r"^[ \t]*+(?:[#*]++|-)[ \t]++", "- "),
        (r"^h[1-6]\.[ \t]*+", "## "),
        (r"\{(?:color|panel|quote)(?::[^}\n]{0,200})?\}", ""),
        (r"\[~[^\]\n]{1,200}\]", "(someone)"),
        (r"\[([^\[\]|\n]{1,500})\|([^\[\]|\n]{1,2000})(?:\|smart-\w+)?\]", r"[\1](\2)"),
        (r"![^!\n|]{1,300}\.(?i:png|jpe?g|gif|svg|webp)(?:\|[^!\n]{0,300})?!", ""),
        (r"\{\{([^{}\n]{1,500})\}\}", r"`\1`"),
        (r"(?<![\w*])\*([^\s*][^*\n]{0,500})\*(?![\w*])", r"**\1**"),
    )
]
_MARKS = {"strong": "**", "code": "`"}
#: Far deeper than lists are nested by hand.
_MAX_DEPTH = 40


def to_markdown(value: object) -> str:
    if not isinstance(value, str):
        return _convert_node(value, 0).strip()
    pieces = _CODE.split(value.replace("\r\n", "\n"))
    return "".join(
        f"```\n{piece.strip()}\n```" if index % 2 else _convert_wiki_markup(piece)
        for index, piece in enumerate(pieces)
    )


def _convert_wiki_markup(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _convert_node(node: object, depth: int) -> str:
    children = json_fields.items(node, "content") if depth < _MAX_DEPTH else []
    inner = "".join(_convert_node(child, depth + 1) for child in children)
    match json_fields.text(node, "type"):
        case "text":
            return _text_with_marks(node)
        case "hardBreak":
            return "\n"
        case "mention":
            return "(someone)"
        case "inlineCard" | "blockCard":
            return json_fields.text(node, "attrs", "url")
        case "heading":
            return f"## {inner}\n\n"
        case "codeBlock":
            return f"```\n{inner.strip()}\n```\n\n"
        case "listItem" | "taskItem":
            return "- " + inner.strip().replace("\n\n", "\n") + "\n"
        case "tableCell" | "tableHeader":
            return f"|{' '.join(inner.split())}"
        case "tableRow":
            return f"{inner}|\n"
        case "paragraph" | "bulletList" | "orderedList" | "taskList" | "table":
            return f"{inner.rstrip()}\n\n"
    return inner or json_fields.text(node, "attrs", "text")


def _text_with_marks(node: object) -> str:
    text = str(json_fields.get(node, "text") or "")
    for mark in json_fields.items(node, "marks"):
        sign = _MARKS.get(json_fields.text(mark, "type"), "")
        address = json_fields.text(mark, "attrs", "href")
        text = f"[{text}]({address})" if address else f"{sign}{text}{sign}"
    return text
