"""The local judge's weights. `benchmarks/fit_links.py` fits them and writes `weights.json`."""

from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from fourfold.linking.file_pairs import are_at_most_proposed
from fourfold.linking.graph_features import GraphFeatures
from fourfold.linking.pair_features import Pair
from fourfold.model.logistic import Linear, logistic_probability
from fourfold.text.general_words import general_terms

#: Two notes that share no particular word, figure, file or neighbour need this cosine. Without it
#: their link is at most proposed: half of those that the weights accepted were wrong.
_CLOSE_IN_MEANING, _UNGROUNDED = 0.35, 0.45


class Weights(BaseModel):
    alone: dict[str, Linear]
    """For each family of pair, the weights of the two notes' own features."""
    together: dict[str, Linear]
    """The weights of those features together with the graph features."""


@cache
def load_weights() -> Weights:
    return Weights.model_validate_json((files(__package__) / "weights.json").read_bytes())


def confidence(weights: Linear, pair: Pair, around: GraphFeatures) -> float:
    """Return the probability that a pair is a true link, given its neighbours' links."""
    probability = logistic_probability(weights, pair.signals | around.signals(pair))
    is_capped = probability > _UNGROUNDED and (
        are_at_most_proposed(pair.family, pair.signals) or _lacks_ground(pair, around)
    )
    return _UNGROUNDED if is_capped else probability


def _lacks_ground(pair: Pair, around: GraphFeatures) -> bool:
    """Return whether two notes have nothing in common but general words, such as "time"."""
    return (
        pair.signals["meaning"] < _CLOSE_IN_MEANING
        and pair.a.words.keys() & pair.b.words.keys() <= general_terms()
        and pair.signals.keys().isdisjoint(("comparable figures", "changes the file"))
        and not around.shared_neighbour(pair)
    )
