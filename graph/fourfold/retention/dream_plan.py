"""Decides which notes a dream merges, which it supersedes, and which it queues for a person."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from fourfold.model.applicability import PLACES, places_of, topics_of
from fourfold.model.captures import stated_by
from fourfold.model.records import Link, Note
from fourfold.retention.claims import find_relations
from fourfold.schema.keys import is_remark
from fourfold.schema.link_building import full_text
from fourfold.text.statements import parse_statement, repeats

#: Scopes from narrowest to widest. A personal note applies in every project, but to one person.
_SCOPES = ("task", "personal", "repository", "project")
#: Two notes that were written closer together may be a mistake as easily as a change.
_MIN_TIME_APART = timedelta(hours=1)
#: Two notes that both have one of these attributes, with no value in common, are about different
#: things.
_TOPIC_ATTRIBUTES = ("paths", "service", "environment", "subjects")
#: This tag says how a note was captured, not what it is about.
_OVERHEARD = "overheard"


@dataclass(frozen=True, slots=True)
class DreamPlan:
    action: Literal["merged", "superseded", "queued"]
    kept: Note
    other: Note
    reason: str


def may_consolidate(note: Note) -> bool:
    """Whether a dream may merge or supersede the note.

    It may not if the note has a source of its own or is part of a conversation.
    """
    sourced = note.ref or note.url or note.strings("branch")
    in_sequence = note.strings("thread") and note.source != "capture"
    written = is_remark(note, note.kind) and note.kind != "blocker" and not (sourced or in_sequence)
    return written and note.current and note.recalled


def plan_dream(
    notes: Iterable[Note],
    is_permanent: Callable[[Note], bool],
    verdicts_on: Callable[[Note, Note], list[Link] | None],
) -> Iterator[DreamPlan]:
    """Yield what a dream should do with each pair of duplicate or contradictory notes.

    Args:
        notes: The notes that may be consolidated.
        is_permanent: Whether a note never fades.
        verdicts_on: Returns the links that agents and people have ruled on for a pair, or None if a
            dream about the pair was undone.
    """
    groups: dict[Hashable, list[Note]] = defaultdict(list)
    for note in notes:
        groups[note.domain, note.kind, note.private and note.author].append(note)
    for group in groups.values():
        merges = list(_plan_merges(group, is_permanent, verdicts_on))
        yield from merges
        gone = {merge.other.id for merge in merges}
        left = {note.id: note for note in group if note.id not in gone}
        for merge in merges:  # A statement is as recent as its latest duplicate.
            kept = left[merge.kept.id]
            left[kept.id] = kept.but(at=max(kept.at, merge.other.at))
        yield from _plan_contradictions(left, verdicts_on)


def _plan_merges(
    notes: list[Note],
    is_permanent: Callable[[Note], bool],
    verdicts_on: Callable[[Note, Note], list[Link] | None],
) -> Iterator[DreamPlan]:
    claims = {note.id: parse_statement(full_text(note)) for note in notes}

    def worth(note: Note) -> tuple[object, ...]:
        return is_permanent(note), bool(claims[note.id].reason), _authority(note), note.at, note.id

    survivors: dict[Hashable, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=worth, reverse=True):
        alike = survivors[
            claims[note.id].words, _scope_width(note), _scope_key(note), _topic_key(note)
        ]
        candidates = (k for k in alike if repeats(claims[k.id], claims[note.id]))
        kept = next((k for k in candidates if _has_no_verdict(verdicts_on(k, note))), None)
        if kept and note.stage != "pinned" and _authority(kept) >= _authority(note):
            yield DreamPlan("merged", kept, note, "it says the same")
        else:
            alike.append(note)


def _plan_contradictions(
    notes: dict[str, Note], verdicts_on: Callable[[Note, Note], list[Link] | None]
) -> Iterator[DreamPlan]:
    outcomes: list[DreamPlan] = []
    for pair, relation in find_relations(
        {id: parse_statement(full_text(n)) for id, n in notes.items()}
    ).items():
        a, b = sorted((notes[id] for id in pair), key=_rank, reverse=True)
        ruled = verdicts_on(a, b) if _overlap(a, b) else None
        if not _has_no_verdict(ruled):
            outcomes += _plan_from_verdicts(ruled or [], notes)
        elif relation == "contradicts" and a.kind == "fact":
            outcomes.append(_resolve_contradiction(a, b))
        else:
            outcomes.append(DreamPlan("queued", a, b, f"one {relation} the other"))
    # Apply the outcomes of the highest-ranked notes first. A note that has been merged or
    # superseded takes no part in later ones.
    outcomes.sort(key=lambda one: (one.action != "queued", _rank(one.kept)), reverse=True)
    gone: set[str] = set()
    for outcome in outcomes:
        if gone.isdisjoint((outcome.kept.id, outcome.other.id)):
            gone.update([] if outcome.action == "queued" else [outcome.other.id])
            yield outcome


def _resolve_contradiction(higher: Note, lower: Note) -> DreamPlan:
    """Decide between two contradictory facts by authority, then scope, then recency."""

    def queued(why: str) -> DreamPlan:
        return DreamPlan("queued", higher, lower, f"they contradict each other, and {why}")

    labels = [({*note.tags} - {_OVERHEARD}, note.repo) for note in (higher, lower)]
    if _topic_key(higher) != _topic_key(lower) or labels[0] != labels[1]:
        return DreamPlan(
            "queued", higher, lower, "one may contradict the other, or apply elsewhere"
        )
    if lower.stage == "pinned":
        return queued("both are pinned")
    if _scope_width(higher) < _scope_width(lower):
        return queued("the one with more authority has the narrower scope")
    if _authority(higher) > _authority(lower):
        why = "is pinned" if higher.stage == "pinned" else "a person stated"
    elif _scope_width(higher) > _scope_width(lower):
        if lower.at > higher.at:
            return queued("the later, narrower one may be an exception")
        why = "has the wider scope"
    elif higher.at - lower.at >= _MIN_TIME_APART:
        why = "is more recent"
    else:
        return queued("neither has more authority, a wider scope or a clearly later date")
    return DreamPlan("superseded", higher, lower, f"it contradicts a fact that {why}")


def _plan_from_verdicts(ruled: list[Link], notes: dict[str, Note]) -> Iterator[DreamPlan]:
    """Yield the merges and supersessions that a verdict asked for and that are not yet applied."""
    for link in (link for link in ruled if link.state == "accepted"):
        kept, other, why = notes[link.source], notes[link.target], f"the {link.origin} said so"
        if link.type == "consolidated_from":
            yield DreamPlan("merged", kept, other, why)
        elif link.type == "supersedes":
            yield DreamPlan("superseded", kept, other, why)


def _has_no_verdict(ruled: list[Link] | None) -> bool:
    return ruled == []


def _overlap(a: Note, b: Note) -> bool:
    """Whether there is any place and topic to which both notes apply."""
    apart = any(x != y for x, y in zip(_scope_key(a), _scope_key(b), strict=False))
    ours, theirs = topics_of(a), topics_of(b)
    stated = ((ours.get(name), theirs.get(name)) for name in _TOPIC_ATTRIBUTES)
    return not apart and not any(x and y and x.isdisjoint(y) for x, y in stated)


def _topic_key(note: Note) -> Hashable:
    """Return a key for what a note is about. It includes the repository if the note names paths."""
    several = PLACES in note.attributes
    places = [(p.scope, p.repo, bool(p.paths)) for p in places_of(note) if several or p.paths]
    return frozenset(topics_of(note).items()), frozenset(places)


def _scope_key(note: Note) -> tuple[object, ...]:
    if _scope(note) == "task":
        return note.repo, tuple(note.strings("thread"))
    return (note.repo,) if _scope(note) == "repository" else ()


def _scope(note: Note) -> str:
    stated = note.attributes.get("scope")
    return str(stated) if stated in _SCOPES else "repository" if note.repo else "project"


def _scope_width(note: Note) -> int:
    return _SCOPES.index(_scope(note))


def _authority(note: Note) -> int:
    return 2 if note.stage == "pinned" else int(stated_by(note) == "person")


def _rank(note: Note) -> tuple[object, ...]:
    return _authority(note), _scope_width(note), note.at, note.id
