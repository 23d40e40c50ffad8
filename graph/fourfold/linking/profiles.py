"""`Profile`: the vector and word weights of a note, from which similarity is computed."""

import hashlib
import math
import posixpath
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from sys import intern

import numpy as np

from fourfold.graph.indexing import needs_vector
from fourfold.graph.view import EVERY_NOTE, View, rarity_of
from fourfold.model.entries import Passage
from fourfold.model.kinds import KINDS
from fourfold.model.manuals import is_manual
from fourfold.model.records import Note
from fourfold.model.visibility import is_comment
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.link_building import full_text
from fourfold.stores.records import Vectors
from fourfold.text.quantities import Quantity, quantities
from fourfold.text.words import terms

#: The most terms in a profile. The rest of a long document's words add time and no accuracy.
_KEPT_TERMS = 300
_SEARCH_TERMS = 10
#: A word in more notes than this, and in more than one in fifty, slows a search more than it helps.
_COMMON = 2_000
#: In a project with more notes than this, a profile is rebuilt only once the project has grown or
#: shrunk by this share.
_STABLE_SIZE, _DRIFT = 300, 0.2


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    note: Note
    role: str
    vector: Vectors | None
    """The mean direction of its passages."""
    words: dict[str, float]
    """TF-IDF weights, of unit length."""
    terms: bytes
    """The terms of `words` as 64-bit hashes, followed by those of the title and paths alone."""
    weights: bytes
    """The weights of `terms`, as 32-bit floats."""
    search_terms: tuple[str, ...]
    """The words by which to look for its neighbours."""
    folder: str
    measured: bool
    """Whether its figures say what it is about."""
    project_size: int
    """How many notes the project had when its words were weighed."""

    @property
    def size(self) -> int:
        return 2_200 + 75 * len(self.words)

    @property
    def figures(self) -> list[Quantity]:
        return quantities(full_text(self.note)) if self.measured else []

    def shared_words(self, other: "Profile") -> dict[str, float]:
        """Return what each word of both notes adds to their cosine."""
        return {t: weight * other.words[t] for t, weight in self.words.items() if t in other.words}


def profiles_of(view: View, ids: Iterable[str]) -> dict[str, Profile]:
    """Return profiles by id. Only references link muted and retired notes, and comments."""
    notes = {
        id: note
        for id, note in view.notes(ids).items()
        if MUTED_TAGS.isdisjoint(note.tags)
        and note.status != "retired"
        and not is_comment(note)
        and not is_manual(note)
    }
    size, kept = view.word_counts([]).of(EVERY_NOTE), view.cache.derived

    def fetch(missing: list[str]) -> dict[str, Profile]:
        return _build(view, [notes[id] for id in missing], size)

    found: dict[str, Profile] = kept.get(notes, fetch)
    drift = _DRIFT * size if size > _STABLE_SIZE else 0
    if old := [
        id
        for id, p in found.items()
        if abs(size - p.project_size) > drift or p.note.version != notes[id].version
    ]:
        kept.drop(old)
        found |= kept.get(old, fetch)
    return {
        id: p if (p := found[id]).note is note else replace(p, note=note)
        for id, note in notes.items()
    }


def _build(view: View, notes: list[Note], project_size: int) -> dict[str, Profile]:
    every = view.passages([note.id for note in notes])
    passages = {note.id: _telling(note, every[note.id]) for note in notes}
    labels = {note.id: _label_terms(note) for note in notes}
    counted = {
        id: Counter(label + " ".join([passage.terms for passage in passages[id]]).split())
        for id, label in labels.items()
    }
    vocabulary = {term for counts in counted.values() for term in counts}
    frequencies = view.word_counts(vocabulary)
    notes_with = {term: sum(frequencies.counts[term]) for term in vocabulary}
    by_count = {count: rarity_of(count, project_size) for count in set(notes_with.values())}
    rarity = {term: by_count[count] for term, count in notes_with.items()}
    distinctive = {
        term for term, count in notes_with.items() if 1 < count <= max(_COMMON, project_size // 50)
    }
    return {
        note.id: _profile(
            note,
            passages[note.id],
            _tf_idf(counted[note.id], rarity),
            _tf_idf(Counter(labels[note.id]), rarity),
            distinctive.__contains__,
            project_size,
        )
        for note in notes
    }


def _telling(note: Note, passages: list[Passage]) -> list[Passage]:
    """Return the passages that say what a note is about. The names that a file only uses do not."""
    own = [passage for passage in passages if passage.position >= 0]
    used = [p.position for p in own if note.kind == "module" and p.text.startswith("## Uses\n")]
    return [passage for passage in own if not used or passage.position < max(used)]


def _label_terms(note: Note) -> list[str]:
    """Return the terms of a note's title, paths and services."""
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
    distinctive: Callable[[str], bool],
    project_size: int,
) -> Profile:
    vectors = [np.frombuffer(p.vector, "<f4") for p in passages if p.vector]
    vector = None
    if len(vectors) == len(passages) == 1:
        vector = vectors[0]
    elif vectors and all(p.vector or not needs_vector(note, p) for p in passages):
        mean = np.mean(vectors, axis=0)
        vector = (mean / max(float(np.linalg.norm(mean)), 1e-9)).astype(np.float32)
    search_terms = tuple(
        islice(words if note.private else filter(distinctive, words), _SEARCH_TERMS)
    )
    measured = (
        KINDS[note.kind].compares_figures and sum(needs_vector(note, p) for p in passages) <= 2
    )
    numbers = array("q", map(_term_hash, [*words, *label])).tobytes()
    weights = array("f", [*words.values(), *label.values()]).tobytes()
    folder = (
        posixpath.dirname(note.path or next(iter(note.strings("paths")), ""))
        if note.kind == "module"
        else ""
    )
    role = KINDS[note.kind].role_in(note.domain)
    return Profile(
        note, role, vector, words, numbers, weights, search_terms, folder, measured, project_size
    )


@lru_cache(maxsize=30_000)
def _term_hash(term: str) -> int:
    """Hash a term alike in every process, so that sums are taken in the same order."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=7).digest())


def _tf_idf(counts: Mapping[str, int], rarity: Mapping[str, float]) -> dict[str, float]:
    """Return TF-IDF weights of unit length, the heaviest first."""
    negated = [
        (-rarity[term] if n == 1 else -(1 + math.log(n)) * rarity[term], term)
        for term, n in counts.items()
        if not term.isdigit()
    ]
    length = -math.hypot(*[weight for weight, _ in negated]) or 1
    return {intern(term): weight / length for weight, term in sorted(negated)[:_KEPT_TERMS]}
