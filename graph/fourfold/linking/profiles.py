"""A note reduced to what similarity needs."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from fourfold.domains.declaration import GENERAL_KINDS, MUTED_TAGS
from fourfold.linking.reasons import prose
from fourfold.model.entries import Passage
from fourfold.model.records import Note
from fourfold.stores.interface import Vectors
from fourfold.text.quantities import Quantity, quantities
from fourfold.text.words import terms
from fourfold.view import View, WordCounts

#: The long tail of a long document's words adds time and no accuracy.
_KEPT_TERMS = 300
_SOUGHT_TERMS = 10
#: Profiles kept between the batches of one bulk run: about 4 kB each.
_CACHED = 12_000
_MEASURED_KINDS = ("requirement", "decision", "config", "incident", "deploy")


def role_of(domain: str, kind: str) -> str:
    """Notes compete for links with those of their own role."""
    if kind in GENERAL_KINDS:
        return f"{domain} remark"
    return "check" if kind in ("test_result", "review") else kind


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    note: Note
    role: str
    vector: Vectors | None
    """The mean direction of its passages."""
    words: dict[str, float]
    """TF-IDF weights, of unit length."""
    label: dict[str, float]
    """The same for its title and paths alone."""
    sought: tuple[str, ...]
    """The words by which to look for its neighbours."""
    figures: tuple[Quantity, ...]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.note.path or next(iter(self.note.strings("paths")), ""))


class Profiles:
    """Builds profiles, and remembers them for as long as their notes stay the same."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], Profile] = {}

    def of(self, view: View, ids: Iterable[str]) -> dict[str, Profile]:
        """Muted and retired notes have none: only a reference links them."""
        notes = [
            note
            for note in view.notes(ids).values()
            if MUTED_TAGS.isdisjoint(note.tags) and note.status != "retired"
        ]
        found = {n.id: p for n in notes if (p := self._known.pop((n.id, n.version), None))}
        if missing := [note for note in notes if note.id not in found]:
            found |= _build(view, missing)
        self._known |= {(id, p.note.version): p for id, p in found.items() if p.vector is not None}
        for key in list(self._known)[: max(0, len(self._known) - _CACHED)]:
            del self._known[key]
        return {note.id: found[note.id] for note in notes}


def _build(view: View, notes: list[Note]) -> dict[str, Profile]:
    passages: dict[str, list[Passage]] = defaultdict(list)
    for passage in view.store.passages(view.scope.project, [n.id for n in notes], view.scope):
        if passage.position >= 0:
            passages[passage.note].append(passage)
    labels = {note.id: Counter(_label(note)) for note in notes}
    counted = {
        id: label + Counter(term for passage in passages[id] for term in passage.terms.split())
        for id, label in labels.items()
    }
    vocabulary = {term for counts in counted.values() for term in counts}
    frequencies = view.word_counts(vocabulary)
    rarity = {term: frequencies.rarity(term) for term in vocabulary}
    return {
        note.id: _profile(
            note,
            passages[note.id],
            _unit(counted[note.id], rarity),
            _unit(labels[note.id], rarity),
            frequencies,
        )
        for note in notes
    }


def _label(note: Note) -> list[str]:
    paths = note.strings("paths")
    named = [path.rsplit(".", 1)[0] for path in paths] if len(paths) <= 8 else []
    if note.kind != "module":
        named = ["/".join(path.split("/")[-2:]) for path in named]
    title = "" if note.title in paths else note.title
    return terms(" ".join([title, *named, *note.strings("service")]))


def _profile(
    note: Note,
    passages: list[Passage],
    words: dict[str, float],
    label: dict[str, float],
    frequencies: WordCounts,
) -> Profile:
    vectors = [np.frombuffer(p.vector, "<f4") for p in passages if p.vector]
    vector = None
    if vectors and len(vectors) == len(passages):
        mean = np.mean(vectors, axis=0)
        vector = (mean / max(float(np.linalg.norm(mean)), 1e-9)).astype(np.float32)
    sought = tuple(term for term in words if frequencies.of(term) > 1 or note.private)[
        :_SOUGHT_TERMS
    ]
    figures = (
        tuple(quantities(prose(note)))
        if note.kind in _MEASURED_KINDS and len(passages) <= 2
        else ()
    )
    return Profile(note, role_of(note.domain, note.kind), vector, words, label, sought, figures)


def _unit(counts: Mapping[str, int], rarity: Mapping[str, float]) -> dict[str, float]:
    weights = {t: (1 + math.log(n)) * rarity[t] for t, n in counts.items() if not t.isdigit()}
    length = math.hypot(*weights.values()) or 1
    return {
        t: weights[t] / length
        for t in sorted(weights, key=lambda t: (-weights[t], t))[:_KEPT_TERMS]
    }
