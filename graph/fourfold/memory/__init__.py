"""`Memory`, the library's entry point, and the modules that implement its methods."""

from fourfold.memory.api import Memory, context_of, memory_of
from fourfold.memory.context import Progress, When
from fourfold.memory.protocol import MemoryAPI
from fourfold.model.verdicts import Reviewer

__all__ = ["Memory", "MemoryAPI", "Progress", "Reviewer", "When", "context_of", "memory_of"]
