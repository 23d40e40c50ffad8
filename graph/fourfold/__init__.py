"""Project memory for coding agents. `__all__` is the whole public API."""

from fourfold.errors import FourfoldError, InputError, ModelError, NotFoundError, StoreError
from fourfold.judges.llm.options import LLM
from fourfold.memory import Memory
from fourfold.model.captures import Atom
from fourfold.model.drafts import Citation, Draft
from fourfold.stores.opening import Neo4jAccess

__all__ = [
    "LLM",
    "Atom",
    "Citation",
    "Draft",
    "FourfoldError",
    "InputError",
    "Memory",
    "ModelError",
    "Neo4jAccess",
    "NotFoundError",
    "StoreError",
]
