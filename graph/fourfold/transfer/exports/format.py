"""The records of an export. `docs/formats.md` describes them."""

from dataclasses import dataclass, field
from typing import Self

from pydantic import Field

from fourfold.errors import InputError
from fourfold.model.entries import VersionMark
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import Finding, Link, Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName
from fourfold.text.secrets.records import RecordMasker

#: The current format. The steps in `upgrades` are run on an older export when it is imported.
FORMAT = 3

#: The prefixes of the state keys that an export includes. The embedding model's name is not among
#: them, because an import computes its own vectors.
EXPORTED_STATE = (
    "bookmark ",
    "verdict ",
    "thresholds",
    "earlier thresholds",
    "restricted:",
    "repository ",
    "moved ",
)


class Header(Record):
    format: int
    unlinked: bool = False
    """Some notes were still waiting to be linked."""

    def check_format(self, newest: int) -> Self:
        if self.format > newest:
            raise InputError(
                f"format {self.format} comes from a newer Fourfold; upgrade to read it"
            )
        return self


class NoteLine(Record):
    """The fields of a `note` record that import needs. The others show the note's current text."""

    id: str
    domain: DomainName
    kind: str
    private: bool = False
    author: str | None = None
    arrival: int = 0
    """Orders notes of one thread that share a time."""
    editions: tuple[VersionMark, ...]
    life: Lifecycle | None = None


class VersionLine(Version):
    note: str


class StateLine(Record):
    key: str
    value: str


class TombstoneLine(Record):
    id: str = Field(pattern="^[0-9a-f]{16}$")
    at: Moment


@dataclass(slots=True)
class Export:
    header: Header
    notes: list[NoteLine] = field(default_factory=list)
    versions: list[VersionLine] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    state: list[StateLine] = field(default_factory=list)
    tombstones: list[TombstoneLine] = field(default_factory=list)
    masker: RecordMasker = field(default_factory=RecordMasker)
    ended: bool = False
    """Whether the `end` record was read.

    A file that is cut between two lines is still valid JSON.
    """
