"""One page of the review queue, with its filters, groups and counts."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from fourfold.model.records import Finding, Link, Note, Record
from fourfold.model.replies import Brief
from fourfold.model.verdicts import fingerprint
from fourfold.retrieval.briefs import brief, brief_without_text
from fourfold.retrieval.surveys.link_effects import Effect
from fourfold.retrieval.surveys.review_ranking import Topic, Waiting
from fourfold.schema.link_building import gist


class Group(Record):
    """The waiting links, or findings, of one type between one note and notes of one kind."""

    id: str
    note: str
    size: int


class ReviewItem(Record):
    id: str
    topic: Topic
    notes: tuple[Brief, ...]
    """A finding's note and those against it, the pair of a link or dispute, or a suggestion."""
    finding: Finding | None = None
    link: Link | None = None
    reason: str | None = None
    """For a dispute, why a dream cannot settle it."""
    effect: Effect
    """What a verdict would change: a warning, an answer, or little."""
    stake: str
    """The same as a sentence. It is empty for a minor item."""
    group: Group | None = None
    """The largest group that it is in."""
    seen: str
    """Give this with the verdict, which is then refused if the item has changed."""


class ReviewQueue(Record):
    matters: tuple[ReviewItem, ...]
    """Most important first."""
    total: int
    """How many items pass the filters."""
    counts: dict[Topic, int]
    effects: dict[Effect, int]
    types: dict[str, int]
    """These three count all the waiting items, whatever the filters and the limit."""


@dataclass(frozen=True, slots=True)
class QueueFilter:
    topic: Topic | None
    effect: Effect | None
    type: str | None
    words: str
    group: str | None

    def admits(self, one: Waiting) -> bool:
        return (
            self.topic in (None, one.topic)
            and self.effect in (None, one.stake.effect)
            and self.type in (None, one.type)
            and (self.group is None or self.group in one.groups)
            and (not self.words or self._has_words(one.notes))
        )

    def _has_words(self, notes: list[Note]) -> bool:
        names = " ".join(f"{n.id} {n.ref or ''} {n.path or ''} {n.title}" for n in notes).casefold()
        return all(word in names for word in self.words.casefold().split())


def review_queue(
    waiting: list[Waiting], wanted: QueueFilter, page: slice, also: Collection[str]
) -> ReviewQueue:
    passing = [one for one in waiting if wanted.admits(one)]
    shown = passing[page]
    if further := set(also) - {one.id for one in shown}:
        shown += [one for one in waiting if one.id in further]
    sizes = Counter(group for one in waiting for group in one.groups)
    return ReviewQueue(
        matters=tuple(_item(one, sizes, wanted.group) for one in shown),
        total=len(passing),
        counts=Counter(one.topic for one in waiting),
        effects=Counter(one.stake.effect for one in waiting),
        types=Counter(one.type for one in waiting if one.type),
    )


def _item(one: Waiting, sizes: Counter[str], asked: str | None) -> ReviewItem:
    groups = [Group(id=id, note=note.id, size=sizes[id]) for id, note in one.groups.items()]
    group = max(groups, key=lambda group: (group.id == asked, group.size), default=None)
    return ReviewItem(
        id=one.id,
        topic=one.topic,
        notes=tuple(map(_summary, one.notes)),
        finding=one.record if isinstance(one.record, Finding) else None,
        link=one.record if isinstance(one.record, Link) else None,
        reason=one.reason,
        effect=one.stake.effect,
        stake=one.stake.sentence,
        group=group if group and (group.size > 1 or group.id == asked) else None,
        seen=_fingerprint(one),
    )


def _fingerprint(one: Waiting) -> str:
    if isinstance(one.record, Finding):
        return fingerprint(one.notes, [one.record])
    ends = {note.id for note in one.notes}
    between = (link for link in one.view.cached_links([one.notes[0].id]) if link.ends == ends)
    return fingerprint(one.notes, one.view.visible(between))


def _summary(note: Note) -> Brief:
    """Return a note's summary. A document opens with its date and status, so its gist is used."""
    return brief_without_text(note).but(passage=gist(note)) if note.path else brief(note)
