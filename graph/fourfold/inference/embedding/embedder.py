"""A project's embedding model, and the guard against mixing two models' vectors."""

import copy
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul

import numpy as np
from pydantic import BaseModel

from fourfold.errors import ModelError
from fourfold.inference.embedding import interface
from fourfold.inference.embedding.backends import load, needs_download
from fourfold.inference.embedding.files import canonical_name
from fourfold.inference.embedding.pooling import PROBE
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
#: The model that the project already uses, else the default.
AUTO = "auto"

SWITCHED_OFF = "the embedding model is switched off"

_STATE = "model"
#: A network and its quantised copy agree better than this; different networks stay far below it.
_SAME_MODEL = 0.995
#: A model that failed to load is tried again after this long, not on every call.
RETRY_SECONDS = 60


class Signature(BaseModel):
    """A model is known by what it makes of one sentence: its name and its folder may change."""

    name: str
    probe: list[float]

    def matches(self, other: "Signature") -> bool:
        alike = len(self.probe) == len(other.probe)
        return alike and sum(map(mul, self.probe, other.probe)) > _SAME_MODEL


@dataclass(frozen=True, slots=True)
class Embedded:
    vectors: Vectors
    stored: str | None
    signature: str

    def guard(self, change: Change) -> None:
        """Let the change commit only while the project's vectors are this model's."""
        change.expected_state[_STATE] = self.stored
        if self.stored is None:
            change.state[_STATE] = self.signature


class Embedder:
    def __init__(self, store: Store, project: str, model: str | None) -> None:
        self._store, self._project, self._model = store, project, model
        self._lock = threading.Lock()
        self._loaded: dict[str, tuple[interface.Embedder, Signature]] = {}
        self._failed: dict[str, tuple[float, str]] = {}

    def embed(self, texts: Sequence[str]) -> Embedded:
        stored = self._stored()
        known = _signature(stored)
        encoder, signature = self._load(self._name(known))
        if known and not known.matches(signature):
            raise ModelError(
                f"this project's vectors were made by {known.name}, not by {signature.name}; "
                "run `fourfold reindex` to change over"
            )
        vectors = encoder.encode(texts) if texts else np.zeros((0, 0), np.float32)
        return Embedded(vectors, stored, stored or signature.model_dump_json())

    @property
    def is_loaded(self) -> bool:
        return bool(self._loaded)

    def for_project(self, store: Store, project: str) -> "Embedder":
        """That of another project, with the models that this one has loaded."""
        other = copy.copy(self)
        other._store, other._project = store, project
        return other

    def check(self) -> tuple[str, bool]:
        """Return the model's name, and whether it can be loaded without a download.

        Raises:
            ModelError: It is on this machine, but fails or did not make the project's vectors.
        """
        name = _named(self._model or AUTO, _signature(self._stored()))
        if here := not needs_download(name):
            self.embed([])
        return name, here

    def stored_model(self) -> str | None:
        known = _signature(self._stored())
        return known.name if known else None

    def switch(self, model: str | None) -> None:
        """Forget the project's vectors, once the new model is known to work."""
        stored = self._stored()
        self._failed.clear()
        known = _signature(stored)
        name = _named(model, known) if model else self._name(known)
        state: dict[str, str | None] = {_STATE: self._load(name)[1].model_dump_json()}
        self._store.commit(self._project, Change(clear_vectors=True, state=state))
        self._model = AUTO if self._model == AUTO else name

    def _stored(self) -> str | None:
        return self._store.state(self._project, _STATE).get(_STATE)

    def _name(self, known: Signature | None) -> str:
        if self._model is None:
            raise ModelError(SWITCHED_OFF)
        return _named(self._model, known)

    def _load(self, name: str) -> tuple[interface.Embedder, Signature]:
        with self._lock:
            if name not in self._loaded:
                retry_at, cause = self._failed.get(name, (0, ""))
                if time.monotonic() < retry_at:
                    raise ModelError(cause)
                try:
                    source = canonical_name(name)
                    encoder = load(source)
                    probe = encoder.encode([PROBE])[0].astype(float).round(4).tolist()
                except ModelError as error:
                    self._failed[name] = time.monotonic() + RETRY_SECONDS, str(error)
                    raise
                self._loaded[name] = encoder, Signature(name=source, probe=probe)
            return self._loaded[name]


@lru_cache(maxsize=16)
def _signature(stored: str | None) -> Signature | None:
    return Signature.model_validate_json(stored) if stored else None


def _named(model: str, known: Signature | None) -> str:
    if model == AUTO:
        return known.name if known else DEFAULT_MODEL
    return model


def words_only(cause: str) -> str:
    return f"Working by words alone: {cause}. Vectors will be made once a model is available."
