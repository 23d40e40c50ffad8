"""A note's text as HTML. Whatever the text says, the HTML only formats it."""

import html
import posixpath
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from fourfold.model.records import Note

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

#: Past this, Markdown takes a noticeable part of a second to parse, and the text is shown plain.
_MOST_RENDERED = 100_000
#: Their line breaks and underscores mean what they say.
_PLAIN_KINDS = ("commit", "module", "test_result", "trace")
_PROSE_FILES = ("", ".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".html", ".csv", ".xlsx")
_OUTSIDE = ("http", "https", "mailto")
#: The page has the note's title and its sections above any heading of the text.
_TOP_HEADING = 3


def rendered(note: Note) -> str:
    text = _without_title(note)
    if not text:
        return ""
    prose = posixpath.splitext(note.path or "")[1].lower() in _PROSE_FILES
    if note.kind in _PLAIN_KINDS or not prose or len(text) > _MOST_RENDERED:
        return f'<p class="plain">{html.escape(text)}</p>'
    parser = _parser()
    tokens = parser.parse(text)
    top = min((int(t.tag[1]) for t in tokens if t.type == "heading_open"), default=1)
    _tame(tokens, note.path, _TOP_HEADING - top)
    return str(parser.renderer.render(tokens, parser.options, {}))


def outside(url: str | None) -> str | None:
    """The address, if following it can only open a page or write a mail."""
    try:
        return url if url and urlsplit(url).scheme in _OUTSIDE else None
    except ValueError:
        return None


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _without_title(note: Note) -> str:
    first, _, rest = note.content.strip().partition("\n")
    line, title = first.rstrip(" .\r"), note.title.rstrip(".")
    # A record's heading often has its number before the title.
    said_twice = line == title or (line.startswith("# ") and line.endswith(title))
    return (rest if said_twice else note.content).strip("\r\n")


def _tame(tokens: Sequence["Token"], path: str | None, demotion: int) -> None:
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the page's policy refuses.
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + demotion)}"
        elif token.type == "link_open":
            token.attrs = _anchor(str(token.attrs["href"]), path)
        elif token.type == "image":
            # Loading it would tell its host who reads the note, so it is only named.
            address = outside(str(token.attrs["src"]))
            token.content = f"[image: {token.content or address or token.attrs['src']}]"
            token.type, token.children = "text", None
        _tame(token.children or (), path, demotion)


def _anchor(href: str, path: str | None) -> dict[str, str | int | float]:
    if outside(href):
        return {"href": href, "rel": "noopener noreferrer", "target": "_blank"}
    file = unquote(href.partition("#")[0])
    if not path or not file or ":" in file or file.startswith("//"):
        return {}
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), file)).lstrip("/")
    return {"href": f"#/note?id={quote(beside, safe='')}"}
