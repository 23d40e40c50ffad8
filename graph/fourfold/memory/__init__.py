"""The library's one door."""

from fourfold.memory.context import Progress, Reviewer, When
from fourfold.memory.day import Day
from fourfold.memory.deliveries import Deliveries
from fourfold.memory.judging import Judging
from fourfold.memory.reads import Reads
from fourfold.memory.repositories import Repositories
from fourfold.memory.sharing import Sharing
from fourfold.memory.subjects import Subjects
from fourfold.memory.surveys import Surveys
from fourfold.memory.upkeep import Upkeep
from fourfold.memory.writes import Writes

__all__ = ["Memory", "Progress", "Reviewer", "When"]


class Memory(
    Reads, Surveys, Writes, Day, Subjects, Judging, Upkeep, Deliveries, Sharing, Repositories
):
    """One project in one store, as one viewer sees it. Synchronous and thread-safe.

    Wherever a method takes a note, it takes an id, a unique prefix of one, a ref or a file's path.
    """
