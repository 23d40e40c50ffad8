"""The review queue: what is waiting for a person's verdict, most important first."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from fourfold.graph.view import View
from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Link, Note, Record
from fourfold.model.replies import Brief
from fourfold.retrieval.briefs import brief
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.schema.link_building import gist
from fourfold.schema.link_types import LINKS
from fourfold.stores.records import ALL, Filter

Topic = Literal["finding", "link", "suggestion", "subject"]

# These weights, like the `review_weight` of each kind, link type and finding, were chosen and not
# measured. A finding says that something is wrong today, so it outranks every link. A link's
# importance depends on the notes at its ends and on its confidence.
_PAST_WEIGHT = 0.3
#: A suggestion is the viewer's own, and nobody can find it until it is kept.
_SUGGESTION_WEIGHT = 1.6
_SUBJECT_WEIGHT = 0.25


class ReviewItem(Record):
    topic: Topic
    notes: tuple[Brief, ...]
    """A finding's note and what stands against it, a link's source and target, or a suggestion."""
    finding: Finding | None = None
    link: Link | None = None


class ReviewQueue(Record):
    matters: tuple[ReviewItem, ...]
    counts: dict[Topic, int]
    """The number of waiting items by topic, regardless of the topic and limit asked for."""


_WeightedItem = tuple[float, Topic, list[Note], Finding | Link | None]


def review_queue(view: View, topic: Topic | None, limit: int) -> ReviewQueue:
    waiting = [*_findings(view), *_links(view), *_suggestions(view)]
    waiting.sort(key=lambda one: (-one[0], -max(note.at for note in one[2]).timestamp()))
    chosen = [one for one in waiting if topic in (None, one[1])][:limit]
    matters = (
        ReviewItem(
            topic=its,
            notes=tuple(map(_summary, notes)),
            finding=record if isinstance(record, Finding) else None,
            link=record if isinstance(record, Link) else None,
        )
        for _, its, notes, record in chosen
    )
    return ReviewQueue(matters=tuple(matters), counts=Counter(one[1] for one in waiting))


def _summary(note: Note) -> Brief:
    """Return a note's summary. A document opens with its date and status, so its gist is used."""
    return brief(note).but(passage=gist(note)) if note.path else brief(note)


def _findings(view: View) -> Iterator[_WeightedItem]:
    for finding in view.findings(None):
        if finding.state == "open":
            notes = list(view.notes([finding.note, *finding.against]).values())
            yield DETECTORS[finding.type].review_weight, "finding", notes, finding


def _links(view: View) -> Iterator[_WeightedItem]:
    stored = list(view.all_stored_links())
    joined = {link.ends for link in stored if link.state == "accepted"}
    # Two notes that are joined already need no second link, unless it says that they conflict.
    doubtful = view.visible(
        link
        for link in stored
        if link.state == "proposed" and (link.type == "conflicts_with" or link.ends not in joined)
    )
    for link in doubtful:
        ends = list(view.notes([link.source, link.target]).values())
        if not all(note.current if note.kind == "subject" else note.recalled for note in ends):
            continue
        if any(note.kind == "subject" for note in ends):
            yield _SUBJECT_WEIGHT, "subject", ends, link
        else:
            weight = _note_weight(ends[0]) * _note_weight(ends[1]) * LINKS[link.type].review_weight
            yield weight * link.confidence, "link", ends, link


def _note_weight(note: Note) -> float:
    return KINDS[note.kind].review_weight * (1 if note.current else _PAST_WEIGHT)


def _suggestions(view: View) -> Iterator[_WeightedItem]:
    for domain in view.scope.domains:
        ids = view.newest(Filter(domain, ("suggestion",)), ALL)
        for note in view.notes(ids).values():
            if note.current:
                yield _SUGGESTION_WEIGHT, "suggestion", [note], None
