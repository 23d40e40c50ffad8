"""Chooses the embedding back end by the prefix of the model's name.

To add one, write a class that implements `interface.Embedder` and takes the model's whole name,
and add a line to `BACKENDS`. The line `"acme": "fourfold.inference.embedding.acme:AcmeEmbedder"`
would serve `FOURFOLD_MODEL=acme/small`. A module is imported only when its back end is chosen.
"""

from collections.abc import Callable
from pkgutil import resolve_name

from fourfold.inference.embedding import files
from fourfold.inference.embedding.interface import Embedder

#: By the part of the name before its first slash. The empty prefix serves all other names.
BACKENDS = {
    "": "fourfold.inference.embedding.encoder:load",
}


def load(model: str) -> Embedder:
    """Load a model by its name, or raise ModelError."""
    create: Callable[[str], Embedder] = resolve_name(BACKENDS[_prefix(model)])
    return create(model)


def needs_download(model: str) -> bool:
    """Say whether `load` would first download the model from Hugging Face."""
    return not _prefix(model) and not files.is_downloaded(model)


def _prefix(model: str) -> str:
    prefix = model.partition("/")[0]
    return prefix if prefix in BACKENDS else ""
