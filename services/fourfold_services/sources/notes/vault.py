"""Reads Obsidian pages, with their front matter, tags and wikilinks, and the pages that Fourfold
exports.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, get_args

from fourfold.errors import InputError
from fourfold.model.drafts import Citation, Draft
from fourfold.model.vocabulary import ASIDE_KINDS, Status
from fourfold.schema.domains import DOMAINS
from fourfold_services.sources import json_fields, yaml_loading
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.documents import dates, genres, links, status
from fourfold_services.sources.documents.outline import FRONT_MATTER, Document, parse
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.notes import conventions

#: The attribute that holds the id of the note that a page was exported from.
ORIGINAL_ID = "fourfold_id"

_GENERATED = re.compile(r"^<!--\s*fourfold:generated\s*-->[ \t]*$", re.M)
_WIKILINK = re.compile(r"\[\[(?![\s:])([^\[\]|#^\n]{1,300}?)\\?(?:[#^|][^\[\]\n]{0,300})?\]\]")
_TAG = re.compile(r"(?<!\S)#(?![\da-fA-F]{6}\b)(?=[\w/-]*[^\W\d])([\w/-]{1,100})")
_INLINE_CODE = re.compile(r"`[^`\n]*`")
#: In code, `%%` opens no comment.
_CODE_OR_COMMENT = re.compile(r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*`)|%%.*?%%", re.S)
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|canvas|excalidraw)$", re.I)
_MAX_TITLE = 300
_MAX_TAGS = 100


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".md" and not conventions.accepts(path)


def read(file: SourceFile) -> Reading:
    """Read a vault page. One that is a decision record, a post-mortem or a specification is read as
    that.
    """
    if file.vault is None and "[[" not in file.text and ORIGINAL_ID not in file.text:
        return Reading()
    front, body, yaml_doubts = _split_front_matter(file.text)
    if json_fields.text(front, ORIGINAL_ID):
        return _read_exported_page(file, front, body)
    file = replace(file, text=_CODE_OR_COMMENT.sub(lambda m: m["code"] or "", file.text))
    document = parse(file)
    prose = _INLINE_CODE.sub(" ", document.prose)
    if file.vault is None and not _WIKILINK.search(prose):
        return Reading()
    reading = genres.read(file)
    if document.text.strip() and (_stated_kind(front) or genres.is_plain(reading)):
        reading = _read_page(document, front)
    tags = [*_tags(front), *_TAG.findall(prose)]
    stated = "\n".join(
        json_fields.text(item) for value in front.values() for item in json_fields.items(value)
    )
    drafts = [
        _with_tags_and_links(
            draft, tags, _wikilinks(draft.content if draft.part else f"{prose}\n\n{stated}", file)
        )
        for draft in reading.drafts
    ]
    return replace(reading, drafts=drafts, doubts=[*yaml_doubts, *reading.doubts])


def _split_front_matter(text: str) -> tuple[dict[str, Any], str, list[str]]:
    """Return the front matter, the text below it, and a doubt if the front matter is invalid."""
    if not (front := FRONT_MATTER.match(text)):
        return {}, text, []
    try:
        fields = json_fields.mapping(next(iter(yaml_loading.load_documents(front[2])), None))
    except InputError as error:
        if ORIGINAL_ID in front[2]:
            raise
        return {}, text[front.end() :], [f"its front matter was left out: {error}"]
    return {name.lower(): value for name, value in fields.items()}, text[front.end() :], []


def _stated_kind(front: Mapping[str, Any]) -> dict[str, str]:
    """The domain and kind that the front matter gives, if Fourfold has them."""
    domain, kind = (json_fields.text(front, name).lower() for name in ("domain", "kind"))
    fitting = [
        n for n, d in DOMAINS.items() if kind in d.kinds and (domain not in DOMAINS or n == domain)
    ]
    if not fitting or kind in ASIDE_KINDS:
        return {}
    return {"domain": "architecture" if "architecture" in fitting else fitting[0], "kind": kind}


def _front_matter_fields(
    document: Document, front: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Return the draft's fields that the front matter gives, and doubts about what could not be
    read.
    """
    file, doubts = document.file, list[str]()
    state = json_fields.text(front, "status").lower() or "active"
    if state not in get_args(Status):
        state = status.status_of(document) or "active"
        doubts += status.doubts_about(document, state)
    name = next((name for name in ("at", "date", "created") if json_fields.text(front, name)), "at")
    at = json_fields.time(front, name)
    if at is None and (written := json_fields.text(front, name)):
        date = dates.first_date(written, file.created)
        at = date.day if date else None
        doubts += dates.doubts_about(date, [written], file.created)
    fields = {
        "domain": "architecture",
        "kind": "fact",
        **_stated_kind(front),
        "title": clip(json_fields.text(front, "title") or file.path.stem, _MAX_TITLE),
        "status": state,
        "at": at or file.created,
        "ref": json_fields.text(front, "ref"),
    }
    return fields, doubts


