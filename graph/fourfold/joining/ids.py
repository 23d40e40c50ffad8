"""Computes the id that a note has under another name of its repository.

A note does not store everything that its id was made from. So each likely input is tried, and the
one that gives the old id under the old name is used to compute the new id.
"""

import re
from collections.abc import Iterator, Sequence

from fourfold.model.drafts import Draft
from fourfold.model.entries import Entry
from fourfold.model.identity import digest, note_id
from fourfold.model.records import Version
from fourfold.model.repositories import renamed_attributes
from fourfold.model.vocabulary import DOMAIN_NAMES

#: What the webhooks put before the number of a comment, to make its `part`.
_COMMENT_KINDS = ("", "review ", "comment ", "issue comment ", "pull_request comment ")

IdInputs = tuple[str | None, str | None]
"""A draft's `first_path` and `part`."""


def renamed_version(version: Version, kind: str, old: str, new: str) -> Version:
    if version.repo != old:
        return version
    ref = f"hold-{digest(new, version.title)}" if kind == "hold" else version.ref
    return version.but(
        repo=new, ref=ref, attributes=renamed_attributes(version.attributes, old, new)
    )


def id_of_note(entry: Entry, versions: Sequence[Version], old: str, new: str) -> str:
    for version in versions:
        for inputs in _likely_inputs(version):
            if _id_from(entry, version, inputs) == entry.id:
                return _id_from(entry, renamed_version(version, entry.kind, old, new), inputs)
    return entry.id


def id_in_file(id: str, kind: str, inputs: IdInputs, old: str, new: str) -> str:
    """Compute a note's new id from its file alone, since the note may have been purged."""
    first_path, part = inputs
    for domain in DOMAIN_NAMES:
        draft = Draft.model_construct(
            domain=domain, content="", repo=old, first_path=first_path, part=part
        )
        if note_id(draft, kind) == id:
            return note_id(draft.model_copy(update={"repo": new}), kind)
    return id


def _likely_inputs(version: Version) -> Iterator[IdInputs]:
    yield None, None
    for path in version.strings("former_paths")[:1]:
        yield path, None
    if version.path and version.ref:
        yield None, version.ref
    # A comment's URL ends in its number.
    if number := re.search(r"\d+$", version.url or ""):
        yield from ((None, f"{prefix}{number[0]}") for prefix in _COMMENT_KINDS)


def _id_from(entry: Entry, version: Version, inputs: IdInputs) -> str:
    shared = {name: value for name, value in version if name in Draft.model_fields}
    shared |= {"first_path": inputs[0], "part": inputs[1], "private": entry.owner is not None}
    return note_id(Draft.model_construct(domain=entry.domain, **shared), entry.kind)
