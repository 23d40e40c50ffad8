"""A note reduced to what similarity needs."""

import hashlib
import math
import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fourfold.cache import Copies
from fourfold.domains.declaration import GENERAL_KINDS, MUTED_TAGS
from fourfold.linking.reasons import prose
from fourfold.model.entries import Passage
from fourfold.model.records import Note
from fourfold.stores.interface import Vectors
from fourfold.text.quantities import Quantity, quantities
from fourfold.text.words import terms
from fourfold.view import EVERY_NOTE, View, WordCounts

#: The long tail of a long document's words adds time and no accuracy.
_KEPT_TERMS = 300
_SOUGHT_TERMS = 10
#: In a project of more notes than this, a word's weight holds until it has grown by this share.
_SETTLED, _DRIFT = 300, 0.2
_BULK_BYTES = 200_000_000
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
    packed: tuple[NDArray[np.int64], Vectors]
    """Those terms as numbers, with their weights; then the same for its title and paths alone."""
    sought: tuple[str, ...]
    """The words by which to look for its neighbours."""
    figures: tuple[Quantity, ...]
    among: int
    """How many notes the project had when its words were weighed."""

    @property
    def size(self) -> int:
        return 4_000 + 120 * len(self.words)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.note.path or next(iter(self.note.strings("paths")), ""))


def for_a_bulk_run() -> Copies[Profile]:
    """Room for more profiles than a process should keep for good."""
    return Copies(lambda profile: profile.size, _BULK_BYTES)


def profiles_of(
    view: View, ids: Iterable[str], own: Copies[Profile] | None = None
) -> dict[str, Profile]:
    """Muted and retired notes have none: only a reference links them."""
    notes = {
        id: note
        for id, note in view.notes(ids).items()
        if MUTED_TAGS.isdisjoint(note.tags) and note.status != "retired"
    }
    size, kept = view.word_counts([]).of(EVERY_NOTE), own or view.cache.derived

    def fetch(missing: list[str]) -> dict[str, Profile]:
        return _build(view, [notes[id] for id in missing], size)

    found: dict[str, Profile] = kept.get(notes, fetch)
    drift = _DRIFT * size if size > _SETTLED else 0
    if old := [
        id
        for id, p in found.items()
        if abs(size - p.among) > drift or p.note.version != notes[id].version
    ]:
        kept.drop(old)
        found |= kept.get(old, fetch)
    if own:  # No journal tells it when their vectors arrive.
        own.drop([id for id, profile in found.items() if profile.vector is None])
    return {
        id: p if (p := found[id]).note is note else replace(p, note=note)
        for id, note in notes.items()
    }


def _build(view: View, notes: list[Note], among: int) -> dict[str, Profile]:
    every = view.passages([note.id for note in notes])
    passages = {id: [p for p in own if p.position >= 0] for id, own in every.items()}
    labels = {note.id: _label(note) for note in notes}
    counted = {
        id: Counter(label + " ".join([passage.terms for passage in passages[id]]).split())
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
            _unit(Counter(labels[note.id]), rarity),
            frequencies,
            among,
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
    among: int,
) -> Profile:
    vectors = [np.frombuffer(p.vector, "<f4") for p in passages if p.vector]
    vector = None
    if len(vectors) == len(passages) == 1:
        vector = vectors[0]
    elif vectors and len(vectors) == len(passages):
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
    packed = (
        np.array([*map(_number, [*words, *label])], np.int64),
        np.array([*words.values(), *label.values()], np.float32),
    )
    role = role_of(note.domain, note.kind)
    return Profile(note, role, vector, words, packed, sought, figures, among)


@lru_cache(maxsize=30_000)
def _number(term: str) -> int:
    """The same in every process, so that sums are taken in the same order."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=7).digest())


def _unit(counts: Mapping[str, int], rarity: Mapping[str, float]) -> dict[str, float]:
    weights = {t: (1 + math.log(n)) * rarity[t] for t, n in counts.items() if not t.isdigit()}
    length = math.hypot(*weights.values()) or 1
    return {
        t: weights[t] / length
        for t in sorted(weights, key=lambda t: (-weights[t], t))[:_KEPT_TERMS]
    }
