"""Reads labelled stories: the notes of a project, and the links and conflicts that they hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from fourfold import Draft, InputError
from fourfold.errors import explain
from fourfold.model.vocabulary import FindingType
from fourfold.text.encodings import decode_text

#: Model-written and model-labelled. No rule, weight or prompt was tuned on them.
_PACKAGED = Path(__file__).with_name("stories")


class LabelledNote(Draft):
    key: str
    """What the labels call it. No judge sees it."""

    @model_validator(mode="before")
    @classmethod
    def _lift_ref(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and isinstance(given := fields.get("attributes"), dict):
            rest = {name: value for name, value in given.items() if name != "ref"}
            return {"ref": given.get("ref"), **fields, "attributes": rest}
        return fields

    @property
    def draft(self) -> Draft:
        return Draft(**self.model_dump(exclude={"key"}, exclude_unset=True))


class LabelledFinding(BaseModel):
    type: FindingType
    note: str
    against: list[str] = Field(min_length=1)


class Story(BaseModel):
    notes: list[LabelledNote] = Field(min_length=1)
    links: list[tuple[str, str]]
    related: list[tuple[str, str]] = []
    """Pairs that count neither way."""
    findings: list[LabelledFinding] = []
    clear: list[str] = []
    """Notes against which no conflict should be raised."""

    @model_validator(mode="after")
    def _names_its_notes(self) -> Self:
        keys = [note.key for note in self.notes]
        if len(set(keys)) < len(keys):
            raise ValueError(f"two notes have the key {max(keys, key=keys.count)!r}")
        named = {key for pair in (*self.links, *self.related) for key in pair} | {*self.clear}
        named |= {key for finding in self.findings for key in (finding.note, *finding.against)}
        if unknown := named - {*keys}:
            raise ValueError(f"no note has the key {min(unknown)!r}")
        return self


def read_stories(paths: Sequence[Path]) -> tuple[dict[Path, Story], list[str]]:
    """Return the stories in these files and folders, or else the packaged ones, and notices."""
    stories, notices = {}, []
    for path in paths or [_PACKAGED]:
        if not (files := sorted(path.glob("*.json")) if path.is_dir() else [path]):
            raise InputError(f"{path}: it holds no .json file")
        for file in files:
            try:
                decoded = decode_text(file.read_bytes())
                stories[file] = Story.model_validate_json(decoded.text)
            except OSError as error:
                raise InputError(f"{file}: {error.strerror}") from None
            except ValidationError as error:
                raise InputError(f"{file}: {explain(error)}") from None
            except InputError as error:
                raise InputError(f"{file}: {error}") from None
            notices += [f"{file}: {decoded.notice}"] if decoded.notice else []
    return stories, notices
