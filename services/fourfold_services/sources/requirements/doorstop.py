"""Doorstop keeps one item in each YAML file, and names the file for it."""

import re

from fourfold_services.sources import loose, yamls
from fourfold_services.sources.documents.outline import plain
from fourfold_services.sources.files import Reading, SourceFile
from fourfold_services.sources.requirements.items import Item, draft_of, parent

_NO = ("false", "no", "off")


def read(file: SourceFile) -> Reading:
    if file.path.name == ".doorstop.yml":
        return Reading(passed_over="Doorstop's settings")
    keys = set(re.findall(r"^(\w+):", file.text, re.M))
    if "text" not in keys or not keys & {"normative", "reviewed", "derived"}:
        return Reading()
    fields = yamls.documents(file.text)[0]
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
    return Reading([draft_of(item, file).model_copy(update={"part": "item"})])
