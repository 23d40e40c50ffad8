"""The interface of a service that Fourfold pulls notes from, with `fourfold pull NAME`.

A source only makes drafts. `ingest.pulling` stores them and remembers how far it got.
`pull_registry` says how to register a source.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold.model.identity import note_id
from fourfold.model.vocabulary import DomainName
from fourfold_services.config.settings import Settings


@dataclass(frozen=True)
class Retirement:
    """Names a note whose item was deleted from the service, by the fields that its draft had.

    Give either `ref`, or `thread` and `part`. A note that the store does not have is ignored.
    """

    domain: DomainName
    kind: str
    ref: str | None = None
    repo: str | None = None
    thread: str | None = None
    """The draft's attribute `thread`, such as the key of the ticket that a comment is on."""
    part: str | None = None
    at: datetime | None = None
    """When the item was deleted. By default, the time of the pull."""

    def __post_init__(self) -> None:
        if not (self.ref or (self.thread and self.part)):
            raise InputError("a retirement needs a ref, or a thread and a part")

    @property
    def note_id(self) -> str:
        draft = Draft(
            domain=self.domain,
            content="The id of a note with a ref or a part does not depend on its text.",
            ref=self.ref,
            repo=self.repo,
            part=self.part,
            attributes={"thread": self.thread},
        )
        return note_id(draft, self.kind)


@dataclass(frozen=True, kw_only=True)
class Batch:
    """One page of a service's changes. Its drafts are stored first, and then its retirements."""

    cursor: str
    """What `fetch` needs to continue after this batch. It is stored as it is and appears in
    exports, so it must not hold a credential."""
    drafts: Sequence[Draft] = ()
    """New and edited items. Give each a `ref`, so that an edit updates its note."""
    retirements: Sequence[Retirement] = ()
    doubts: Sequence[str] = ()
    """Warnings for the user about what could not be read, or had to be guessed."""


@dataclass(frozen=True)
class SourceContext:
    """What a source is created with."""

    settings: Settings
    target: str = ""
    """What the user named after the source, such as a repository or a project's key."""
    root: Path | None = None
    """The checkout that the pull runs in."""
    remotes: Sequence[str] = ()
    """The checkout's remotes as `host/owner/name`, origin first."""
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None
    """Takes a stage's name, how much of it is done, and its total or 0."""
    notify: Callable[[str], None] = lambda message: None
    """Tells the user something at once, such as why the pull is waiting."""


class Source(Protocol):
    """A service to pull from. Its class is called with a `SourceContext`, and sends nothing yet."""

    target: str
    """The repository or project that it reads. Each has a cursor of its own."""

    def fetch(self, cursor: str | None) -> Iterable[Batch]:
        """Yield what has changed in the service, oldest first.

        After an interruption a batch may be fetched and stored twice, which is harmless.

        Args:
            cursor: The cursor of the last batch that was stored, or None for the first pull.

        Yields:
            Batches. Each one is stored before the next is asked for.

        Raises:
            FourfoldError: The service cannot be read. The user sees the message, and the next
                pull continues after the last batch that was yielded.
        """
