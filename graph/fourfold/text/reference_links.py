"""Rewrites Markdown's reference links, so that a sentence holds the addresses that it links to."""

import re
from collections.abc import Mapping

_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,100})\]: *<?([^\s<>]+)>?.*$", re.MULTILINE)
_USE = re.compile(r"\[([^\[\]]{1,300})\](?:\[([^\[\]\n]{0,100})\]|(?![(\[]))")


def with_inline_links(text: str, known: Mapping[str, str] | None = None) -> str:
    """Return the text with `[words](address)` for each reference link, and no definitions.

    `known` has the addresses that are defined elsewhere in the document, by upper-case label.
    """
    addresses = {label.upper(): address for label, address in _DEFINITION.findall(text)}
    addresses |= known or {}

    def inline(use: re.Match[str]) -> str:
        address = addresses.get((use[2] or use[1]).upper())
        return f"[{use[1]}]({address})" if address else use[0]

    return _USE.sub(inline, _DEFINITION.sub("", text)) if addresses else text
