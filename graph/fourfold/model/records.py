"""Notes, links, revisions and findings, as callers read them."""

from functools import lru_cache
from typing import Literal, Self, cast

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from fourfold.model.drafts import Citation
from fourfold.model.times import Moment
from fourfold.model.vocabulary import (
    ASIDE_KINDS,
    PAST,
    DomainName,
    FindingState,
    FindingType,
    LinkState,
    LinkType,
    Origin,
    Status,
)

LinkKey = tuple[str, str, LinkType]
#: How far a note is from being forgotten. `docs/forgetting.md` says what each means.
NoteStage = Literal[
    "active", "pinned", "promoted", "stale", "review", "archived", "merged", "suppressed"
]
#: The trigger of the revision that a dream writes when it merges a duplicate into another note.
CONSOLIDATION = "consolidation"


class Record(BaseModel):
    """The base of all immutable values."""

    model_config = ConfigDict(frozen=True)

    def but(self, **changes: object) -> Self:
        """Return a copy with some fields changed. The new values are not validated."""
        return self.model_copy(update=changes)


class Version(Record):
    """What a source said at one time. A version never changes."""

    version: int
    """Numbers the versions in their order of arrival. `changed` gives their order in time."""
    changed: Moment
    recorded: Moment
    at: Moment
    title: str
    content: str
    status: Status
    ref: str | None = None
    repo: str | None = None
    path: str | None = None
    source: str | None = None
    url: str | None = None
    author: str | None = None
    keywords: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    context: str = ""
    attributes: dict[str, JsonValue] = Field(default_factory=dict)
    citations: tuple[Citation, ...] = ()
    original: bool = False
    """True if this is the source's first text."""

    def strings(self, attribute: str) -> list[str]:
        """An attribute as a list of strings, whether it was given as one or as many."""
        if (value := self.attributes.get(attribute)) is None:
            return []
        values = value if isinstance(value, list) else [value]
        if set(map(type, values)) == {str}:  # Such as the thousand paths of one commit.
            return cast(list[str], list(filter(None, values)))
        return [
            str(item).removesuffix(".0") if isinstance(item, float) else str(item)
            for item in values
            if isinstance(item, str | int | float) and item is not False and item != ""
        ]


class Note(Version):
    """A note as a caller reads it: one version, with its revisions applied."""

    id: str
    domain: DomainName
    kind: str
    since: Moment
    """When the words of this version took effect."""
    private: bool = False
    superseded_by: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    """What later evidence warns of. Each is also part of `context`."""
    stage: NoteStage = "active"
    """The stored stage. A note may have faded further since the last dream updated this."""

    @property
    def current(self) -> bool:
        return self.status not in PAST

    @property
    def recalled(self) -> bool:
        """Whether a search, a traversal or a pack may return it. `get` returns any note."""
        hidden = self.stage in ("archived", "merged", "suppressed")
        return not hidden and self.kind not in ASIDE_KINDS

    @property
    def listed(self) -> bool:
        """Whether an overview shows it: it is recalled, and its source still has it."""
        return self.recalled and self.status != "retired"

    @property
    def text(self) -> str:
        """Title and content, without the title twice."""
        opening = self.content[: len(self.title) + 400]
        return (
            self.content if self.title.rstrip("…") in opening else f"{self.title}\n{self.content}"
        )

    @property
    def name(self) -> str:
        """The note's ref and title, as they are written in a sentence."""
        ref = self.ref[:7] if self.ref and self.kind == "commit" else self.ref
        return f'{ref} "{self.title}"' if ref and ref not in self.title else f'"{self.title}"'


class Link(Record):
    source: str
    target: str
    type: LinkType
    state: LinkState
    confidence: float = Field(ge=0, le=1)
    origin: Origin
    reason: str
    since: Moment
    """When it took effect: no earlier than its later end."""

    @property
    def key(self) -> LinkKey:
        return self.source, self.target, self.type

    @property
    def ends(self) -> frozenset[str]:
        return frozenset((self.source, self.target))

    def other(self, end: str) -> str:
        return self.target if end == self.source else self.source


@lru_cache(maxsize=4_096)
def read_link(stored: str) -> Link:
    """Parse a stored link.

    It is cached because a note's links are all read again when it gains one.
    """
    return Link.model_validate_json(stored)


class Revision(Record):
    """A change to a note's context, keywords, tags or status, with other notes as evidence."""

    id: str
    note: str
    evidence: tuple[str, ...]
    trigger: str
    judge: Origin
    at: Moment
    context: str = ""
    keywords: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    lost_keywords: tuple[str, ...] = ()
    lost_tags: tuple[str, ...] = ()
    attributes: dict[str, JsonValue] = Field(default_factory=dict)
    """Fills attributes that the source left out."""
    status: Status | None = None
    caveat: bool = False
    until: Moment | None = None
    """When it stopped holding, as when a revert was reverted."""
    undone: bool = False
    """An undone revision is kept so that no judge makes it again."""


class Finding(Record):
    """A problem with one note, and the notes that are the evidence for it."""

    id: str
    type: FindingType
    note: str
    against: tuple[str, ...]
    sentence: str
    state: FindingState
    origin: Origin
    """Who raised it, or settled it last."""
    since: Moment
    until: Moment | None = None
    """When it was resolved or dismissed."""
