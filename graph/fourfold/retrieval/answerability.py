"""Decides whether a project's notes answer a question at all. Some note is always the nearest."""

import re
from collections.abc import Iterable

from fourfold.graph.view import EVERY_NOTE
from fourfold.retrieval.query import Query, QueryContext
from fourfold.retrieval.scoring import Hit
from fourfold.retrieval.unknown_words import unknown_words

#: Below this, the best match is no better than the best match of a question about something else.
_ANSWERABLE, _ANSWERABLE_WITHOUT_ITS_NAME = 0.2, 0.36
#: A project with this many files and commits has used the name of everything that it has, and has a
#: passable match for any question.
_WELL_READ = 300
#: What follows these words was not chosen, so the project need never have named it.
_ALTERNATIVE = re.compile(r"\b(?:instead of|rather than|and not|but not|why not|over)\b.*", re.I)
_NEVER, _MOST_NAMED = "No note mentions ", 5


def is_answerable(context: QueryContext, query: Query, hits: dict[str, Hit]) -> bool:
    """Return whether the best hit is good enough, and give notice of what no note mentions."""
    best_match = max((hit.score for hit in hits.values() if hit.relevant), default=0)
    if query.is_task:
        return best_match >= _ANSWERABLE or (query.vector is None and best_match > 0)
    unknown = unknown_words(context.view, query, hits)
    if query.vector is None:
        answerable = best_match > 0
    else:
        answerable = best_match >= (_ANSWERABLE_WITHOUT_ITS_NAME if unknown.names else _ANSWERABLE)
    if query.counts.of(EVERY_NOTE, "code") >= _WELL_READ:
        presumed = _ALTERNATIVE.sub("", query.text)
        answerable &= not any(name in presumed for name in unknown.names)
    if never := unknown.names or (() if answerable else unknown.words):
        context.notices.append(f"{_NEVER}{', '.join(never[:_MOST_NAMED])}.")
    return answerable


def unmentioned_words(notices: Iterable[str]) -> list[str]:
    """Return the words of which an answer's notices say that no note mentions them."""
    lists = (notice[len(_NEVER) : -1] for notice in notices if notice.startswith(_NEVER))
    return [word for listed in lists for word in listed.split(", ")]
