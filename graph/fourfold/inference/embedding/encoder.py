"""The default embedding back end, which runs a sentence model with ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from fourfold.errors import ModelError
from fourfold.inference.embedding.files import locate
from fourfold.inference.embedding.pooling import network_input, pool_to_unit_vector
from fourfold.stores.records import Vectors

#: BERT-family models have no positions beyond this.
_MAX_TOKENS = 512
_MAX_THREADS = 8


class OnnxEmbedder:
    def __init__(self, model: str) -> None:
        network, tokenizer = locate(model)
        reading = network
        try:
            from tokenizers import Tokenizer

            from fourfold.inference.embedding.sessions import open_session

            self._session = open_session(network, tokenizer)
            reading = tokenizer
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # Both libraries raise bare Exceptions.
            raise ModelError(f"cannot load {reading}: {str(error)[:200]}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # The same query is embedded for the project, and again for the viewer's personal notes.
        self._run_once = lru_cache(maxsize=1)(self._run)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Run the network once for each text.

        That needs no padding. It also keeps a text's vector independent of the others, which it
        would not be in a batch, since a quantised network scales its whole input together.
        """
        if len(texts) == 1:
            return self._run_once(texts[0])[None].copy()
        with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
            return np.stack(list(pool.map(self._run, texts)))

    def _run(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text).ids
        try:
            return pool_to_unit_vector(
                self._session.run(None, network_input(self._session, tokens))[0]
            )
        except Exception as error:
            raise ModelError(f"the embedding model failed: {str(error)[:200]}") from error


@lru_cache(maxsize=2)
def load(model: str) -> OnnxEmbedder:
    """Load a model once for each process, however many projects it serves."""
    return OnnxEmbedder(model)
