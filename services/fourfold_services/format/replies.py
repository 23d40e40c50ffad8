"""Replies as JSON, the same from a tool and from `--json`. An agent pays for every field."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pydantic import BaseModel

from fourfold.model.replies import Answer, Detail

Json = dict[str, Any]

#: Programs count on these, so they are there even when empty.
_OF_A_NOTE = {"ref", "repo", "path", "keywords", "tags", "context", "attributes"}
_OF_A_VERSION = ("version", "changed")


def lean(reply: BaseModel) -> Json:
    """Without the optional fields that say nothing."""
    return reply.model_dump(mode="json", exclude_defaults=True)


def chain(answer: Answer) -> Json:
    fields = lean(answer)
    return {name: fields.pop(name, []) for name in ("notes", "links", "findings")} | fields


def in_full(notes: Sequence[Detail]) -> Json:
    return {"notes": [_note(note) for note in notes]}


def _note(note: Detail) -> Json:
    fields = {"id": note.id} | lean(note) | note.model_dump(mode="json", include=_OF_A_NOTE)
    fields.pop("citations", None)  # Those that could be followed are among the links.
    versions = [version.model_dump(mode="json") for version in (*note.history, note)]
    fields["history"] = [
        {name: value for name, value in old.items() if name in _OF_A_VERSION or value != new[name]}
        for old, new in pairwise(versions)
    ]
    return fields
