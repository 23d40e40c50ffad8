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
from fourfold.linking.judges.weights import Linear, Weights, likelihood
from fourfold.model.scope import Scope
from fourfold.stores.interface import Change
from fourfold.stores.sqlite import SqliteStore

#: A story is also seen after this many notes, so that a young project is judged as soundly.
BEGINNINGS = (4, 7, 11)
#: The L2 penalty, on standardised signals: firm, since there are few stories to learn from.
PENALTY = 6.0
#: A role pair's own bias is learnt from few examples, so it is held closer to zero.
ROLE_PENALTY = 2.0
#: A trace set's pairs weigh this many of a story's in all, however many it has.
TRACE_WEIGHT = {"notes": 150, "modules": 1_500}


@dataclass
class Sample:
    labelled: Labelled
    keys: dict[str, str]
    case: JudgedBatch
    whole: bool

    @cached_property
    def stated(self) -> set[frozenset[str]]:
        return {link.ends for link in self.case.stated}

    def label(self, pair) -> bool | None:
        """None where the labels say nothing."""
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
    """The pairs as the judge meets them, before it has linked anything."""
    opened = SqliteStore(store)
    judged = [link for link in opened.all_links(project) if link.origin == "local"]
    opened.commit(project, Change(dropped_links=judged))
    space = UnitOfWork(View(opened, Scope(project)))
    (case,) = LocalJudge().cases(space, list(space.view.notes(keys).values()))
    return Sample(labelled, keys, case, len(keys) == len(labelled.drafts))


def samples(sets: list[Labelled], store: Path) -> list[Sample]:
    found = []
    for labelled in sets:
        for count in (None, *(BEGINNINGS if labelled.story else ())):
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


def stage(found: list[Sample], signals: list[list[dict[str, float]]]) -> dict[str, Linear]:
    rows: dict[str, list] = {"notes": [], "modules": []}
    for sample, own in zip(found, signals, strict=True):
        pairs = sample.case.pairs
        for pair, row in zip(pairs, own, strict=True):
            weight = TRACE_WEIGHT[pair.family] / len(pairs)
            if sample.labelled.story:
                weight = 1 if sample.whole else 1 / len(BEGINNINGS)
            if (label := sample.label(pair)) is not None:
                rows[pair.family].append((row, label, weight))
    return {family: regress(own) for family, own in rows.items()}


def with_neighbours(sample: Sample, alone: dict[str, Linear]) -> list[dict[str, float]]:
    pairs = sample.case.pairs
    around = sample.case.surroundings([likelihood(alone[p.family], p.signals) for p in pairs])
    return [pair.signals | around.signals(pair) for pair in pairs]


def fit(found: list[Sample]) -> Weights:
    alone = stage(found, [[pair.signals for pair in sample.case.pairs] for sample in found])
    return Weights(alone=alone, together=stage(found, [with_neighbours(s, alone) for s in found]))


def write(weights: Weights) -> None:
    target = Path(judges.__file__).with_name("weights.json")
    target.write_text(json.dumps(weights.model_dump(), indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stories/ and tracelinks/")
    data = parser.parse_args().data
    tuning = [s for s in (*stories(data), *traces(data)) if s.part == "tuning"]
    with tempfile.TemporaryDirectory() as scratch:
        write(fit(samples(tuning, Path(scratch) / "store.db")))


if __name__ == "__main__":
    main()
