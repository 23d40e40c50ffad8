"""Turns replies into the JSON that both the tools and `--json` give.

Every field costs an agent tokens, so fields that say nothing are left out.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pydantic import BaseModel

from fourfold.model.replies import Answer, Detail

Json = dict[str, Any]

#: Programs rely on these fields, so they are included even when empty.
_NOTE_FIELDS = {"ref", "repo", "path", "keywords", "tags", "context", "attributes"}
_VERSION_FIELDS = ("version", "changed")


def compact_json(reply: BaseModel) -> Json:
    """The reply without the fields that have their default value."""
    return reply.model_dump(mode="json", exclude_defaults=True)


def answer_json(answer: Answer) -> Json:
    """An answer, which always has `notes`, `links` and `findings`."""
    fields = compact_json(answer)
    return {name: fields.pop(name, []) for name in ("notes", "links", "findings")} | fields


def full_notes_json(notes: Sequence[Detail]) -> Json:
    """Whole notes. An earlier version has only the fields that differ from the next one."""
    return {"notes": [_full_note(note) for note in notes]}


def _full_note(note: Detail) -> Json:
    fields = (
        {"id": note.id} | compact_json(note) | note.model_dump(mode="json", include=_NOTE_FIELDS)
    )
    fields.pop("citations", None)  # Those that could be followed are among the links.
    versions = [version.model_dump(mode="json") for version in (*note.history, note)]
    fields["history"] = [
        {
            name: value
            for name, value in old.items()
            if name in _VERSION_FIELDS or value != new[name]
        }
        for old, new in pairwise(versions)
    ]
    return fields
