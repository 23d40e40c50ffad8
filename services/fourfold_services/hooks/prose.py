"""Picks the lines of a message that are its writer's own words, not code, quotes or examples."""

import re
from collections.abc import Iterator

#: A longer line is a pasted log or file, and only this much of it is read.
MAX_LINE_CHARACTERS = 4_000

_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,}|\"\"\"(?=\s*$))")
#: Claude Code wraps what it adds to a message in tags, as people do with what they paste.
_TAG = re.compile(r"(?:^\s*|(?=<system-reminder|<!--))<(?P<name>!--|[A-Za-z][\w-]*(?=[\s>]))")
#: After this many unclosed tags, tags are ignored, because each costs a search to the end.
_MAX_UNCLOSED_TAGS = 20
#: A quotation, a table, a diff's header, or a line of a pack.
_QUOTED = re.compile(r"\s*[>|]|.*(?:\[[0-9a-f]{16}\]|- commit [0-9a-f]{7,})(?: \(|:)")
#: A line that introduces an example or a quotation, which is then skipped.
_INTRODUCES = re.compile(
    r"\b(?:for (?:example|instance)|examples?|e\.g\.|such as|like (?:this|so|these)|format|syntax"
    r"|template|says|said|reads|wrote)\W{0,3}:\W{0,3}$",
    re.I,
)


def own_lines(text: str) -> Iterator[str]:
    """Yield each line that is the writer's own, and an empty line in place of any other."""
    fence, in_example, example_began = "", False, False
    for line in _outside_tags(text):
        opening = _FENCE.match(line)
        if fence:
            fence = (
                "" if line.strip().startswith(fence) and not line.strip(f"{fence} \t") else fence
            )
        elif opening:
            fence, in_example = opening[1], False
        elif not line.strip():
            in_example = in_example and not example_began
        elif in_example:
            example_began = True
        elif not _QUOTED.match(line):
            in_example, example_began = bool(_INTRODUCES.search(line[-60:])), False
            yield line
            continue
        yield ""


def _outside_tags(text: str) -> Iterator[str]:
    position, end, unclosed = 0, -1, 0
    while position < len(text):
        if end < position:
            end = found if (found := text.find("\n", position)) >= 0 else len(text)
        line, position_after = (
            text[position : min(end, position + MAX_LINE_CHARACTERS)].rstrip(),
            end + 1,
        )
        if unclosed < _MAX_UNCLOSED_TAGS and (tag := _TAG.search(line)):
            closer = "-->" if tag["name"] == "!--" else f"</{tag['name']}>"
            closed = text.find(closer, position + tag.end())
            unclosed += closed < 0
            if closed >= 0:
                # What follows the closing tag counts as a line.
                line, position_after = line[: tag.start()], closed + len(closer)
        yield line
        position = position_after
