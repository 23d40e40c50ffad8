"""The settings that say how files and tickets are read."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field, field_validator

IssueKind = Literal["requirement", "feedback", "decision", "incident", "skip"]
IssueTypes = Mapping[str, IssueKind]


class SourceSettings(BaseModel):
    issue_types: dict[str, IssueKind] = Field(default_factory=dict)
    """The kind of note for a tracker's issue type or label, where the default does not suit."""

    @field_validator("issue_types", mode="before")
    @classmethod
    def _lower_kinds(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        return {
            name: kind.lower() if isinstance(kind, str) else kind for name, kind in value.items()
        }
