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

#: Every clone makes these for itself, with `ingest`.
INGESTED = ("git", "file")
#: A hold and a suggestion are one person's, even in a store that knows no authors.
SHARED_ASIDE = ("subject", "trace")
RULERS: tuple[Origin, ...] = ("agent", "person")

Id = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]


class VersionRecord(VersionLine):
    note: Id
    content: str = Field(max_length=MAX_CONTENT)
    version: int = Field(ge=1, le=10**9)
    """Its place among the versions of the same instant: clones count arrivals differently."""
    domain: DomainName
    kind: str
    fingerprint: Id

    @model_validator(mode="after")
    def _has_a_kind(self) -> Self:
        if self.kind not in (*DOMAINS[self.domain].kinds, *SHARED_ASIDE):
            raise ValueError(f"kind: {self.kind!r:.60} is not a shared kind of {self.domain}")
        return self


class LifecycleRecord(Record):
    note: Id
    life: Lifecycle


class VerdictRecord(Record):
    """The last word on a pair of notes, a revision or a finding. An empty one was taken back."""

    on: Literal["pair", "revision", "finding"]
    id: Id
    notes: tuple[Id, ...] = Field(min_length=1)
    """It waits until all of them are here. A revision's own note is the first."""
    round: int = Field(default=0, ge=0, le=10**9)
    """One more than the ruling that its author knew of. Clocks cannot be trusted with that."""
    links: tuple[Link, ...] = ()
    revision: Revision | None = None
    finding: Finding | None = None

    @property
    def key(self) -> str:
        return f"{self.on} {self.id}"

    @property
    def gist(self) -> str:
        return digest(self.model_dump(mode="json", include={"links", "revision", "finding"}))

    @property
    def rank(self) -> tuple[int, bool, bool, str]:
        """Of two that were made at once, a person's stands, and then the one that says no."""
        revision, finding = self.revision, self.finding
        by = [
            *(k.origin for k in self.links),
            revision and revision.judge,
            finding and finding.origin,
        ]
        undone = bool(revision and revision.undone)
        states = {*(k.state for k in self.links), finding and finding.state}
        refuses = undone or not states.isdisjoint(("rejected", "dismissed"))
        return self.round, undone or "person" in by, refuses, self.gist

    @model_validator(mode="after")
    def _is_about_its_notes(self) -> Self:
        revision, finding = self.revision, self.finding
        if self.on == "pair":
            own = [of_pair([link]) for link in self.links]
            fits = len(set(self.notes)) == len(self.notes) == 2 and not (revision or finding)
        elif self.on == "revision":
            own, fits = [of_revision(revision)] if revision else [], not (self.links or finding)
        else:
            own, fits = [of_finding(finding)] if finding else [], not (self.links or revision)
        if not fits or any((one.id, one.notes) != (self.id, self.notes) for one in own):
            raise ValueError("its id and notes are not those of what it holds")
        judged = (revision and not is_ruled(revision)) or (finding and not is_ruled(finding))
        if judged or any(link.origin not in RULERS for link in self.links):
            raise ValueError("a verdict comes from an agent or a person")
        return self


class Exchanged(Record):
    pages: dict[str, str]
    """All that is shared now, as JSON Lines by the name of the page."""
    received: dict[str, int]
    sent: dict[str, int]
    waiting: int
    """Verdicts on notes that are not here yet."""


def is_ruled(record: Revision | Finding) -> bool:
    if isinstance(record, Revision):
        return record.undone or record.judge in RULERS
    return record.origin in RULERS


def of_pair(links: list[Link]) -> VerdictRecord:
    ends, ordered = tuple(sorted(links[0].ends)), tuple(sorted(links, key=lambda k: k.key))
    return VerdictRecord.model_construct(on="pair", id=digest(ends), notes=ends, links=ordered)


def of_revision(revision: Revision) -> VerdictRecord:
    notes = revision.note, *revision.evidence
    return VerdictRecord.model_construct(
        on="revision", id=revision.id, notes=notes, revision=revision
    )


def of_finding(finding: Finding) -> VerdictRecord:
    notes = finding.note, *finding.against
    return VerdictRecord.model_construct(on="finding", id=finding.id, notes=notes, finding=finding)
