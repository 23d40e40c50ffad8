"""Fit the local judge's weights on the tuning sets, and write them to `weights.json`.

uv run python -m benchmarks.fit_links DATA
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.labelled import Labelled, stories, traces
from fourfold import Memory
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking import judges
from fourfold.linking.judges.local import JudgedBatch, LocalJudge
from fourfold.linking.judges.weights import Linear, Weights, logistic_probability
from fourfold.model.scope import Scope
from fourfold.stores.records import Change
from fourfold.stores.sqlite import SqliteStore

#: A story is also seen after this many notes, so that a young project is judged as soundly.
PREFIX_LENGTHS = (4, 7, 11)
#: The L2 penalty, on standardised signals: firm, since there are few stories to learn from.
PENALTY = 6.0
#: A role pair's own bias is learnt from few examples, so it is held closer to zero.
ROLE_PENALTY = 2.0
#: All the pairs of a trace set together weigh as much as this many pairs of a story.
TRACE_WEIGHT = {"notes": 150, "modules": 1_500}


@dataclass
class Sample:
    """The pairs of one labelled set, as the local judge sees them."""

    labelled: Labelled
    keys: dict[str, str]
    prepared: JudgedBatch
    whole: bool

    @cached_property
    def stated(self) -> set[frozenset[str]]:
        return {link.ends for link in self.prepared.stated}

    def label(self, pair) -> bool | None:
        """Return whether a pair is a true link, or None if the labels do not say."""
        ends = frozenset(self.keys[id] for id in pair.ids)
        if pair.ids in self.stated or ends in self.labelled.unscored:
            return None
        if pair.a.note.domain != pair.b.note.domain:
            return ends in self.labelled.links
        roles = {pair.a.role, pair.b.role}
        if self.labelled.story and roles in ({"requirement", "feedback"}, {"incident", "config"}):
            return ends in [{e["note"], e["by"]} for e in self.labelled.story["evolves"]]
        return None


def gather(store: Path, project: str, labelled: Labelled, keys: dict[str, str]) -> Sample:
    """Return the pairs as the judge sees them before it has linked anything."""
    opened = SqliteStore(store)
    judged = [link for link in opened.all_links(project) if link.origin == "local"]
    opened.commit(project, Change(dropped_links=judged))
    work = UnitOfWork(View(opened, Scope(project)))
    (prepared,) = LocalJudge().prepare(work, list(work.view.notes(keys).values()))
    return Sample(labelled, keys, prepared, len(keys) == len(labelled.drafts))


def samples(sets: list[Labelled], store: Path) -> list[Sample]:
    found = []
    for labelled in sets:
        for count in (None, *(PREFIX_LENGTHS if labelled.story else ())):
            project = f"{labelled.name} {count}"
            with Memory(store, project) as memory:
                keys = labelled.record(memory, count)
                memory.catch_up()
            found.append(gather(store, project, labelled, keys))
    return found


def regress(rows: list[tuple[dict[str, float], bool, float]]) -> Linear:
    """Weighted logistic regression by Newton's method."""
    names = sorted({name for signals, _, _ in rows for name in signals})
    x = np.array([[signals.get(name, 0) for name in names] + [1] for signals, _, _ in rows])
    y, weight = (np.array([float(row[column]) for row in rows]) for column in (1, 2))
    flags = np.isin(x, (0, 1)).all(axis=0)
    penalty = np.where(flags, ROLE_PENALTY, PENALTY * x.var(axis=0) + 1e-6)
    penalty[-1] = 1e-6
    fitted = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ fitted))
        curvature = (x.T * (weight * p * (1 - p))) @ x + np.diag(penalty)
        fitted -= np.linalg.solve(curvature, x.T @ (weight * (p - y)) + penalty * fitted)
    return dict(zip([*names, "bias"], fitted.round(3).tolist(), strict=True))


def fit_families(found: list[Sample], signals: list[list[dict[str, float]]]) -> dict[str, Linear]:
    """Fit one set of weights for each family of pairs."""
    rows: dict[str, list] = {"notes": [], "modules": []}
    for sample, own in zip(found, signals, strict=True):
        pairs = sample.prepared.pairs
        for pair, row in zip(pairs, own, strict=True):
            weight = TRACE_WEIGHT[pair.family] / len(pairs)
            if sample.labelled.story:
                weight = 1 if sample.whole else 1 / len(PREFIX_LENGTHS)
            if (label := sample.label(pair)) is not None:
                rows[pair.family].append((row, label, weight))
    return {family: regress(own) for family, own in rows.items()}


def with_neighbours(sample: Sample, alone: dict[str, Linear]) -> list[dict[str, float]]:
    pairs = sample.prepared.pairs
    around = sample.prepared.graph_features(
        [logistic_probability(alone[p.family], p.signals) for p in pairs]
    )
    return [pair.signals | around.signals(pair) for pair in pairs]


def fit(found: list[Sample]) -> Weights:
    alone = fit_families(
        found, [[pair.signals for pair in sample.prepared.pairs] for sample in found]
    )
    return Weights(
        alone=alone, together=fit_families(found, [with_neighbours(s, alone) for s in found])
    )


def write(weights: Weights) -> None:
    target = Path(judges.__file__).with_name("weights.json")
    target.write_text(json.dumps(weights.model_dump(), indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stories/ and tracelinks/")
    data = parser.parse_args().data
    tuning = [s for s in (*stories(data), *traces(data)) if s.part != "held out"]
    with tempfile.TemporaryDirectory() as scratch:
        write(fit(samples(tuning, Path(scratch) / "store.db")))


if __name__ == "__main__":
    main()
