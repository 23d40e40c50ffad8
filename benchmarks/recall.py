"""How many of the exactly nearest code notes a file's approximate search finds."""

import argparse
import random
from contextlib import closing
from pathlib import Path

import numpy as np

from fourfold.inference.embedding.embedder import DEFAULT_MODEL
from fourfold.inference.embedding.encoder import load
from fourfold.model.scope import Scope
from fourfold.stores.opening import open_store
from fourfold.stores.records import Filter

QUERIES = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--project", default="default")
    given = parser.parse_args()
    scope, where = Scope(given.project), Filter("code")
    with closing(open_store(given.store)) as store:
        ids = store.newest(scope, where, 10**9)
        passages = [p for p in store.passages(given.project, ids, scope) if p.vector]
        matrix = np.stack([np.frombuffer(p.vector, "<f4") for p in passages])
        # The opening words of other domains' notes, which no code note repeats.
        others = [
            id
            for d in ("architecture", "requirements")
            for id in store.newest(scope, Filter(d), 500)
        ]
        prose = [p.text for p in store.passages(given.project, others, scope) if p.vector]
        asked = [" ".join(text.split()[:10]) for text in random.Random(1).choices(prose, k=QUERIES)]
        queries = load(DEFAULT_MODEL).encode(asked)
        for k in (10, 30):
            # One at a time: a batch would be scanned.
            found, shares = [store.nearest(scope, where, q[None], k)[0] for q in queries], []
            for query, ours in zip(queries, found, strict=True):
                best: dict[str, float] = {}
                scores = matrix @ query
                for row in np.argsort(-scores)[: 50 * k]:
                    best.setdefault(passages[row].note, scores[row])
                # Notes with one text tie, and any of them is as near as the others.
                least = list(best.values())[:k][-1] - 1e-6
                shares.append(sum(best.get(id, -1) >= least for id in ours) / k)
            print(f"{len(passages):,} passages, recall of the nearest {k}: {np.mean(shares):.3f}")


if __name__ == "__main__":
    main()
