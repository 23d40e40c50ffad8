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
#: As a model's name: the model that the project already uses, or else the default.
AUTO = "auto"

SWITCHED_OFF = "the embedding model is switched off"

_STATE = "model"
#: The cosine above which two models count as the same. A network and its quantised copy agree
#: better than this, and different networks stay far below it.
_SAME_MODEL = 0.995
#: A model that failed to load is tried again after this long, not on every call.
RETRY_SECONDS = 60


class Signature(BaseModel):
    """Identifies a model by its vector for a fixed sentence, as its name and folder may change."""

    name: str
    probe: list[float]

    def matches(self, other: "Signature") -> bool:
        alike = len(self.probe) == len(other.probe)
        return alike and sum(map(mul, self.probe, other.probe)) > _SAME_MODEL


@dataclass(frozen=True, slots=True)
class Embeddings:
    vectors: Vectors
    stored: str | None
    """The project's stored signature when the vectors were made, as JSON."""
    signature: str

    def guard(self, change: Change) -> None:
        """Let the change commit only while the project's vectors are this model's."""
        change.expected_state[_STATE] = self.stored
        if self.stored is None:
            change.state[_STATE] = self.signature


class ProjectEmbedder:
    """Embeds text for one project. It loads the model on first use, and refuses a different one."""

    def __init__(self, store: Store, project: str, model: str | None) -> None:
        self._store, self._project, self._model = store, project, model
        self._lock = threading.Lock()
        self._loaded: dict[str, tuple[interface.Embedder, Signature]] = {}
        self._failed: dict[str, tuple[float, str]] = {}
        self._last_read: str | None = None

    def embed(self, texts: Sequence[str], *, recheck: bool = True) -> Embeddings:
        """Embed texts, or raise ModelError. Given none, it only loads and checks the model.

        Without `recheck`, the project's model is taken to be the one that was last read. That is
        safe only for vectors whose commit has their `guard`.
        """
        stored = (None if recheck else self._last_read) or self._stored_signature()
        known = _parse_signature(stored)
        encoder, signature = self._load(self._name(known))
        if known and not known.matches(signature):
            raise ModelError(
                f"this project's vectors were made by {known.name}, not by {signature.name}; "
                "run `fourfold reindex` to change over"
            )
        vectors = encoder.encode(texts) if texts else np.zeros((0, 0), np.float32)
        return Embeddings(vectors, stored, stored or signature.model_dump_json())

    @property
    def is_loaded(self) -> bool:
        return bool(self._loaded)

    def for_project(self, store: Store, project: str) -> "ProjectEmbedder":
        """Return an embedder for another project, which shares this one's loaded models."""
        other = copy.copy(self)
        other._store, other._project, other._last_read = store, project, None
        return other

    def check(self) -> tuple[str, bool]:
        """Return the model's name, and whether it can be loaded without a download.

        Raises:
            ModelError: It is on this machine, but fails or did not make the project's vectors.
        """
        name = _resolve_auto(self._model or AUTO, _parse_signature(self._stored_signature()))
        if here := not needs_download(name):
            self.embed([])
        return name, here

    def stored_model(self) -> str | None:
        known = _parse_signature(self._stored_signature())
        return known.name if known else None

    def switch(self, model: str | None) -> None:
        """Change to another model and drop the project's vectors, once that model has loaded."""
        stored = self._stored_signature()
        self._failed.clear()
        known = _parse_signature(stored)
        name = _resolve_auto(model, known) if model else self._name(known)
        state: dict[str, str | None] = {_STATE: self._load(name)[1].model_dump_json()}
        self._store.commit(self._project, Change(clear_vectors=True, state=state))
        self._model = AUTO if self._model == AUTO else name

    def _stored_signature(self) -> str | None:
        self._last_read = stored = self._store.state(self._project, _STATE).get(_STATE)
        return stored

    def _name(self, known: Signature | None) -> str:
        if self._model is None:
            raise ModelError(SWITCHED_OFF)
        return _resolve_auto(self._model, known)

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
def _parse_signature(stored: str | None) -> Signature | None:
    return Signature.model_validate_json(stored) if stored else None


def _resolve_auto(model: str, known: Signature | None) -> str:
    if model == AUTO:
        return known.name if known else DEFAULT_MODEL
    return model


def words_only_notice(cause: str) -> str:
    """Word the notice that there is no embedding model for now."""
    return f"Working by words alone: {cause}. Vectors will be made once a model is available."
