"""The starting notes of a traversal, and how to find them for a note, a file or a folder."""

import math
import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fourfold.graph.view import View
from fourfold.model.applicability import places_of
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.retrieval.question import Period
from fourfold.retrieval.scoring import Hit
from fourfold.schema import link_building
from fourfold.schema.domains.declaration import GENERAL_KINDS, MUTED_TAGS
from fourfold.schema.keys import touches_key
from fourfold.text.words import replace_surrogates

#: Multiplies the score of an event outside the period that was asked about.
_OUTSIDE_PERIOD = 0.65
#: How many of a file's newest commits are read, and how many of the most informative are kept.
_FILE_HISTORY, _FILE_COMMITS = 300, 12

Rescorer = Callable[[Iterable[Hit]], dict[str, Hit]]


@dataclass(slots=True)
class Starts:
    hits: dict[str, Hit] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    """Links that follow from paths, and so are not stored."""
    period: Period | None = None
    anchor: str | None = None
    """The note that was asked about, which heads the answer."""
    by_passage: bool = False
    """The hits are ranked by how well one passage of each explains."""
    rescore: Rescorer | None = None
    """Scores further hits on the same scale as these."""

    def timeliness(self, note: Note) -> float:
        """Return the factor for a note's score that depends on whether it is in the period asked
        about."""
        lasting = KINDS[note.kind].is_timeless
        return (
            1 if lasting or self.period is None or self.period.holds(note.at) else _OUTSIDE_PERIOD
        )


def from_note(view: View, note: Note) -> Starts:
    starts = Starts({note.id: Hit(note, 1, named=True)}, anchor=note.id)
    if note.path and note.kind in ("module", "config", *GENERAL_KINDS):
        add_history(view, starts, note.path, note, 1)
    return starts


def from_path(view: View, path: str, repo: str | None) -> Starts:
    """Return the starts for a folder, or for a file that has no note of its own."""
    starts = Starts()
    add_history(view, starts, posixpath.normpath(replace_surrogates(path)), None, 1, repo)
    return starts


def add_history(
    view: View, starts: Starts, path: str, file: Note | None, weight: float, repo: str | None = None
) -> None:
    """Add the notes that best explain a file: its first commit, then focused, well-explained
    ones."""
    paths = [path, *(file.strings("former_paths") if file else [])]
    found = view.lookup([touches_key(p) for p in paths], _FILE_HISTORY)
    touching = list(view.notes(id for ids in found.values() for id in ids).values())
    wanted_repo = file.repo if file else repo
    notes = [
        n for n in touching if any(place.repo in (wanted_repo, None) for place in places_of(n))
    ]
    notes = notes or ([] if file else touching)
    notes = [n for n in notes if n.kind != "module" and (file is None or n.id != file.id)]
    refused = (
        {k.other(file.id) for k in view.links([file.id]) if k.state == "rejected"} if file else ()
    )
    notes = [note for note in notes if note.id not in refused]
    first = min(notes, key=lambda note: note.at, default=None)
    value = {n.id: _informativeness(n) + (0.25 if n is first else 0) for n in notes}
    for note in sorted(notes, key=lambda n: (value[n.id], n.at), reverse=True)[:_FILE_COMMITS]:
        if note.id not in starts.hits or starts.hits[note.id].score < weight * value[note.id]:
            starts.hits[note.id] = Hit(note, weight * min(0.95, value[note.id]), named=True)
        if file:
            touched = next((p for p in paths if p in note.strings("paths")), path)
            verb = "changes" if note.kind == "commit" else "concerns"
            starts.links.append(
                link_building.make_link(
                    (note, file, "relates_to"),
                    f"the {note.kind} {verb} {touched}",
                    "reference",
                    0.8,
                )
            )


def _informativeness(note: Note) -> float:
    explained = min(1, len(note.content.split()) / 60)
    focus = 1 / (1 + math.log10(max(1, len(note.strings("paths")))))
    muted = not MUTED_TAGS.isdisjoint(note.tags)
    return (0.35 + 0.2 * explained + 0.2 * focus) * (0.4 if muted else 1)
