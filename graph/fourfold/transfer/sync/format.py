"""The records that clones share. `docs/sharing.md` describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fourfold.model.drafts import MAX_CONTENT
from fourfold.model.identity import digest
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import Finding, Link, Record, Revision
from fourfold.model.vocabulary import DomainName, Origin
from fourfold.schema.domains import DOMAINS
from fourfold.transfer.exports.format import VersionLine

#: Notes from these sources are not shared: every clone creates them for itself with `ingest`.
INGESTED_SOURCES = ("git", "file")
#: The auxiliary kinds that are shared. A hold or a suggestion belongs to one person, even in a
#: store that records no authors.
SHARED_ASIDE_KINDS = ("subject", "trace")
VERDICT_ORIGINS: tuple[Origin, ...] = ("agent", "person")

Id = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]


class VersionRecord(VersionLine):
    note: Id
    content: str = Field(max_length=MAX_CONTENT)
    version: int = Field(ge=1, le=10**9)
    """Its position among the versions that have the same time.

    The store's own numbers are not shared, because they differ between clones.
    """
    domain: DomainName
    kind: str
    fingerprint: Id

    @model_validator(mode="after")
    def _has_a_kind(self) -> Self:
        if self.kind not in (*DOMAINS[self.domain].kinds, *SHARED_ASIDE_KINDS):
            raise ValueError(f"kind: {self.kind!r:.60} is not a shared kind of {self.domain}")
        return self


class LifecycleRecord(Record):
    note: Id
    life: Lifecycle


class VerdictRecord(Record):
    """The latest verdict on a pair of notes, a revision or a finding.

    It is empty if the verdict was taken back.
    """

    on: Literal["pair", "revision", "finding"]
    id: Id
    notes: tuple[Id, ...] = Field(min_length=1)
    """The verdict is applied once all these notes exist here. A revision's own note is first."""
    round: int = Field(default=0, ge=0, le=10**9)
    """One more than that of the verdict that its author knew of.

    It orders verdicts without relying on clocks.
    """
    links: tuple[Link, ...] = ()
    revision: Revision | None = None
    finding: Finding | None = None

    @property
    def key(self) -> str:
        return f"{self.on} {self.id}"

    @property
    def content_hash(self) -> str:
        return digest(self.model_dump(mode="json", include={"links", "revision", "finding"}))

    @property
    def rank(self) -> tuple[int, bool, bool, str]:
        """The higher rank wins. Within one round, a person's verdict wins, and then a rejection."""
        revision, finding = self.revision, self.finding
        by = [
            *(k.origin for k in self.links),
            revision and revision.judge,
            finding and finding.origin,
        ]
        undone = bool(revision and revision.undone)
        states = {*(k.state for k in self.links), finding and finding.state}
        refuses = undone or not states.isdisjoint(("rejected", "dismissed"))
        return self.round, undone or "person" in by, refuses, self.content_hash

    @model_validator(mode="after")
    def _is_about_its_notes(self) -> Self:
        revision, finding = self.revision, self.finding
        if self.on == "pair":
            own = [pair_verdict([link]) for link in self.links]
            fits = len(set(self.notes)) == len(self.notes) == 2 and not (revision or finding)
        elif self.on == "revision":
            own, fits = (
                [revision_verdict(revision)] if revision else [],
                not (self.links or finding),
            )
        else:
            own, fits = [finding_verdict(finding)] if finding else [], not (self.links or revision)
        if not fits or any((one.id, one.notes) != (self.id, self.notes) for one in own):
            raise ValueError("its id and notes are not those of what it holds")
        judged = (revision and not has_verdict(revision)) or (finding and not has_verdict(finding))
        if judged or any(link.origin not in VERDICT_ORIGINS for link in self.links):
            raise ValueError("a verdict comes from an agent or a person")
        return self


class Exchanged(Record):
    pages: dict[str, str]
    """All the shared records, as JSON Lines by page name."""
    received: dict[str, int]
    sent: dict[str, int]
    waiting: int
    """The number of verdicts on notes that are not here yet."""


def has_verdict(record: Revision | Finding) -> bool:
    if isinstance(record, Revision):
        return record.undone or record.judge in VERDICT_ORIGINS
    return record.origin in VERDICT_ORIGINS


def pair_verdict(links: list[Link]) -> VerdictRecord:
    ends, ordered = tuple(sorted(links[0].ends)), tuple(sorted(links, key=lambda k: k.key))
    return VerdictRecord.model_construct(on="pair", id=digest(ends), notes=ends, links=ordered)


def revision_verdict(revision: Revision) -> VerdictRecord:
    notes = revision.note, *revision.evidence
    return VerdictRecord.model_construct(
        on="revision", id=revision.id, notes=notes, revision=revision
    )


def finding_verdict(finding: Finding) -> VerdictRecord:
    notes = finding.note, *finding.against
    return VerdictRecord.model_construct(on="finding", id=finding.id, notes=notes, finding=finding)
