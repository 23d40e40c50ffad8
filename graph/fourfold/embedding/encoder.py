"""A sentence model: texts in, unit vectors out."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from fourfold.embedding.files import locate
from fourfold.errors import ModelError
from fourfold.stores.interface import Vectors

#: BERT-family models have no positions beyond this.
_MAX_TOKENS = 512
#: Padded tokens in one run. Larger runs fall out of the CPU's cache and get slower per token.
_RUN_TOKENS = 512
_MAX_THREADS = 8


class Encoder:
    def __init__(self, model: str) -> None:
        network, tokenizer = locate(model)
        reading = network
        try:
            from tokenizers import Tokenizer

            from fourfold.embedding.sessions import open_session

            self._session = open_session(network)
            reading = tokenizer
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # Both libraries raise bare Exceptions.
            raise ModelError(f"cannot load {reading}: {str(error)[:200]}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._inputs = {tensor.name for tensor in self._session.get_inputs()}

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
        runs: list[list[list[int]]] = [[]]
        for index in order:
            if runs[-1] and (len(runs[-1]) + 1) * len(tokens[index]) > _RUN_TOKENS:
                runs.append([])
            runs[-1].append(tokens[index])
        if len(runs) == 1:
            pooled = self._run(runs[0])
        else:
            with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
                pooled = np.concatenate(list(pool.map(self._run, runs)))
        return pooled[np.argsort(order)]

    def _run(self, rows: list[list[int]]) -> Vectors:
        ids = np.zeros((len(rows), len(rows[-1])), np.int64)
        mask = np.zeros_like(ids)
        for number, row in enumerate(rows):
            ids[number, : len(row)], mask[number, : len(row)] = row, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        try:
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        except Exception as error:
            raise ModelError(f"the embedding model failed: {str(error)[:200]}") from error
        pooled = (states * mask[:, :, None]).sum(axis=1) if states.ndim == 3 else states
        lengths = np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-9)
        return np.asarray(pooled / lengths, np.float32)


@lru_cache(maxsize=2)
def load(model: str) -> Encoder:
    """One copy a process, however many projects it serves."""
    return Encoder(model)
