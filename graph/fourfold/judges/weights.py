"""The local judge's weights. `benchmarks/fit_links.py` fits them and writes `weights.json`."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

Linear = dict[str, float]


class Weights(BaseModel):
    alone: dict[str, Linear]
    """By family of pair: from the two notes' own signals."""
    together: dict[str, Linear]
    """From those and from what their neighbours say."""


@cache
def fitted() -> Weights:
    return Weights.model_validate_json((files(__package__) / "weights.json").read_bytes())


def likelihood(weights: Linear, signals: Mapping[str, float]) -> float:
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 1 / (1 + math.exp(-max(total, -30)))
