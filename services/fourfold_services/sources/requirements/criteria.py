"""Finds the acceptance criteria that people write into a requirement's text."""

import re

_LABEL = re.compile(
    r"^[\s#*_>]*+(?:acceptance (?:criteria|criterion|scenarios|tests)|definition of done|done when)"
    r"[\s*_]*+(?::[\s*_]*+(.*))?$",
    re.I,
)
_ITEM = re.compile(r"^\s*+(?:[-*+•]|\d{1,3}[.)])\s++(?:\[[ xX]\]\s*+)?")
_SECTION = re.compile(r"^\s*+(?:#{1,6}\s|(\*\*?)[^*]++\1:?\s*+$|[^\s:][^:]{0,40}+:\s*+$|-{3,}+)")


def criteria_in(text: str) -> list[str]:
    """Return the list items, or else the lines, under a label such as "Acceptance criteria"."""
    lines = text.splitlines()
    for index, line in enumerate(lines):
        if label := _LABEL.match(line):
            return _items([label[1] or "", *lines[index + 1 :]])
    return []


def _items(lines: list[str]) -> list[str]:
    items: list[str] = []
    listed = after_gap = False
    for line in lines:
        if not line.strip():
            after_gap = True
            continue
        if marker := _ITEM.match(line):
            items.append(line[marker.end() :])
            listed = True
        elif _SECTION.match(line) or (items and after_gap and not line[0].isspace()):
            break
        elif listed:
            items[-1] += f" {line}"
        else:
            items.append(line)
        after_gap = False
    return [text for item in items if (text := " ".join(item.replace("**", "").split()))]
