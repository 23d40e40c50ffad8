"""The newest notes that tell of something that happened."""

import re
from datetime import datetime

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.retrieval.briefs import brief_without_text
from fourfold.schema.domains import DOMAINS
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.stores.records import Filter

#: A comment or a test's result is news only together with what it is about.
_REPLIES = ("review", "test_result")
#: Bots may have made most of a kind's newest notes, so this many are read.
_READ = 60
_REQUEST_NUMBER = re.compile(r"^Merge \S*#\d+: | \([#!]\d+\)$")


def recent_notes(view: View, now: datetime, limit: int) -> list[Brief]:
    ids = (
        id
        for domain in DOMAINS.values()
        for kind in domain.kinds
        if kind not in _REPLIES
        for id in view.newest(view.limit_to_scope(Filter(domain.name, (kind,), None, now)), _READ)
    )
    found = sorted(filter(_is_news, view.notes(ids).values()), key=lambda n: (n.at, n.id))
    # A commit, its merge and its request often have one title.
    titles: dict[str, Note] = {}
    for note in reversed(found):
        titles.setdefault(_REQUEST_NUMBER.sub("", note.title), note)
    return [brief_without_text(note) for note in list(titles.values())[:limit]]


def _is_news(note: Note) -> bool:
    # A file is dated by its creation, and the commit that created it says more.
    is_file = note.path and note.kind in ("module", "config", "fact")
    is_comment = note.strings("thread") and note.kind == "feedback" and not note.ref
    is_shown = note.listed and MUTED_TAGS.isdisjoint(note.tags)
    return is_shown and not (is_file or is_comment or note.strings("branch"))
