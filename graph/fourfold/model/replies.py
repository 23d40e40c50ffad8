"""The results of `Memory`'s methods."""

from typing import Literal, Self

from pydantic import Field

from fourfold.model.records import Finding, Link, Note, Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName, Status

Outcome = Literal["new", "changed", "unchanged"]


class Brief(Record):
    """The summary of a note that is shown in a list."""

    id: str
    domain: DomainName
    kind: str
    ref: str | None
    title: str
    status: Status
    at: Moment
    path: str | None
    passage: str
    """The most relevant part of its content. It is empty if the title says everything."""
    lines: tuple[int, int] | None = None
    """The first and last line of the passage in the file at `path`."""
    url: str | None = None
    """Where it can be read on the forge or the tracker."""
    author: str | None = None
    """Who wrote it, if it comes from a tracker, in which anyone may write."""
    caveats: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()

    @property
    def is_undated(self) -> bool:
        """Whether `at` is only when its file was created, which does not date the passage."""
        return self.lines is not None and self.kind in ("module", "config", "fact")


class Added(Record):
    """The result of adding one note."""

    note: Brief
    outcome: Outcome
    links: tuple[Link, ...]
    """Its accepted links."""
    revisions: tuple[Revision, ...]
    """The revisions of this note, and those that have it as evidence."""
    findings: tuple[Finding, ...]
    doubtful: tuple[Link, ...] = ()
    """Proposed links, for the caller to accept or reject."""
    related: tuple[Brief, ...] = ()
    """The notes at the other ends of `links` and `doubtful`."""
    limits: tuple[Brief, ...] = ()
    """Known limits and decisions that a requirement may break, quoted for the caller to judge."""
    notices: tuple[str, ...] = ()


class Records(Record):
    links: tuple[Link, ...] = ()
    revisions: tuple[Revision, ...] = ()
    findings: tuple[Finding, ...] = ()


class Recorded(Record):
    """The result of recording a batch of drafts: their ids, and how many had each outcome."""

    ids: list[str]
    new: int
    changed: int
    unchanged: int

    @classmethod
    def of(cls, ids: list[str], outcomes: list[Outcome]) -> Self:
        new, changed = outcomes.count("new"), outcomes.count("changed")
        return cls(ids=ids, new=new, changed=changed, unchanged=len(ids) - new - changed)


class Answer(Record):
    """The result of a search or a traversal."""

    notes: tuple[Brief, ...]
    """Best first."""
    links: tuple[Link, ...] = ()
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()


class Pack(Record):
    """A context pack: text for an agent to read, and the notes that it includes."""

    text: str
    notes: tuple[Brief, ...]
    notices: tuple[str, ...] = ()


class Detail(Note):
    """A note in full."""

    history: tuple[Version, ...]
    """Its earlier versions, oldest first."""
    revisions: tuple[Revision, ...]
    links: tuple[Link, ...]
    findings: tuple[Finding, ...]


class Queue(Record):
    """The number of waiting and failed jobs in one stage of background work."""

    stage: str
    waiting: int
    failed: int
    error: str | None


class Usage(Record):
    """What the LLM judge has done for a project, in every process."""

    model: str | None = None
    """The model that was called last."""
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    """US dollars, at list prices."""
    unpriced_calls: int = 0
    """Calls to a model of unknown price, which `cost` leaves out."""
    faults: dict[str, int] = Field(default_factory=dict)
    """Failed calls, by cause."""
    last_fault: str | None = None
    faults_in_a_row: int = 0
    paused_until: Moment | None = None
    """Servers make no call before this."""
    dropped: dict[str, int] = Field(default_factory=dict)
    """Counts of the parts of replies that were discarded, by cause."""
    unstructured: tuple[str, ...] = ()
    """Models that refused a schema for their reply, and are asked without one."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Estimate(Record):
    """What the LLM judge is likely to spend on the notes that await it."""

    model: str
    notes: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0
    """US dollars; None if the model's price is not known."""


class Health(Record):
    """The counts that `fourfold status` shows."""

    project: str
    model: str | None
    """The model that made the project's vectors."""
    notes: dict[str, dict[str, int]]
    """By domain and kind."""
    links: dict[str, int]
    """By state."""
    findings: dict[str, int]
    """By state."""
    jobs: tuple[Queue, ...]
    llm: Usage | None = None
    """None if no LLM is set, and none has been."""


class Tuning(Record):
    """The result of fitting the link threshold to a project's verdicts."""

    verdicts: int
    """The number of verdicts on links that the local judge had made or proposed."""
    needed: int
    threshold_before: float
    threshold_after: float
    right_before: int
    right_after: int
    """How many verdicts the new threshold gets right, each scored by a threshold fitted without
    it."""
    applied: bool
