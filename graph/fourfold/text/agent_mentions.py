"""Keeps stored text from attaching files to an agent's prompt."""

_ESCAPES = str.maketrans({"@": "\\u0040", "$": "\\u0024"})


def escape_mentions(json_text: str) -> str:
    """Escape the marks that an agent's program acts on, without changing the JSON's value.

    Even with no tools, Claude Code attaches the file of an `@path`, and Codex the text of a
    `$skill`.
    """
    return json_text.translate(_ESCAPES)
