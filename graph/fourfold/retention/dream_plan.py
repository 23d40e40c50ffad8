"""Which notes a dream merges, which give way to another, and which it leaves to a person."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from fourfold.model.applicability import PLACES, places_of, topics_of
from fourfold.model.records import Link, Note
from fourfold.retention.claims import relations
from fourfold.schema.keys import is_remark
from fourfold.schema.link_reasons import prose
from fourfold.text.statements import repeats, statement

#: From the narrowest. A personal note holds in every project, but binds nobody else.
_SCOPES = ("task", "personal", "repository", "project")
#: Two notes from one sitting may be a slip as easily as a change.
_LATER = timedelta(hours=1)
#: Notes with no value of one of these in common are about different things, whatever their words.
_ABOUT = ("paths", "service", "environment", "subjects")
#: Says how a note was captured, not what it is about.
_OVERHEARD = "overheard"


@dataclass(frozen=True, slots=True)
class DreamPlan:
    action: Literal["merged", "superseded", "queued"]
    kept: Note
    other: Note
    reason: str


def may_consolidate(note: Note) -> bool:
    """What has a source of its own, or a place in a conversation, is not a dream's to retire."""
    sourced = note.ref or note.url or note.strings("branch")
    in_sequence = note.strings("thread") and note.source != "capture"
    written = is_remark(note, note.kind) and note.kind != "blocker" and not (sourced or in_sequence)
    return written and note.current and note.recalled


def settle(
    notes: Iterable[Note],
    lasts: Callable[[Note], bool],
    rulings: Callable[[Note, Note], list[Link] | None],
) -> Iterator[DreamPlan]:
    """`rulings` gives what agents and people have said of a pair; None if a dream was undone."""
    circles: dict[Hashable, list[Note]] = defaultdict(list)
    for note in notes:
        circles[note.domain, note.kind, note.private and note.author].append(note)
    for circle in circles.values():
        merges = list(_merges(circle, lasts, rulings))
        yield from merges
        gone = {merge.other.id for merge in merges}
        left = {note.id: note for note in circle if note.id not in gone}
        for merge in merges:  # A statement is as recent as its latest duplicate.
            kept = left[merge.kept.id]
            left[kept.id] = kept.but(at=max(kept.at, merge.other.at))
        yield from _rivalries(left, rulings)


def _merges(
    notes: list[Note],
    lasts: Callable[[Note], bool],
    rulings: Callable[[Note, Note], list[Link] | None],
) -> Iterator[DreamPlan]:
    claims = {note.id: statement(prose(note)) for note in notes}

    def worth(note: Note) -> tuple[object, ...]:
        return lasts(note), bool(claims[note.id].reason), _authority(note), note.at, note.id

    survivors: dict[Hashable, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=worth, reverse=True):
        alike = survivors[claims[note.id].words, _breadth(note), _place(note), _about(note)]
        takers = (k for k in alike if repeats(claims[k.id], claims[note.id]))
        kept = next((k for k in takers if _is_free(rulings(k, note))), None)
        if kept and note.stage != "pinned" and _authority(kept) >= _authority(note):
            yield DreamPlan("merged", kept, note, "it says the same")
        else:
            alike.append(note)


def _rivalries(
    notes: dict[str, Note], rulings: Callable[[Note, Note], list[Link] | None]
) -> Iterator[DreamPlan]:
    outcomes: list[DreamPlan] = []
    for pair, relation in relations({id: statement(prose(n)) for id, n in notes.items()}).items():
        a, b = sorted((notes[id] for id in pair), key=_rank, reverse=True)
        ruled = rulings(a, b) if _meet(a, b) else None
        if not _is_free(ruled):
            outcomes += _carried_out(ruled or [], notes)
        elif relation == "contradicts" and a.kind == "fact":
            outcomes.append(_weighed(a, b))
        else:
            outcomes.append(DreamPlan("queued", a, b, f"one {relation} the other"))
    # The strongest speak first, and a note that has given way has no further say.
    outcomes.sort(key=lambda one: (one.action != "queued", _rank(one.kept)), reverse=True)
    gone: set[str] = set()
    for outcome in outcomes:
        if gone.isdisjoint((outcome.kept.id, outcome.other.id)):
            gone.update([] if outcome.action == "queued" else [outcome.other.id])
            yield outcome


def _weighed(ahead: Note, behind: Note) -> DreamPlan:
    """By authority, then scope, then recency."""

    def queued(why: str) -> DreamPlan:
        return DreamPlan("queued", ahead, behind, f"they contradict each other, and {why}")

    labels = [({*note.tags} - {_OVERHEARD}, note.repo) for note in (ahead, behind)]
    if _about(ahead) != _about(behind) or labels[0] != labels[1]:
        return DreamPlan(
            "queued", ahead, behind, "one may contradict the other, or apply elsewhere"
        )
    if behind.stage == "pinned":
        return queued("both are pinned")
    if _breadth(ahead) < _breadth(behind):
        return queued("the one with more authority has the narrower scope")
    if _authority(ahead) > _authority(behind):
        why = "is pinned" if ahead.stage == "pinned" else "a person stated"
    elif _breadth(ahead) > _breadth(behind):
        if behind.at > ahead.at:
            return queued("the later, narrower one may be an exception")
        why = "has the wider scope"
    elif ahead.at - behind.at >= _LATER:
        why = "is more recent"
    else:
        return queued("neither has more authority, a wider scope or a clearly later date")
    return DreamPlan("superseded", ahead, behind, f"it contradicts a fact that {why}")


def _carried_out(ruled: list[Link], notes: dict[str, Note]) -> Iterator[DreamPlan]:
    """A verdict on a queued pair that has not yet had its effect."""
    for link in (link for link in ruled if link.state == "accepted"):
        kept, other, why = notes[link.source], notes[link.target], f"the {link.origin} said so"
        if link.type == "consolidated_from":
            yield DreamPlan("merged", kept, other, why)
        elif link.type == "supersedes":
            yield DreamPlan("superseded", kept, other, why)


def _is_free(ruled: list[Link] | None) -> bool:
    return ruled == []


def _meet(a: Note, b: Note) -> bool:
    """Whether there is anywhere that both would hold."""
    apart = any(x != y for x, y in zip(_place(a), _place(b), strict=False))
    ours, theirs = topics_of(a), topics_of(b)
    stated = ((ours.get(name), theirs.get(name)) for name in _ABOUT)
    return not apart and not any(x and y and x.isdisjoint(y) for x, y in stated)


def _about(note: Note) -> Hashable:
    """A path names a file of one repository."""
    several = PLACES in note.attributes
    places = [(p.scope, p.repo, bool(p.paths)) for p in places_of(note) if several or p.paths]
    return frozenset(topics_of(note).items()), frozenset(places)


def _place(note: Note) -> tuple[object, ...]:
    if _scope(note) == "task":
        return note.repo, tuple(note.strings("thread"))
    return (note.repo,) if _scope(note) == "repository" else ()


def _scope(note: Note) -> str:
    stated = note.attributes.get("scope")
    return str(stated) if stated in _SCOPES else "repository" if note.repo else "project"


def _breadth(note: Note) -> int:
    return _SCOPES.index(_scope(note))


def _authority(note: Note) -> int:
    by = note.attributes.get("by") or ("person" if note.source == "cli" else "agent")
    return 2 if note.stage == "pinned" else int(by == "person")


def _rank(note: Note) -> tuple[object, ...]:
    return _authority(note), _breadth(note), note.at, note.id
