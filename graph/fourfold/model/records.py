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
#: The trigger of the revision by which a dream folds a duplicate into another note.
CONSOLIDATION = "consolidation"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Version(Record):
    """What a source said at one time. It never changes."""

    version: int
    """Counts arrivals. `changed` gives the order."""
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
    """The source began with these words."""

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
    """A version with its revisions folded in: the note as it reads in one scope."""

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
    """As last written. A note also fades by the clock, before a dream says so here."""

    @property
    def current(self) -> bool:
        return self.status not in PAST

    @property
    def recalled(self) -> bool:
        """Whether a search, a path or a pack may bring it up. `get` finds the others too."""
        put_away = self.stage in ("archived", "merged", "suppressed")
        return not put_away and self.kind not in ASIDE_KINDS

    @property
    def text(self) -> str:
        """Title and content, without the title twice."""
        opening = self.content[: len(self.title) + 400]
        return (
            self.content if self.title.rstrip("…") in opening else f"{self.title}\n{self.content}"
        )

    @property
    def name(self) -> str:
        """What to call it in a sentence."""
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
    """When a note gains a link, all its others are read again."""
    return Link.model_validate_json(stored)


class Revision(Record):
    """What a note gained or lost on the strength of other notes."""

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
