"""What every way in hands to the library."""

import posixpath
import re
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName, LinkType, Status

#: Well above the longest real decision record or post-mortem, and quick to refuse.
MAX_CONTENT = 1_000_000
MAX_LINE = 2_000
#: But not the escape by which a reader spells a byte of a name that is not UTF-8.
_WINDOWS_SEPARATOR = re.compile(r"\\(?!x[89a-f][0-9a-f])")
#: Of attributes. A store reads JSON back only to a depth of 200.
MAX_DEPTH = 32

Line = Annotated[str, Field(max_length=MAX_LINE)]


class Citation(BaseModel):
    """A reference that the source states, kept until its target is known."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    target: Line
    """A path from the repository's root, a sha, `ADR-7`, `#123`, a ticket key, a ref or an id."""
    type: LinkType | None = None
    """Left out, the kinds of the two notes decide."""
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
    """The name under which that file began, so that a renamed file keeps its note."""
    part: Line | None = None
    """Which of the notes of that file, or of its `thread`, it is: a local id or a heading."""
    changed: Moment | None = None
    """When the source last changed, which orders the versions of a note."""
    original: bool = False
    """The source began with these words, so they hold for the time before `changed` too."""
    source: Line | None = None
    """The way in, such as `git`, `mcp` or `cli`."""
    url: Line | None = None
    author: Line | None = None
    private: bool = False

    @property
    def tracked(self) -> bool:
        """It lives in the tracker that its attributes name, and a file holds only a copy."""
        return bool(self.attributes.get("tracker") and (self.ref or self.attributes.get("thread")))

    @field_validator("content")
    @classmethod
    def _has_words(cls, content: str) -> str:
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
    def _trimmed(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, words)))

    @field_validator("path", "first_path")
    @classmethod
    def _one_spelling(cls, path: str | None) -> str | None:
        return posixpath.normpath(_WINDOWS_SEPARATOR.sub("/", path)) if path else None

    @field_validator("domain", "status", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _private_has_author(self) -> Self:
        if self.private and not self.author:
            raise ValueError("a private note needs an author")
        return self
