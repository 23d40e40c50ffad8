"""Drafts: the form in which every source hands a note to the library."""

import posixpath
import re
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName, LinkType, Status

#: Well above the longest real decision record or post-mortem, and quick to refuse.
MAX_CONTENT = 1_000_000
MAX_LINE = 2_000
#: A backslash, unless it starts the escape that a reader writes for a non-UTF-8 byte in a name.
_WINDOWS_SEPARATOR = re.compile(r"\\(?!x[89a-f][0-9a-f])")
#: The deepest nesting of attributes. A store reads JSON back only to a depth of 200.
MAX_DEPTH = 32

Line = Annotated[str, Field(max_length=MAX_LINE)]


class Citation(BaseModel):
    """A reference that the source states, kept until its target is known."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    target: Line
    """A path from the repository's root, a sha, `ADR-7`, `#123`, a ticket key, a ref or an id."""
    type: LinkType | None = None
    """The link's type. If it is None, the kinds of the two notes decide."""
    inbound: bool = False
    """The link runs from the target to this note, as in "superseded by"."""
    quote: Line = ""
    """The source's own words."""


class Draft(BaseModel):
    """A note before it has an id. Writing the same source again makes a version of one note."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    domain: DomainName
    content: str = Field(max_length=MAX_CONTENT)
    title: Line | None = None
    kind: Line | None = None
    at: Moment | None = None
    """When it happened."""
    ref: Line | None = None
    """Its outside id: a full sha, `ADR-7`, a ticket key."""
    status: Status = "active"
    attributes: dict[str, JsonValue] = Field(default_factory=dict)
    keywords: tuple[Line, ...] = Field(default=(), max_length=100)
    tags: tuple[Line, ...] = Field(default=(), max_length=100)
    context: str = Field(default="", max_length=10 * MAX_LINE)
    citations: tuple[Citation, ...] = ()
    repo: Line | None = None
    path: Line | None = None
    """The file that it was read from, relative to the repository."""
    first_path: Line | None = None
    """The path that the file first had, so that a renamed file keeps its note."""
    part: Line | None = None
    """A local id or a heading that tells this note from the others in its file or `thread`."""
    changed: Moment | None = None
    """When the source last changed, which orders the versions of a note."""
    original: bool = False
    """True if this is the source's first text, which then also holds for the time before
    `changed`."""
    source: Line | None = None
    """How the note arrived, such as `git`, `mcp` or `cli`."""
    url: Line | None = None
    author: Line | None = None
    private: bool = False

    @property
    def tracked(self) -> bool:
        """Whether the note belongs to an issue tracker, so that a file holds only a copy of it."""
        return bool(self.attributes.get("tracker") and (self.ref or self.attributes.get("thread")))

    @field_validator("content")
    @classmethod
    def _reject_blank(cls, content: str) -> str:
        if not content.strip():
            raise ValueError("must not be blank")
        return content

    @field_validator("title", "kind", "ref", "repo", "path", "first_path", "part", "author")
    @classmethod
    def _blank_is_absent(cls, value: str | None) -> str | None:
        return value.strip() or None if value else None

    @field_validator("title")
    @classmethod
    def _one_line(cls, title: str | None) -> str | None:
        return title and " ".join(title.split())

    @field_validator("keywords", "tags")
    @classmethod
    def _strip_words(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, words)))

    @field_validator("path", "first_path")
    @classmethod
    def _normalise_path(cls, path: str | None) -> str | None:
        return posixpath.normpath(_WINDOWS_SEPARATOR.sub("/", path)) if path else None

    @field_validator("domain", "status", mode="before")
    @classmethod
    def _lower_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _private_has_author(self) -> Self:
        if self.private and not self.author:
            raise ValueError("a private note needs an author")
        return self