def _read_page(document: Document, front: Mapping[str, Any]) -> Reading:
    aliases = [
        alias for item in json_fields.items(front, "aliases") if (alias := json_fields.text(item))
    ]
    title = {"title": clip(document.title, _MAX_TITLE)} if document.head[-1].level == 1 else {}
    fields, doubts = _front_matter_fields(document, front)
    draft = Draft(
        **fields | title,
        content=document.text,
        context=clip(f"Also called {', '.join(aliases)}.", _MAX_TITLE) if aliases else "",
        citations=links.citations_of(document),
    )
    return Reading([draft], doubts=doubts)


def _read_exported_page(file: SourceFile, front: Mapping[str, Any], body: str) -> Reading:
    # The note's own text may quote the marker, so the last one counts.
    marker = max(_GENERATED.finditer(body), key=re.Match.start, default=None)
    if not (content := body[: marker.start() if marker else None].strip()):
        return Reading(passed_over="empty")
    original = json_fields.text(front, ORIGINAL_ID)
    fields, doubts = _front_matter_fields(parse(file), front)
    draft = Draft(
        **fields,
        # The part gives the page its own id, so that it never replaces the note that it was
        # exported from.
        part="page",
        content=content,
        attributes={ORIGINAL_ID: original},
        citations=(
            Citation(target=original, type="relates_to", quote=f"{ORIGINAL_ID}: {original}"),
        ),
    )
    cited = [c.model_copy(update={"quote": c.target}) for c in _wikilinks(body, file)]
    return Reading([_with_tags_and_links(draft, _tags(front), cited)], doubts=doubts)


def _tags(front: Mapping[str, Any]) -> list[str]:
    value = front.get("tags") or front.get("tag")
    written = re.split(r"[,\s]+", value) if isinstance(value, str) else json_fields.items(value)
    tags = (json_fields.text(item).lstrip("#") for item in written)
    return [first_characters(tag, _MAX_TITLE) for tag in tags if tag]


def _wikilinks(text: str, file: SourceFile) -> list[Citation]:
    cited: dict[str, Citation] = {}
    for link in _WIKILINK.finditer(text):
        name = link[1].strip().removesuffix(".md")
        # A link to a page that does not exist yet is matched by the end of its path once it does.
        target = (file.vault or {}).get(name.casefold(), f"{name}.md")
        if not _ATTACHMENT.search(name) and target != str(file.path):
            quote = links.quote_around(text, *link.span())
            cited.setdefault(target, Citation(target=f"./{target}", quote=quote))
        if len(cited) == links.MAX_LINKS:
            break
    return list(cited.values())


def _with_tags_and_links(draft: Draft, tags: list[str], citations: list[Citation]) -> Draft:
    known = {citation.target for citation in draft.citations}
    added = [c for c in citations if c.target.removeprefix("./") not in known]
    every = tuple(dict.fromkeys([*draft.tags, *tags]))[:_MAX_TAGS]
    return draft.model_copy(update={"tags": every, "citations": (*draft.citations, *added)})


READER = Reader("documents", accepts, read)
