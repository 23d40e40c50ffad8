"""The readers that one ingest uses, and what makes it read an unchanged file again."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from fourfold.model.identity import digest
from fourfold_services.config.sources import IssueTypes
from fourfold_services.sources.config.formats import format_of
from fourfold_services.sources.files import Reader
from fourfold_services.sources.plugins import Plugins
from fourfold_services.sources.readers import builtin_readers, first_reader

#: Raise this after changing the notes that an existing reader makes: every file is then read again.
#: Adding a reader needs no change here.
EDITION = 10

#: Existing stores have read their files with these readers, and their bookmarks do not name them.
#: Never add to this set: it is by being absent from it that a new reader gets its files read.
_ORIGINAL_READERS = frozenset(
    {"notes.conventions", "notes.vault", "documents.genres", "code.modules"}
    | {"requirements.features", "requirements.strictdoc", "requirements.sheets"}
    | {"requirements.doorstop", "requirements.dumps"}
    | {"reports.junit", "reports.coverage", "reports.codeowners"}
    | {"config.terraform", "config.workflows", "config.kubernetes", "config.compose"}
    | {"config.setting_files"}
)


@dataclass(frozen=True)
class ReaderRegistry:
    plugins: Plugins
    issue_types: IssueTypes

    @cached_property
    def readers(self) -> tuple[Reader, ...]:
        """Every reader. Plugins come first, so that they can take over a type of file."""
        return (*self.plugins.readers, *self._builtin.values())

    def reader_of(self, path: str) -> Reader | None:
        return first_reader(PurePosixPath(path), self.readers)

    def is_report(self, path: str) -> bool:
        """Whether the path may be that of a test report or a coverage report."""
        return any(reader.stage == "reports" for reader in self._export_readers(path))

    def is_data_file(self, path: str) -> bool:
        """Whether the file is of a type that tests keep as input, such as YAML, JSON or CSV."""
        return bool(format_of(PurePosixPath(path))) or bool(self._export_readers(path))

    def edition_of(self, path: str) -> str:
        """Return a hash that changes whenever the same file at this path may give other notes."""
        added = [name for name, reader in self._added if reader.accepts(PurePosixPath(path))]
        return digest(self._edition, added) if added else self._edition

    @cached_property
    def _edition(self) -> str:
        return digest(EDITION, self.plugins.installed, dict(self.issue_types))

    @cached_property
    def _builtin(self) -> dict[str, Reader]:
        return builtin_readers()

    @cached_property
    def _added(self) -> list[tuple[str, Reader]]:
        return [pair for pair in self._builtin.items() if pair[0] not in _ORIGINAL_READERS]

    def _export_readers(self, path: str) -> list[Reader]:
        name = PurePosixPath(path)
        return [r for r in self._builtin.values() if r.exported and r.accepts(name)]
