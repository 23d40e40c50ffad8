"""The commits of a long history, made without a store, a judge, or a run of the model per note.

Notes go through Fourfold's own intake. A passage's vector is the sum of what the real model makes
of its single words, so the notes of one piece of work cluster, and a question finds them. Links
join each note to the latest notes of its piece of work.
"""

import random
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.notes import History, _vocabulary
from fourfold import Draft
from fourfold.inference.embedding.embedder import AUTO, ProjectEmbedder
from fourfold.model.records import Link
from fourfold.stores.records import Change
from fourfold.writing import intake
from fourfold.writing.validation import validate_draft

PROJECT = "million"
#: A million notes then span ten years.
_BEGINNING, _PACE = datetime(2016, 1, 1, tzinfo=UTC), timedelta(minutes=5)
#: Decimals of a vector's components. The importer reads them as text.
DECIMALS = 4
#: Single words share a direction that sentences do not. This much of it is taken out.
_CENTRING = 0.8
_WORD = re.compile(r"[a-z]{4,}")
#: From a note of the first kind to the latest of the second.
_LINKS = {
    "commit": (("requirement", "implements"), ("decision", "implements"), ("module", "relates_to")),
    "module": (("requirement", "implements"), ("decision", "implements")),
    "fact": (("module", "relates_to"),),
    "requirement": (("decision", "decided_by"),),
    "feedback": (("requirement", "supports"),),
    "decision": (("requirement", "supports"),),
    "deploy": (("commit", "relates_to"),),
    "config": (("decision", "implements"),),
    "incident": (("deploy", "caused_by"), ("decision", "affects")),
}


class _EmptyStore:
    """A stand-in for an empty store, with the methods that the intake calls. It keeps the last
    commit.
    """

    def entries(self, *_):
        return {}

    tombstones = state = entries

    def commit(self, _, change):
        self.change = change


class Project(History):
    def __init__(self, meanings: Path) -> None:
        """`meanings` keeps the vectors of the single words, for the next run."""
        super().__init__()
        self._store, self._seen, self._judge = _EmptyStore(), set(), random.Random(1)
        self._latest = defaultdict(dict)
        words = _vocabulary()
        self._rows = {word: row for row, word in enumerate(words)}
        embedder = ProjectEmbedder(self._store, PROJECT, AUTO)
        self._signature = embedder.embed([]).signature
        if not meanings.exists():
            np.save(meanings, embedder.embed(words).vectors)
        vectors = np.load(meanings)
        vectors -= _CENTRING * vectors.mean(axis=0)
        rarity = np.log(np.arange(len(words), dtype=np.float32) + 5)
        self._meanings = vectors * rarity[:, None]

    def drafts(self, count: int) -> list[dict]:
        return [self._dated(note)[0] for note in self.notes(count)]

    def change(self, count: int) -> Change:
        """Make a change that adds this many notes, with vectors and links and no queued jobs."""
        batch, works = [], []
        while len(batch) < count:
            note, work = self._dated(next(self.notes(1)))
            if (admitted := validate_draft(Draft(**note))).id not in self._seen:
                self._seen.add(admitted.id)
                batch.append(admitted)
                works.append(work)
        intake.store_notes(self._store, PROJECT, batch, batch[-1].draft.at)
        change = self._store.change
        change.queued = ()
        change.state["model"] = self._signature
        change.vectors = self._vectors([p for w in change.notes for p in w.passages])
        change.links = [k for pair in zip(batch, works, strict=True) for k in self._links(*pair)]
        return change

    def _particulars(self, kind, content, work):
        return super()._particulars(kind, content, work) | {"work": id(work)}

    def _dated(self, note: dict) -> tuple[dict, int]:
        note["at"] = (_BEGINNING + _PACE * self._count).isoformat()
        return note, note.pop("work")

    def _vectors(self, passages) -> dict[tuple[str, str], bytes]:
        passages = [passage for passage in passages if passage.position >= 0]
        sums = np.empty((len(passages), self._meanings.shape[1]), np.float32)
        for passage, total in zip(passages, sums, strict=True):
            rows = [self._rows[w] for w in _WORD.findall(passage.text.lower()) if w in self._rows]
            np.add.reduce(self._meanings.take(rows, axis=0), out=total)
        units = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(float)
        rounded = (units.round(DECIMALS) + 0.0).astype("<f4")
        return {(p.note, p.id): v.tobytes() for p, v in zip(passages, rounded, strict=True)}

    def _links(self, admitted, work: int) -> list[Link]:
        latest, links = self._latest[work], []
        for kind, type in _LINKS[admitted.kind]:
            if kind in latest:
                confidence = round(self._judge.uniform(0.3, 1), 2)
                links.append(
                    Link(
                        source=admitted.id,
                        target=latest[kind],
                        type=type,
                        state="accepted" if confidence >= 0.5 else "proposed",
                        confidence=confidence,
                        origin="local",
                        reason=f"the {admitted.kind} and the {kind} are of one piece of work",
                        since=admitted.draft.at,
                    )
                )
        latest[admitted.kind] = admitted.id
        return links
