"""The readers and settings of one ingest."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from fourfold.model.identity import digest
from fourfold_services.config.sources import IssueTypes
from fourfold_services.sources import readers
from fourfold_services.sources.files import Reader
from fourfold_services.sources.plugins import Plugins


@dataclass(frozen=True)
class ReaderRegistry:
    plugins: Plugins
    issue_types: IssueTypes

    @cached_property
    def readers(self) -> tuple[Reader, ...]:
        """Other people's come first, so that they can take a type of file that ours would."""
        return (*self.plugins.readers, *readers.READERS)

    def reader_of(self, path: str) -> Reader | None:
        return readers.first_reader(PurePosixPath(path), self.readers)

    @cached_property
    def edition(self) -> str:
        """Differs whenever the same file might give other notes."""
        return digest(readers.EDITION, self.plugins.installed, dict(self.issue_types))
