"""Reads Doorstop items. Each is one YAML or Markdown file, whose name is the item's id."""

import re

from fourfold_services.sources import json_fields, yaml_loading
from fourfold_services.sources.documents.outline import FRONT_MATTER, plain_text
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements.items import RequirementItem, draft_of, parent_citation

_NO = ("false", "no", "off", "n", "0")
_YES = ("true", "yes", "on", "y", "1", "")
_OWN_FIELDS = {"normative", "reviewed", "derived"}
_HEADER = re.compile(r"\s*#[ \t]+(.*)")


def read(file: SourceFile) -> Reading:
    if file.path.name == ".doorstop.yml":
        return Reading(passed_over="Doorstop's settings")
    keys = _keys(file.text)
    if "text" not in keys or not keys & _OWN_FIELDS:
        return Reading()
    return _read_item(yaml_loading.load_documents(file.text)[0], file)


def read_markdown(file: SourceFile) -> Reading | None:
    """Read a Markdown item, or return None for any other document.

    The item's text follows the front matter, and its first heading is Doorstop's `header`.
    """
    if not (front := FRONT_MATTER.match(file.text)):
        return None
    keys = _keys(front[2])
    # One such field proves nothing: any page may say that it was reviewed, or is normative.
    if not keys & _OWN_FIELDS or len(keys & {*_OWN_FIELDS, "active", "level", "links"}) < 3:
        return None
    body = file.text[front.end() :]
    header = _HEADER.match(body)
    text_fields = {"header": header[1], "text": body[header.end() :]} if header else {"text": body}
    return _read_item(
        json_fields.mapping(yaml_loading.load_documents(front[2])[0]) | text_fields, file
    )


def _keys(text: str) -> set[str]:
    return set(re.findall(r"^(\w+):", text, re.M))


def _read_item(fields: object, file: SourceFile) -> Reading:
    text = json_fields.text(fields, "text")
    if json_fields.text(fields, "normative").lower() in _NO or not text:
        return Reading(passed_over="a Doorstop item that is empty or not normative")
    links = json_fields.items(fields, "links")
    item = RequirementItem(
        title=json_fields.text(fields, "header") or plain_text(text.partition("\n\n")[0]),
        text=text,
        ref=file.path.stem,
        dropped=json_fields.text(fields, "active").lower() in _NO,
        citations=[
            parent_citation(ref)
            for link in links
            for ref in json_fields.mapping(link) or [json_fields.text(link)]
            if ref
        ],
    )
    doubts = [
        f"took `{name}: {value:.40}` as true; write true or false"
        for name in ("active", "normative")
        if (value := json_fields.text(fields, name)).lower() not in _NO + _YES
    ]
    return Reading([draft_of(item, file).model_copy(update={"part": "item"})], doubts=doubts)


READER = Reader("configuration", yaml_loading.accepts, read)
