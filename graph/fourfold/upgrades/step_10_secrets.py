"""Masks the secrets that an earlier release stored, and removes them from the indexes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from pydantic import JsonValue

from fourfold.graph.indexing import DESCRIPTION_POSITION, write_versions
from fourfold.graph.repositories import MOVED
from fourfold.model.drafts import MAX_LINE, Draft
from fourfold.model.entries import Entry, Passage
from fourfold.model.identity import note_id
from fourfold.model.records import Record, Version
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages, versions_of
from fourfold.stores.records import Change, Job, Stamped
from fourfold.text.secrets import MASK, mask
from fourfold.text.secrets.records import RecordMasker
from fourfold.writing.inbox.queue import DELIVERY_PREFIX, mask_body

#: A dummy id. Erasing any id also clears withdrawn passages, zero word counts and the journal's old
#: lines.
_NO_NOTE = "no note"

AnyRecord = TypeVar("AnyRecord", bound=Record)


def apply(store: Store, project: str, now: datetime) -> None:
    """Mask a project in one transaction, since quotes of a secret cannot be recognised once its
    note is masked.
    """
    masker = RecordMasker()
    change = Change(erased={_NO_NOTE: now}, may_return=frozenset({_NO_NOTE}))
    # Revisions quote other notes, so they wait until every note has been seen.
    candidates: list[tuple[Stamped, list[Version], bool]] = []
    for page in pages(store, project, store.ids(project)):
        stored = versions_of(store, project, (stamped.entry for stamped in page))
        for stamped in page:
            entry = stamped.entry
            versions = [
                _with_fields(v, masker.mask_note(entry.id, _fields_of(v))) for v in stored[entry.id]
            ]
            change.state |= {MOVED + id: entry.id for id in _ids_once_masked(entry, versions)}
            if (differs := versions != stored[entry.id]) or entry.revisions:
                candidates.append((stamped, versions, differs))
    for stamped, versions, differs in candidates:
        revisions = tuple(_mask_record(masker, revision) for revision in stamped.entry.revisions)
        if differs or revisions != stamped.entry.revisions:
            entry = stamped.entry.but(latest=versions[-1], revisions=revisions)
            change.stamps[entry.id] = stamped.stamp
            _reindex(change, entry, versions, store.passages(project, [entry.id], None))
    for link in store.all_links(project):
        change.links += [new] if (new := _mask_record(masker, link)) != link else []
    for finding in store.findings(project, None):
        change.findings += [masked] if (masked := _mask_record(masker, finding)) != finding else []
    for key, value in store.state(project, "").items():
        if (kept := _mask_state(masker, key, value)) != value:
            change.expected_state[key], change.state[key] = value, kept
    change.queued = [Job(write.entry.id, "index") for write in change.notes]
    store.commit(project, change)
    # Scrub even if nothing changed: deleted deliveries remain in the file's free pages.
    store.scrub()


def _fields_of(record: Record) -> dict[str, JsonValue]:
    return record.model_dump(mode="json", exclude_defaults=True)


def _with_fields(record: AnyRecord, fields: JsonValue) -> AnyRecord:
    if fields == _fields_of(record):
        return record
    # A mask may be longer than its secret, and a citation's length is limited.
    citations = fields.get("citations") if isinstance(fields, dict) else None
    for citation in citations if isinstance(citations, list) else ():
        if isinstance(citation, dict):
            citation |= {k: v[:MAX_LINE] for k, v in citation.items() if isinstance(v, str)}
    return record.model_validate(fields)


def _mask_record(masker: RecordMasker, record: AnyRecord) -> AnyRecord:
    return _with_fields(record, masker.mask_record(_fields_of(record)))


def _reindex(change: Change, entry: Entry, versions: list[Version], old: list[Passage]) -> None:
    """Index a masked note again. Unchanged passages keep their ids, and so their vectors."""
    afresh = Change()
    write_versions(afresh, None, entry, versions, [])
    (write,) = afresh.notes
    kept = {passage.id for passage in write.passages}
    withdrawn = [
        replace(passage, position=DESCRIPTION_POSITION, text="", terms="", until=passage.since)
        for passage in old
        if passage.id not in kept
    ]
    change.notes.append(replace(write, passages=[*write.passages, *withdrawn]))
    if entry.owner is None:
        for sign, passages in ((-1, old), (1, write.passages)):
            for term in _counted_terms(entry, passages):
                key = entry.domain, term
                change.word_counts[key] = change.word_counts.get(key, 0) + sign


def _counted_terms(entry: Entry, passages: Sequence[Passage]) -> set[str]:
    revisions = {revision.id for revision in entry.revisions}
    current = (p for p in passages if p.until is None and p.id not in revisions)
    return {term for passage in current for term in passage.terms.split()}


def _ids_once_masked(entry: Entry, versions: list[Version]) -> set[str]:
    """Return the ids that a note would get if it were written again with its secrets masked.

    A note with no ref or path is identified by its text, so these differ from its own.
    """
    ids = {
        note_id(draft, entry.kind)
        for version in versions
        if not (version.ref or version.path) and MASK in version.title + version.content
        for draft in _likely_drafts(entry, version)
    }
    return set() if entry.id in ids else ids


def _likely_drafts(entry: Entry, version: Version) -> Iterator[Draft]:
    """Yield the drafts that may have produced a version.

    It does not record whether its title was given or taken from its first line.
    """
    opening = version.title.partition(MASK)[0].rstrip("… ")
    is_first_line = " ".join(version.content[:400].lstrip("# \n").split()).startswith(opening)
    for title in (version.title, None)[: 1 + is_first_line]:
        yield Draft.model_construct(
            domain=entry.domain,
            title=title,
            content=version.content,
            at=None if version.at == version.recorded else version.at,
            attributes=version.attributes,
            author=entry.owner,
            private=entry.owner is not None,
        )


def _mask_state(masker: RecordMasker, key: str, stored: str) -> str:
    try:
        value = json.loads(stored)
    except ValueError:
        return mask(stored)
    if key.startswith(DELIVERY_PREFIX) and isinstance(value, dict) and value.get("body"):
        masked: JsonValue = value | {
            "body": mask_body(value["body"]),
            "error": _mask_strings(value.get("error")),
        }
    else:
        # Include the key, which may be the only place that has the note's id.
        named = masker.mask_fragments({key: _mask_strings(value)})
        masked = named[key] if isinstance(named, dict) else value
    return stored if masked == value else json.dumps(masked)


def _mask_strings(value: JsonValue) -> JsonValue:
    """Mask each string on its own.

    Keys here are paths and service names, so a key that looks like "password" says nothing about
    its value.
    """
    if isinstance(value, dict):
        return {mask(key): _mask_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_mask_strings(item) for item in value]
    return mask(value) if isinstance(value, str) else value
