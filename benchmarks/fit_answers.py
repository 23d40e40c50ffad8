"""Fits the weights in `retrieval/explanations.py`, and scores each repository with the others' fit.

    uv run python -m benchmarks.fit_answers --clones DIR [--more STORE QUESTIONS]...

QUESTIONS is JSON Lines with `question` and `needles`: a few plain words of each right answer.
The held-out repositories are never read.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.checkouts import PROJECT, Checkout, command_line, scratch_folder
from benchmarks.reasons_labels import Needle, Reason, questions, repositories
from fourfold import Memory
from fourfold.memory import context_of
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.retrieval import question_starts
from fourfold.retrieval.explanations import pool
from fourfold.retrieval.passage_features import FeatureReader, Features
from fourfold.stores.opening import open_store

#: Pulls the weights towards zero. A third of it, or three times it, did worse across repositories.
RIDGE = 0.003
Labelled = list[tuple[str, Reason]]


@dataclass(frozen=True)
class Choice:
    """One question's pool of passages."""

    features: NDArray[np.float64]
    right: NDArray[np.bool_]


def choices(store: Path, project: str, labelled: Labelled) -> list[Choice]:
    found = []
    with Memory(store, project) as memory:
        for question, reason in labelled:
            context = context_of(memory).query_context(None)
            query = question_starts.prepare(context, context.query(question))
            wheres = question_starts.domain_filters(query, DOMAIN_NAMES)
            hits = question_starts.candidate_hits(context.view, query, wheres, 5).values()
            reader, pairs = FeatureReader(query, hits), pool(hits)
            features = np.array([reader.features(*pair) for pair in pairs], np.float64)
            right = [reason.is_quoted(f"{h.note.title} {m.passage.text}") for h, m in pairs]
            found.append(Choice(features, np.array(right)))
    return found


def fit(data: list[Choice]) -> NDArray[np.float64]:
    """Make a right passage as likely as can be under a softmax, by damped Newton steps."""
    data = [choice for choice in data if choice.right.any()]
    weights = np.zeros(len(Features._fields))
    for _ in range(20):
        slope, curve = RIDGE * weights, RIDGE * np.eye(len(weights))
        for choice in data:
            likely = np.exp(choice.features @ weights)
            likely /= likely.sum()
            wanted = likely * choice.right / (likely @ choice.right)
            centred = choice.features - likely @ choice.features
            slope += (likely - wanted) @ choice.features / len(data)
            curve += centred.T @ (centred * likely[:, None]) / len(data)
        weights -= 0.7 * np.linalg.solve(curve, slope)
    return weights


def _from_files(store: Path, listed: Path) -> list[Choice]:
    rows = map(json.loads, listed.read_text().splitlines())
    labelled = [
        (row["question"], Reason(needles=[*map(Needle.of, row["needles"])]))
        for row in rows
        if row["needles"] and row.get("where") != "line"
    ]
    opened = open_store(store)
    project = next(name for name in opened.projects() if not name.startswith(" "))
    opened.close()
    return choices(store, project, labelled)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--more", nargs=2, type=Path, action="append", default=[])
    given = parser.parse_args()
    data = {listed.stem: _from_files(store, listed) for store, listed in given.more}
    with scratch_folder(given.keep) as scratch:
        for name in (name for name in given.repositories if repositories()[name].group == "tuning"):
            asked = [(q.question, q) for q in questions(name) if q.needles and q.where != "line"]
            store = Checkout.ingested(name, given.clones, scratch).store
            data[name] = choices(store, PROJECT, asked)
    for name, own in data.items():
        weights = fit([choice for other in data if other != name for choice in data[other]])
        first = sum(choice.right[(choice.features @ weights).argmax()] for choice in own)
        print(f"{name}, fitted on the others: the right passage is first for {first} of {len(own)}")
    print(Features(*fit([choice for own in data.values() for choice in own]).round(1).tolist()))


if __name__ == "__main__":
    main()
