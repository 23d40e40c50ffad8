"""Masks the secrets that an earlier release stored, and removes what the indexes hold of them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from pydantic import JsonValue

from fourfold.graph.indexing import ABOUT, write_versions
from fourfold.graph.repositories import MOVED
from fourfold.model.drafts import MAX_LINE, Draft
from fourfold.model.entries import Entry, Passage
from fourfold.model.identity import note_id
from fourfold.model.records import Record, Version
from fourfold.stores.interface import Change, Job, Stamped, Store
from fourfold.stores.paging import pages, versions_of
from fourfold.text.secrets import MASK, mask
from fourfold.text.secrets.records import RecordMasker
from fourfold.writing.inbox.queue import DELIVERY, masked_body

#: Erasing any id also removes withdrawn passages, word counts of zero and the journal's old lines.
_NO_NOTE = "no note"

AnyRecord = TypeVar("AnyRecord", bound=Record)


def apply(store: Store, project: str, now: datetime) -> None:
    """In one transaction: once a note is masked, the quotes of its secret cannot be recognised."""
    masker = RecordMasker()
    change = Change(erased={_NO_NOTE: now}, may_return=frozenset({_NO_NOTE}))
    # Revisions quote other notes, so they wait until every note has been seen.
    candidates: list[tuple[Stamped, list[Version], bool]] = []
    for page in pages(store, project, store.ids(project)):
        stored = versions_of(store, project, (stamped.entry for stamped in page))
        for stamped in page:
            entry = stamped.entry
            versions = [_as(v, masker.note(entry.id, _plain(v))) for v in stored[entry.id]]
            change.state |= {MOVED + id: entry.id for id in _ids_once_masked(entry, versions)}
            if (differs := versions != stored[entry.id]) or entry.revisions:
                candidates.append((stamped, versions, differs))
    for stamped, versions, differs in candidates:
        revisions = tuple(_masked(masker, revision) for revision in stamped.entry.revisions)
        if differs or revisions != stamped.entry.revisions:
            entry = stamped.entry.but(latest=versions[-1], revisions=revisions)
            change.stamps[entry.id] = stamped.stamp
            _rewrite(change, entry, versions, store.passages(project, [entry.id], None))
    for link in store.all_links(project):
        change.links += [new] if (new := _masked(masker, link)) != link else []
    for finding in store.findings(project, None):
        change.findings += [masked] if (masked := _masked(masker, finding)) != finding else []
    for key, value in store.state(project, "").items():
        if (kept := _masked_state(masker, key, value)) != value:
            change.expected_state[key], change.state[key] = value, kept
    change.queued = [Job(write.entry.id, "index") for write in change.notes]
    store.commit(project, change)
    # Also when nothing changed: deliveries that were read and deleted lie in the file's free pages.
    store.scrub()


def _plain(record: Record) -> dict[str, JsonValue]:
    return record.model_dump(mode="json", exclude_defaults=True)


def _as(record: AnyRecord, fields: JsonValue) -> AnyRecord:
    if fields == _plain(record):
        return record
    # A mask may be longer than its secret, and a citation has a limit.
    citations = fields.get("citations") if isinstance(fields, dict) else None
    for citation in citations if isinstance(citations, list) else ():
        if isinstance(citation, dict):
            citation |= {k: v[:MAX_LINE] for k, v in citation.items() if isinstance(v, str)}
    return record.model_validate(fields)


def _masked(masker: RecordMasker, record: AnyRecord) -> AnyRecord:
    return _as(record, masker.record(_plain(record)))


def _rewrite(change: Change, entry: Entry, versions: list[Version], old: list[Passage]) -> None:
    """Passages whose text stays keep their ids, and so their vectors."""
    afresh = Change()
    write_versions(afresh, None, entry, versions, [])
    (write,) = afresh.notes
    kept = {passage.id for passage in write.passages}
    withdrawn = [
        replace(passage, position=ABOUT, text="", terms="", until=passage.since)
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
    """A note with no ref or path is known by its words, so writing it again gives another id."""
    ids = {
        note_id(draft, entry.kind)
        for version in versions
        if not (version.ref or version.path) and MASK in version.title + version.content
        for draft in _likely_drafts(entry, version)
    }
    return set() if entry.id in ids else ids


def _likely_drafts(entry: Entry, version: Version) -> Iterator[Draft]:
    """A version does not say whether its title was given, or taken from its first line."""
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


def _masked_state(masker: RecordMasker, key: str, stored: str) -> str:
    try:
        value = json.loads(stored)
    except ValueError:
        return mask(stored)
    if key.startswith(DELIVERY) and isinstance(value, dict) and value.get("body"):
        masked: JsonValue = value | {
            "body": masked_body(value["body"]),
            "error": _masked_strings(value.get("error")),
        }
    else:
        # With its key, which may be all that names the note.
        named = masker.without_pieces({key: _masked_strings(value)})
        masked = named[key] if isinstance(named, dict) else value
    return stored if masked == value else json.dumps(masked)


def _masked_strings(value: JsonValue) -> JsonValue:
    """Names in these values are paths and services, which say nothing of what follows them."""
    if isinstance(value, dict):
        return {mask(key): _masked_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked_strings(item) for item in value]
    return mask(value) if isinstance(value, str) else value
