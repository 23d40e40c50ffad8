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

# The constants below were set by reading samples of the links in real repositories.
_STRONG_SIMILARITY, _WEAK_SIMILARITY_PENALTY = 0.55, 5.0
#: A file that is much older than a decision record was not written for it.
_LONG_BEFORE, _OLD_FILE_PENALTY = timedelta(days=365), 1.0
#: Two documents of one project are similar because they share a template, whatever their subjects.
_SAME_TEMPLATE_PENALTY = 1.3
#: In a repository many documents and files share a subject, and few belong together. This
#: multiplies the probability of such a pair when the document does not name the file.
_NO_REFERENCE_FACTOR = 0.4
_LABELLED_LOG_PAIRS = {"notes": 6.5, "modules": 10.0}
_SIZE_PENALTY = {"notes": 0.2, "modules": 0.45}


class Weights(BaseModel):
    alone: dict[str, Linear]
    """For each family of pair, the weights of the two notes' own features."""
    together: dict[str, Linear]
    """The weights of those features together with the graph features."""


@cache
def load_weights() -> Weights:
    return Weights.model_validate_json((files(__package__) / "weights.json").read_bytes())


def logistic_probability(weights: Linear, signals: Mapping[str, float], shift: float = 0) -> float:
    """Return the logistic model's probability. `shift` is added to the log-odds."""
    total = weights["bias"] + sum([weights.get(name, 0) * value for name, value in signals.items()])
    return 1 / (1 + math.exp(-max(total + shift, -30)))


def confidence(weights: Linear, pair: Pair, neighbours: Mapping[str, float]) -> float:
    """Return a pair's final probability, corrected for what the labelled sets lack."""
    probability = logistic_probability(
        weights, pair.signals | dict(neighbours), _log_odds_correction(pair)
    )
    return (
        probability * _NO_REFERENCE_FACTOR
        if pair.family == "modules" and _lacks_reference(pair)
        else probability
    )


def _log_odds_correction(pair: Pair) -> float:
    """Return the log-odds to add for notes with no true link, and for a project's size.

    In the labelled sets every note has a true link, so being the best candidate is enough. In a
    real repository most notes have none, and the best of thousands matches well by luck.
    """
    crowded = _SIZE_PENALTY[pair.family] * max(
        0, pair.log_pair_count - _LABELLED_LOG_PAIRS[pair.family]
    )
    if pair.family == "modules":
        note, file = pair.a.note, pair.b.note
        predates = note.kind == "decision" and note.path and note.at - file.at > _LONG_BEFORE
        faint = _WEAK_SIMILARITY_PENALTY * max(0, _STRONG_SIMILARITY - pair.similarity)
        return -faint - crowded - _OLD_FILE_PENALTY * bool(predates)
    records = pair.a.role == pair.b.role and pair.a.note.path and pair.b.note.path
    return -crowded - (_SAME_TEMPLATE_PENALTY if records else 0)


def _lacks_reference(pair: Pair) -> bool:
    """Return whether a document is neither in a folder above the file, nor its best match by
    name."""
    document, file = pair.a.note, pair.b.note
    if not (document.path and file.path):
        return False
    folder = posixpath.dirname(document.path)
    if folder and file.path.startswith(f"{folder}/"):
        return False
    name = posixpath.basename(file.path).partition(".")[0]
    named = name in document.content or len(set(terms(name)) & set(terms(document.title))) >= 2
    return not named or pair.signals["rank 2"] > 0
