"""Renders a note's text as HTML that can only format: it runs no script and loads nothing."""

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
#: These are not Markdown, so their line breaks and underscores are shown as they are.
_PLAIN_KINDS = ("commit", "module", "test_result", "trace")
_PROSE_FILES = ("", ".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".html", ".csv", ".xlsx")
_SAFE_SCHEMES = ("http", "https")
#: The page uses h1 for the note's title and h2 for its sections, so the text's headings start here.
_TOP_HEADING = 3


def render_html(note: Note) -> str:
    text = _without_title(note)
    if not text:
        return ""
    prose = posixpath.splitext(note.path or "")[1].lower() in _PROSE_FILES
    if note.kind in _PLAIN_KINDS or not prose or len(text) > _MOST_RENDERED:
        return f'<p class="plain">{html.escape(text)}</p>'
    parser = _parser()
    tokens = parser.parse(text)
    top = min((int(t.tag[1]) for t in tokens if t.type == "heading_open"), default=1)
    _sanitise(tokens, note.path, _TOP_HEADING - top)
    return str(parser.renderer.render(tokens, parser.options, {}))


def safe_url(url: str | None) -> str | None:
    """The address, if following it can only open a page."""
    try:
        return url if url and urlsplit(url).scheme in _SAFE_SCHEMES else None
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
    repeats_title = line == title or (line.startswith("# ") and line.endswith(title))
    return (rest if repeats_title else note.content).strip("\r\n")


def _sanitise(tokens: Sequence["Token"], path: str | None, demotion: int) -> None:
    """Change the tokens in place: lower the headings, check the links and replace the images."""
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the page's policy refuses.
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + demotion)}"
        elif token.type == "link_open":
            token.attrs = _link_attributes(str(token.attrs["href"]), path)
        elif token.type == "image":
            # Loading it would tell its host who reads the note, so it is only named.
            address = safe_url(str(token.attrs["src"]))
            token.content = f"[image: {token.content or address or token.attrs['src']}]"
            token.type, token.children = "text", None
        _sanitise(token.children or (), path, demotion)


def _link_attributes(href: str, path: str | None) -> dict[str, str | int | float]:
    """A link's attributes. A relative link opens that file's note; an unsafe one leads nowhere."""
    if safe_url(href):
        return {"href": href, "rel": "noopener noreferrer", "target": "_blank"}
    file = unquote(href.partition("#")[0])
    if not path or not file or ":" in file or file.startswith("//"):
        return {}
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), file)).lstrip("/")
    return {"href": f"#/note?id={quote(beside, safe='')}"}
