"""Builds a network's input for one text, and pools its output into one unit vector."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fourfold.stores.records import Vectors

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

#: The fixed sentence whose vector identifies a model.
PROBE = "The payment service retries a failed request three times."


def network_input(session: "InferenceSession", tokens: list[int]) -> dict[str, NDArray[np.int64]]:
    ids = np.array([tokens], np.int64)
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return {tensor.name: given[tensor.name] for tensor in session.get_inputs()}


def pool_to_unit_vector(states: Vectors) -> Vectors:
    vector = states[0].sum(axis=0) if states.ndim == 3 else states[0]
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)
