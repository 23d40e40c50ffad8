"""Project memory for coding agents. `__all__` is the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from fourfold.errors import (
    FourfoldError,
    InputError,
    ModelError,
    NotFoundError,
    StaleVerdictError,
    StoreError,
)
from fourfold.inference.llm.options import LLM

if TYPE_CHECKING:
    from fourfold.memory import Memory
    from fourfold.model.captures import Atom
    from fourfold.model.drafts import Citation, Draft
    from fourfold.model.verdicts import Choice
    from fourfold.stores.opening import Neo4jAccess
else:
    #: These are imported on first use, so that a server can answer its handshake without them.
    _LAZY_MODULES = {
        "Atom": "model.captures",
        "Choice": "model.verdicts",
        "Citation": "model.drafts",
        "Draft": "model.drafts",
        "Memory": "memory",
        "Neo4jAccess": "stores.opening",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_LAZY_MODULES]


__all__ = [
    "LLM",
    "Atom",
    "Choice",
    "Citation",
    "Draft",
    "FourfoldError",
    "InputError",
    "Memory",
    "ModelError",
    "Neo4jAccess",
    "NotFoundError",
    "StaleVerdictError",
    "StoreError",
]
