"""Obsidian's pages, with their front matter, tags and wikilinks, and Fourfold's exports."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, get_args

from fourfold.errors import InputError
from fourfold.model.drafts import Citation, Draft
from fourfold.model.vocabulary import ASIDE_KINDS, Status
from fourfold.schema.domains import DOMAINS
from fourfold_services.sources import loose, yamls
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.documents import dates, genres, links, status
from fourfold_services.sources.documents.outline import FRONT_MATTER, Document, parse
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.notes import conventions

#: The attribute that holds the id of the note that a page was exported from.
ORIGINAL = "fourfold_id"

_GENERATED = re.compile(r"^<!--\s*fourfold:generated\s*-->[ \t]*$", re.M)
_WIKILINK = re.compile(r"\[\[(?![\s:])([^\[\]|#^\n]{1,300}?)\\?(?:[#^|][^\[\]\n]{0,300})?\]\]")
_TAG = re.compile(r"(?<!\S)#(?![\da-fA-F]{6}\b)(?=[\w/-]*[^\W\d])([\w/-]{1,100})")
_INLINE_CODE = re.compile(r"`[^`\n]*`")
#: In code, `%%` opens no comment.
_CODE_OR_COMMENT = re.compile(r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*`)|%%.*?%%", re.S)
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|canvas|excalidraw)$", re.I)
_TITLE = 300
_MOST_TAGS = 100


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".md" and not conventions.accepts(path)


def read(file: SourceFile) -> Reading:
    """A page that is a record, a post-mortem or a specification is read as that."""
    if file.vault is None and "[[" not in file.text and ORIGINAL not in file.text:
        return Reading()
    front, body, slips = _split(file.text)
    if loose.text(front, ORIGINAL):
        return _exported(file, front, body)
    file = replace(file, text=_CODE_OR_COMMENT.sub(lambda m: m["code"] or "", file.text))
    document = parse(file)
    prose = _INLINE_CODE.sub(" ", document.prose)
    if file.vault is None and not _WIKILINK.search(prose):
        return Reading()
    reading = genres.read(file)
    if document.text.strip() and (_kind(front) or reading.passed_over in genres.ORDINARY):
        reading = _page(document, front)
    tags = [*_tags(front), *_TAG.findall(prose)]
    stated = "\n".join(loose.text(item) for value in front.values() for item in loose.items(value))
    drafts = [
        _with(
            draft, tags, _wikilinks(draft.content if draft.part else f"{prose}\n\n{stated}", file)
        )
        for draft in reading.drafts
    ]
    return replace(reading, drafts=drafts, doubts=[*slips, *reading.doubts])


def _split(text: str) -> tuple[dict[str, Any], str, list[str]]:
    """The front matter, the text below it, and why the front matter could not be read."""
    if not (front := FRONT_MATTER.match(text)):
        return {}, text, []
    try:
        fields = loose.table(next(iter(yamls.documents(front[2])), None))
    except InputError as error:
        if ORIGINAL in front[2]:
            raise
        return {}, text[front.end() :], [f"its front matter was left out: {error}"]
    return {name.lower(): value for name, value in fields.items()}, text[front.end() :], []


def _kind(front: Mapping[str, Any]) -> dict[str, str]:
    """The domain and kind that the front matter gives, if Fourfold has them."""
    domain, kind = (loose.text(front, name).lower() for name in ("domain", "kind"))
    fitting = [
        n for n, d in DOMAINS.items() if kind in d.kinds and (domain not in DOMAINS or n == domain)
    ]
    if not fitting or kind in ASIDE_KINDS:
        return {}
    return {"domain": "architecture" if "architecture" in fitting else fitting[0], "kind": kind}


def _stated(document: Document, front: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The fields that the front matter gives, and what of it could not be read."""
    file, doubts = document.file, list[str]()
    state = loose.text(front, "status").lower() or "active"
    if state not in get_args(Status):
        state = status.status_of(document) or "active"
        doubts += status.doubts_about(document, state)
    name = next((name for name in ("at", "date", "created") if loose.text(front, name)), "at")
    at = loose.time(front, name)
    if at is None and (written := loose.text(front, name)):
        date = dates.first_date(written, file.created)
        at = date.day if date else None
        doubts += dates.doubts_about(date, [written], file.created)
    fields = {
        "domain": "architecture",
        "kind": "fact",
        **_kind(front),
        "title": clip(loose.text(front, "title") or file.path.stem, _TITLE),
        "status": state,
        "at": at or file.created,
        "ref": loose.text(front, "ref"),
    }
    return fields, doubts


def _page(document: Document, front: Mapping[str, Any]) -> Reading:
    aliases = [alias for item in loose.items(front, "aliases") if (alias := loose.text(item))]
    title = {"title": clip(document.title, _TITLE)} if document.head[-1].level == 1 else {}
    fields, doubts = _stated(document, front)
    draft = Draft(
        **fields | title,
        content=document.text,
        context=clip(f"Also called {', '.join(aliases)}.", _TITLE) if aliases else "",
        citations=links.with_links(document),
    )
    return Reading([draft], doubts=doubts)


def _exported(file: SourceFile, front: Mapping[str, Any], body: str) -> Reading:
    # The note's own text may quote the marker, so the last one counts.
    marker = max(_GENERATED.finditer(body), key=re.Match.start, default=None)
    if not (content := body[: marker.start() if marker else None].strip()):
        return Reading(passed_over="empty")
    original = loose.text(front, ORIGINAL)
    fields, doubts = _stated(parse(file), front)
    draft = Draft(
        **fields,
        # With a part, not even a commit's page takes the place of the note that it came from.
        part="page",
        content=content,
        attributes={ORIGINAL: original},
        citations=(Citation(target=original, type="relates_to", quote=f"{ORIGINAL}: {original}"),),
    )
    cited = [c.model_copy(update={"quote": c.target}) for c in _wikilinks(body, file)]
    return Reading([_with(draft, _tags(front), cited)], doubts=doubts)


def _tags(front: Mapping[str, Any]) -> list[str]:
    value = front.get("tags") or front.get("tag")
    written = re.split(r"[,\s]+", value) if isinstance(value, str) else loose.items(value)
    tags = (loose.text(item).lstrip("#") for item in written)
    return [first_characters(tag, _TITLE) for tag in tags if tag]


def _wikilinks(text: str, file: SourceFile) -> list[Citation]:
    cited: dict[str, Citation] = {}
    for link in _WIKILINK.finditer(text):
        name = link[1].strip().removesuffix(".md")
        # A page that does not exist yet is found by the end of its path when it arrives.
        target = (file.vault or {}).get(name.casefold(), f"{name}.md")
        if not _ATTACHMENT.search(name) and target != str(file.path):
            quote = links.quote_around(text, *link.span())
            cited.setdefault(target, Citation(target=f"./{target}", quote=quote))
        if len(cited) == links.MAX_LINKS:
            break
    return list(cited.values())


def _with(draft: Draft, tags: list[str], citations: list[Citation]) -> Draft:
    known = {citation.target for citation in draft.citations}
    added = [c for c in citations if c.target.removeprefix("./") not in known]
    every = tuple(dict.fromkeys([*draft.tags, *tags]))[:_MOST_TAGS]
    return draft.model_copy(update={"tags": every, "citations": (*draft.citations, *added)})


READER = Reader("documents", accepts, read)
