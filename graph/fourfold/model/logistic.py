"""Turns named signals into a probability, with weights that a benchmark has fitted."""

import math
from collections.abc import Mapping

Linear = dict[str, float]


def logistic_probability(weights: Linear, signals: Mapping[str, float]) -> float:
    total = weights["bias"] + sum([weights.get(name, 0) * value for name, value in signals.items()])
    return 1 / (1 + math.exp(-max(total, -30)))
