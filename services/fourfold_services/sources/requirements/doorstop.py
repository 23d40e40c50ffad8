"""Doorstop keeps one item in each YAML or Markdown file, and names the file for it."""

import re

from fourfold_services.sources import loose, yamls
from fourfold_services.sources.documents.outline import FRONT_MATTER, plain
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements.items import Item, draft_of, parent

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
    return _item(yamls.documents(file.text)[0], file)


def read_markdown(file: SourceFile) -> Reading | None:
    """None for any other document. The text follows the front matter, and its title is `header`."""
    if not (front := FRONT_MATTER.match(file.text)):
        return None
    keys = _keys(front[2])
    # Any page may say that it was reviewed, and a standard that it is normative.
    if not keys & _OWN_FIELDS or len(keys & {*_OWN_FIELDS, "active", "level", "links"}) < 3:
        return None
    body = file.text[front.end() :]
    header = _HEADER.match(body)
    said = {"header": header[1], "text": body[header.end() :]} if header else {"text": body}
    return _item(loose.table(yamls.documents(front[2])[0]) | said, file)


def _keys(text: str) -> set[str]:
    return set(re.findall(r"^(\w+):", text, re.M))


def _item(fields: object, file: SourceFile) -> Reading:
    text = loose.text(fields, "text")
    if loose.text(fields, "normative").lower() in _NO or not text:
        return Reading(passed_over="a Doorstop item that is empty or not normative")
    links = loose.items(fields, "links")
    item = Item(
        title=loose.text(fields, "header") or plain(text.partition("\n\n")[0]),
        text=text,
        ref=file.path.stem,
        dropped=loose.text(fields, "active").lower() in _NO,
        citations=[
            parent(ref) for link in links for ref in loose.table(link) or [loose.text(link)] if ref
        ],
    )
    doubts = [
        f"took `{name}: {value:.40}` as true; write true or false"
        for name in ("active", "normative")
        if (value := loose.text(fields, name)).lower() not in _NO + _YES
    ]
    return Reading([draft_of(item, file).model_copy(update={"part": "item"})], doubts=doubts)


READER = Reader("configuration", yamls.accepts, read)
