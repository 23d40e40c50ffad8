"""Fit the local judge's weights, write them to `weights.json`, and cross-validate them.

uv run python -m benchmarks.fit_links DATA --clones DIR --stores DIR
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from benchmarks.hidden_references import real_sets
from benchmarks.labelled import mixed, stories, traces
from benchmarks.link_samples import Label, Sample, checkout_samples, labelled_samples
from benchmarks.scoring import calibration
from fourfold.linking import judges
from fourfold.linking.judges.thresholds import Thresholds
from fourfold.linking.judges.weights import Weights
from fourfold.model.logistic import Linear, logistic_probability

FOLDS = 4
#: The L2 penalty, on standardised signals: firm, since there are few projects to learn from.
PENALTY = 6.0
#: The penalty of a signal that most pairs lack. Its variance is too small to standardise by.
RARE_PENALTY = 2.0

Signals = dict[str, float]


def regress(rows: list[tuple[Signals, Label]]) -> Linear:
    """Weighted logistic regression by Newton's method."""
    names = sorted({name for signals, _ in rows for name in signals})
    x = np.array([[signals.get(name, 0) for name in names] + [1] for signals, _ in rows])
    y, weight = np.array([(label.right, label.weight) for _, label in rows], float).T
    is_rare = np.isin(x, (0, 1)).mean(axis=0) > 0.8
    penalty = np.where(is_rare, RARE_PENALTY, PENALTY * x.var(axis=0) + 1e-6)
    penalty[-1] = 1e-6
    fitted = np.zeros(x.shape[1])
    for _ in range(10):
        p = 1 / (1 + np.exp(-x @ fitted))
        curvature = (x.T * (weight * p * (1 - p))) @ x + np.diag(penalty)
        fitted -= np.linalg.solve(curvature, x.T @ (weight * (p - y)) + penalty * fitted)
    return dict(zip([*names, "bias"], fitted.round(3).tolist(), strict=True))


def fit_families(
    samples: list[Sample], signals: list[list[Signals]], left_out: Collection[str]
) -> dict[str, Linear]:
    """Fit one set of weights for each family of pairs."""
    rows = defaultdict(list)
    for sample, own in zip(samples, signals, strict=True):
        for pair, row, label in zip(sample.prepared.pairs, own, sample.labels, strict=True):
            if label and label.project not in left_out:
                rows[pair.family].append((row, label))
    return {family: regress(own) for family, own in rows.items()}


def with_neighbours(sample: Sample, alone: dict[str, Linear]) -> list[Signals]:
    pairs = sample.prepared.pairs
    around = sample.prepared.graph_features(
        [p.fixed_confidence or logistic_probability(alone[p.family], p.signals) for p in pairs]
    )
    return [
        pair.signals | around.signals(pair) if label else {}
        for pair, label in zip(pairs, sample.labels, strict=True)
    ]


def fit(
    samples: list[Sample], left_out: Collection[str] = ()
) -> tuple[Weights, list[list[Signals]]]:
    """Return the weights, and the signals that the second of them weigh."""
    own = [[pair.signals for pair in sample.prepared.pairs] for sample in samples]
    alone = fit_families(samples, own, left_out)
    together = [with_neighbours(sample, alone) for sample in samples]
    return Weights(alone=alone, together=fit_families(samples, together, left_out)), together


def cross_validate(samples: list[Sample]) -> dict[str, list[tuple[float, bool]]]:
    """Return each group's scored pairs, as weights judge them that were fitted without them."""
    judged = defaultdict(list)
    projects = list(dict.fromkeys(k.project for sample in samples for k in sample.labels if k))
    for fold in (set(projects[start::FOLDS]) for start in range(FOLDS)):
        weights, signals = fit(samples, fold)
        for sample, own in zip(samples, signals, strict=True):
            judged[sample.group] += [
                (logistic_probability(weights.together[pair.family], row), label.right)
                for pair, row, label in zip(sample.prepared.pairs, own, sample.labels, strict=True)
                if label and label.project in fold and label.is_scored
            ]
    return judged


def report(samples: list[Sample]) -> None:
    for group, judged in cross_validate(samples).items():
        own = [sample for sample in samples if sample.group == group]
        made = [right for sample in own for right in sample.stated]
        made += [right for probability, right in judged if probability >= Thresholds().accept]
        right, wanted = sum(made), sum(sample.true_links for sample in own)
        print(
            f"{group}: F1 {2 * right / (len(made) + wanted):.3f}; {right} right, of {len(made)} "
            f"made and {wanted} wanted\n  {calibration(judged)}"
        )


def gather(data: Path, clones: Path, stores: Path) -> list[Sample]:
    told = stories(data)
    sets = [*told, *(mixed([s for s in told if s.part == part]) for part in ("short", "varied"))]
    sets += [s for s in traces(data) if s.part == "tuning"] + real_sets(data, clones)
    return [*labelled_samples(sets, stores), *checkout_samples(stores)]


def write(weights: Weights) -> None:
    target = Path(judges.__file__).with_name("weights.json")
    target.write_text(json.dumps(weights.model_dump(), indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has stories/, tracelinks/ and projects/")
    parser.add_argument("--clones", type=Path, required=True, help="has secp256k1 and its tracker")
    parser.add_argument("--stores", type=Path, required=True, help="see data/links/README.md")
    given = parser.parse_args()
    samples = gather(given.data, given.clones, given.stores)
    write(fit(samples)[0])
    report(samples)


if __name__ == "__main__":
    main()
