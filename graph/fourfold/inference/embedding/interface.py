"""What an embedding back end implements. `backends.py` says how to add one."""

from collections.abc import Sequence
from typing import Protocol

from fourfold.stores.records import Vectors


class Embedder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """Turn texts into vectors. It may be called from several threads at once.

        Args:
            texts: At least one text. A text's vector must not depend on the other texts.

        Returns:
            A float32 array with one row for each text. Each row has a length (norm) of 1.

        Raises:
            ModelError: The model failed. The notes are found by their words, and embedded later.
        """
