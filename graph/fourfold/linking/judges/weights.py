"""The local judge's weights. `benchmarks/fit_links.py` fits them and writes `weights.json`."""

import math
import posixpath
from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from fourfold.linking.pair_features import Pair
from fourfold.text.words import terms

Linear = dict[str, float]

# These were set by reading samples of the links in real repositories.
_CONVINCING, _FAINTNESS = 0.55, 5.0
#: A file that is much older than a decision record was not written for it.
_LONG_BEFORE, _PREDATING = timedelta(days=365), 1.0
#: Two records of one project look alike for their template, whatever they are about.
_SAME_FORM = 1.3
#: Among a repository's documents and files, many share a subject; few belong together.
#: This is the most that likeness alone can make of such a pair.
_UNNAMED = 0.4
_LABELLED_CROWD = {"notes": 6.5, "modules": 10.0}
_CROWDING = {"notes": 0.2, "modules": 0.45}


class Weights(BaseModel):
    alone: dict[str, Linear]
    """By family of pair: from the two notes' own signals."""
    together: dict[str, Linear]
    """From those and from what their neighbours say."""


@cache
def fitted() -> Weights:
    return Weights.model_validate_json((files(__package__) / "weights.json").read_bytes())


def likelihood(weights: Linear, signals: Mapping[str, float], shift: float = 0) -> float:
    total = weights["bias"] + sum([weights.get(name, 0) * value for name, value in signals.items()])
    return 1 / (1 + math.exp(-max(total + shift, -30)))


def confidence(weights: Linear, pair: Pair, neighbours: Mapping[str, float]) -> float:
    odds = likelihood(weights, pair.signals | dict(neighbours), _caution(pair))
    return odds * _UNNAMED if pair.family == "modules" and _unnamed(pair) else odds


def _caution(pair: Pair) -> float:
    """Log-odds to add for what the labelled sets lack: notes with no true link, and sheer size.

    In those sets every note has its partner somewhere, so being the best candidate is enough.
    In a real repository most notes have none, and the best of thousands matches well by luck.
    """
    crowded = _CROWDING[pair.family] * max(0, pair.crowd - _LABELLED_CROWD[pair.family])
    if pair.family == "modules":
        note, file = pair.a.note, pair.b.note
        predates = note.kind == "decision" and note.path and note.at - file.at > _LONG_BEFORE
        faint = _FAINTNESS * max(0, _CONVINCING - pair.likeness)
        return -faint - crowded - _PREDATING * bool(predates)
    records = pair.a.role == pair.b.role and pair.a.note.path and pair.b.note.path
    return -crowded - (_SAME_FORM if records else 0)


def _unnamed(pair: Pair) -> bool:
    """The document is not the file's best, or has no claim on it by name or by place."""
    document, file = pair.a.note, pair.b.note
    if not (document.path and file.path):
        return False
    folder = posixpath.dirname(document.path)
    if folder and file.path.startswith(f"{folder}/"):
        return False
    name = posixpath.basename(file.path).partition(".")[0]
    named = name in document.content or len(set(terms(name)) & set(terms(document.title))) >= 2
    return not named or pair.signals["rank 2"] > 0
