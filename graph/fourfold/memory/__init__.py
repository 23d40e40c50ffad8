"""`Memory`, the library's entry point, and the modules that implement its methods."""

from fourfold.memory.api import Memory, context_of, memory_of
from fourfold.memory.context import Progress, Reviewer, When
from fourfold.memory.protocol import MemoryAPI

__all__ = ["Memory", "MemoryAPI", "Progress", "Reviewer", "When", "context_of", "memory_of"]
