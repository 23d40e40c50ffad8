"""A note reduced to what similarity needs."""

import hashlib
import math
import posixpath
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from fourfold.graph.view import EVERY_NOTE, View, rarity_of
from fourfold.model.entries import Passage
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.link_reasons import prose
from fourfold.stores.interface import Vectors
from fourfold.text.quantities import Quantity, quantities
from fourfold.text.words import terms

#: The long tail of a long document's words adds time and no accuracy.
_KEPT_TERMS = 300
_SOUGHT_TERMS = 10
#: A word of more notes than this, and than one in fifty, slows a search more than it steers it.
_COMMON = 2_000
#: In a project of more notes than this, a word's weight holds until it has grown by this share.
_SETTLED, _DRIFT = 300, 0.2


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    note: Note
    role: str
    vector: Vectors | None
    """The mean direction of its passages."""
    words: dict[str, float]
    """TF-IDF weights, of unit length."""
    terms: bytes
    """Those terms as 64-bit numbers; then the same for its title and paths alone."""
    weights: bytes
    """Theirs, as 32-bit floats."""
    sought: tuple[str, ...]
    """The words by which to look for its neighbours."""
    folder: str
    measured: bool
    """Whether its figures say what it is about."""
    among: int
    """How many notes the project had when its words were weighed."""

    @property
    def size(self) -> int:
        return 4_000 + 120 * len(self.words)

    @property
    def figures(self) -> list[Quantity]:
        return quantities(prose(self.note)) if self.measured else []


def profiles_of(view: View, ids: Iterable[str]) -> dict[str, Profile]:
    """Muted and retired notes have none: only a reference links them."""
    notes = {
        id: note
        for id, note in view.notes(ids).items()
        if MUTED_TAGS.isdisjoint(note.tags) and note.status != "retired"
    }
    size, kept = view.word_counts([]).of(EVERY_NOTE), view.cache.derived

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
    holding = {term: sum(frequencies.counts[term]) for term in vocabulary}
    by_count = {count: rarity_of(count, among) for count in set(holding.values())}
    rarity = {term: by_count[count] for term, count in holding.items()}
    telling = {term for term, count in holding.items() if 1 < count <= max(_COMMON, among // 50)}
    return {
        note.id: _profile(
            note,
            passages[note.id],
            _unit(counted[note.id], rarity),
            _unit(Counter(labels[note.id]), rarity),
            telling.__contains__,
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
    telling: Callable[[str], bool],
    among: int,
) -> Profile:
    vectors = [np.frombuffer(p.vector, "<f4") for p in passages if p.vector]
    vector = None
    if len(vectors) == len(passages) == 1:
        vector = vectors[0]
    elif vectors and len(vectors) == len(passages):
        mean = np.mean(vectors, axis=0)
        vector = (mean / max(float(np.linalg.norm(mean)), 1e-9)).astype(np.float32)
    sought = tuple(islice(words if note.private else filter(telling, words), _SOUGHT_TERMS))
    measured = KINDS[note.kind].compares_figures and len(passages) <= 2
    numbers = array("q", map(_number, [*words, *label])).tobytes()
    weights = array("f", [*words.values(), *label.values()]).tobytes()
    folder = (
        posixpath.dirname(note.path or next(iter(note.strings("paths")), ""))
        if note.kind == "module"
        else ""
    )
    role = KINDS[note.kind].role_in(note.domain)
    return Profile(note, role, vector, words, numbers, weights, sought, folder, measured, among)


@lru_cache(maxsize=30_000)
def _number(term: str) -> int:
    """The same in every process, so that sums are taken in the same order."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=7).digest())


def _unit(counts: Mapping[str, int], rarity: Mapping[str, float]) -> dict[str, float]:
    lightness = [
        (-rarity[term] if n == 1 else -(1 + math.log(n)) * rarity[term], term)
        for term, n in counts.items()
        if not term.isdigit()
    ]
    length = -math.hypot(*[light for light, _ in lightness]) or 1
    return {term: light / length for light, term in sorted(lightness)[:_KEPT_TERMS]}
