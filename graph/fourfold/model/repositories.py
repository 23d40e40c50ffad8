"""What a project records about each repository, to recognise it after a rename or a move."""

from collections.abc import Mapping

from pydantic import Field, JsonValue

from fourfold.model.drafts import Draft, Line
from fourfold.model.records import Record
from fourfold.model.times import Moment

#: The most items in each of a repository's lists. The newest are kept.
MOST_KEPT = 200
#: Enough files to recognise a folder after some of them have been edited.
SAMPLED_FILES = 20


class Repository(Record):
    name: Line = Field(min_length=1)
    """The `repo` of its notes, and part of their ids: the first name that it was seen under."""
    aliases: tuple[Line, ...] = ()
    """Its other names."""
    roots: tuple[Line, ...] = ()
    """The oldest commits that its clones have had."""
    tips: tuple[Line, ...] = ()
    """The commits at the tip of its default branch when it was last seen."""
    files: dict[Line, Moment] = Field(default_factory=dict)
    """For a folder with no commits: the modification times of some of its files."""
    folder: Line = ""
    """A hash of its path, which is all that an earlier release kept of a plain folder."""
    inferred: bool = False
    """True if it was inferred from an earlier release's notes. It may be another repository's
    old name."""
    places: dict[str, Line] = Field(default_factory=dict)
    """The name that each of its checkouts last gave. An export leaves these out."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


def with_main_repo_name(draft: Draft, names: Mapping[str, str]) -> Draft:
    """Return the draft with an alias in `repo` replaced. `names` maps aliases to main names."""
    if not draft.repo or draft.repo not in names:
        return draft
    own = names[draft.repo]
    attributes = renamed_attributes(draft.attributes, draft.repo, own)
    return draft.model_copy(update={"repo": own, "attributes": attributes})


def renamed_attributes(
    attributes: dict[str, JsonValue], old: str, new: str
) -> dict[str, JsonValue]:
    """Rename a repository in the `thread` attribute of an issue or a pull request."""
    thread = attributes.get("thread")
    if isinstance(thread, str) and thread.startswith((f"{old}#", f"{old}!")):
        return attributes | {"thread": new + thread.removeprefix(old)}
    return attributes
