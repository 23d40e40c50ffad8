"""Turns a document's links to other files into citations, by their path from the
repository's root.
"""

import posixpath
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from fourfold.model.drafts import MAX_LINE, Citation
from fourfold_services.sources.clipping import clip, first_characters, last_characters
from fourfold_services.sources.documents.markup import suffix_of
from fourfold_services.sources.documents.outline import Document, plain_text

#: The length of a citation's quote: about a sentence, which is shown as the evidence for the link.
MAX_QUOTE = 240
#: A page with more links is a directory, and relates to none of them in particular.
MAX_LINKS = 50
#: This many characters on each side of a quote are searched for a secret that reaches into it.
_MASKED_CONTEXT = 1_000

LINK = re.compile(
    r"(?<!!)\[(?P<words>[^\[\]]{0,300})\]"
    r"(?:\(\s*(?P<address><[^<>\n]+>|[^()\s]*)[^()]{0,300}\)|\[(?P<label>[^\[\]]*)\]|(?![:(]))"
)
_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:|//|[@{$]|www\.", re.I)
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|mp4|zip)$", re.I)


def address_of(link: re.Match[str], document: Document) -> str:
    label = " ".join((link["label"] or link["words"]).upper().split())
    return (link["address"] or document.link_targets.get(label, "")).strip("<>")


def resolve(address: str, source: PurePosixPath) -> str | None:
    """Return the path that a link leads to. None if it is external, within the page, or
    to media.
    """
    target = unquote(re.split(r"[#?]", address)[0])
    if not target or _EXTERNAL.match(target) or _MEDIA.search(target):
        return None
    path = posixpath.normpath(posixpath.join("/root", str(source.parent), target))
    path = path.lstrip("/") if target.startswith("/") else posixpath.relpath(path, "/root")
    if path in ("", ".") or path.startswith("..") or len(path) > MAX_LINE // 2:
        return None
    if target.endswith("/"):
        return f"{path}/README.md"
    # Site generators link to the page that a file becomes, and Sphinx to its bare name.
    is_page = path.endswith(".html") and ".html" in suffix_of(source)
    if is_page or (not PurePosixPath(path).suffix and _names_a_page(path, source)):
        path = path.removesuffix(".html") + suffix_of(source)
    return None if path == str(source) else path


def quote_around(text: str, start: int, end: int) -> str:
    """Return the sentence that contains `text[start:end]`."""
    boundary = (
        r"(?<=[a-z)][.!?])\s+(?=[A-Z\[])|\n\s*\n|\n(?=\s*(?:[-*+|]|\d+\.)\s)|\n(?=[A-Z][\w ]+:)"
    )
    before = last_characters(text[max(0, start - _MASKED_CONTEXT) : start], MAX_QUOTE // 2)
    after = first_characters(text[end : end + _MASKED_CONTEXT], 2 * MAX_QUOTE)
    # A boundary is recognised by the characters on both sides of it, so each side gets one more.
    before = re.split(boundary, before + text[start])[-1][:-1]
    after = re.split(boundary, text[end - 1] + after)[0][1:]
    return clip(plain_text(before + text[start:end] + after).lstrip("-*+>| "), MAX_QUOTE)


def citations_of(document: Document, stated: Iterable[Citation] = ()) -> tuple[Citation, ...]:
    """Return the `stated` citations, and one for each other file that the document links to."""
    citations = list(stated)
    cited = {citation.target for citation in citations}
    for link in LINK.finditer(document.prose):
        path = resolve(address_of(link, document), document.file.path)
        if path and path not in cited and len(cited) < MAX_LINKS:
            cited.add(path)
            citations.append(
                Citation(target=path, quote=quote_around(document.prose, *link.span()))
            )
    return tuple(citations)


def _names_a_page(path: str, source: PurePosixPath) -> bool:
    return source.suffix in (".rst", ".mdx") or bool(re.search(r"\d{3}", posixpath.basename(path)))
