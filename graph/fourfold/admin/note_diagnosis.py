"""Compares a stored note with what writing it again from scratch would store."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from fourfold.admin.flaws import Kind
from fourfold.graph.indexing import revision_passage, write_versions
from fourfold.model.entries import Passage
from fourfold.model.records import Revision
from fourfold.model.vocabulary import DomainName
from fourfold.rules.revisions import revision_id
from fourfold.stores.records import Change, NoteWrite, Stamped


@dataclass(slots=True)
class NoteDiagnosis:
    flaws: set[Kind]
    write: NoteWrite
    """The write that repairs the note, provided that its stamp is still `stamp`."""
    stamp: int
    words: dict[tuple[DomainName, str], int]
    """What the note adds to the project's word counts."""


def diagnose(
    stamped: Stamped,
    passages: Sequence[Passage],
    lacking: set[int],
    ids: Container[str],
    linked: Container[frozenset[str]],
) -> NoteDiagnosis:
    """Find one note's flaws.

    `lacking` has the numbers of its versions that are not stored, `ids` the project's notes, and
    `linked` the pairs of notes that have an accepted link.
    """
    entry = stamped.entry
    unsupported = [r for r in entry.revisions if not _has_evidence(r, ids, linked)]
    entry = entry.but(revisions=tuple(r for r in entry.revisions if r not in unsupported))
    afresh = Change()
    write_versions(afresh, None, entry, [], [])
    (write,) = afresh.notes
    stored = {passage.id: passage for passage in passages}
    wrong = [
        replace(right, since=min(right.since, (old or right).since))
        for right in write.passages
        if _comparable(old := stored.pop(right.id, None)) != _comparable(right)
    ]
    withdrawn = [revision_passage(r, withdrawn=True) for r in unsupported]
    surplus = [
        replace(passage, until=passage.since)
        for passage in stored.values()
        if passage.until is None and all(passage.id != r.id for r in unsupported)
    ]
    revisions = {revision.id for revision in entry.revisions}
    signs: dict[Kind, object] = {
        "half_made_revision": unsupported or any(p.id in revisions for p in wrong),
        "stale_passages": surplus or any(p.id not in revisions for p in wrong),
        "missing_version": lacking,
    }
    versions = [entry.latest] * (entry.latest.version in lacking)
    return NoteDiagnosis(
        {kind for kind, seen in signs.items() if seen},
        NoteWrite(entry, write.keys, versions, [*wrong, *surplus, *withdrawn]),
        stamped.stamp,
        afresh.word_counts,
    )


def _comparable(passage: Passage | None) -> object:
    """Return what to compare of a passage.

    One that has ended is not compared: only `as_of` finds it, and it may be missing or have been
    stemmed differently.
    """
    if passage is None or passage.until is not None:
        return None
    return passage.text, passage.terms


def _has_evidence(revision: Revision, ids: Container[str], linked: Container[object]) -> bool:
    """Say whether a revision's evidence exists, and is linked if the local judge needs that."""
    if not all(id in ids for id in revision.evidence):
        return False
    if revision.undone or revision.judge != "local":
        return True
    carried = [e for e in revision.evidence if revision.id == revision_id(revision.note, e)]
    return all(frozenset((revision.note, evidence)) in linked for evidence in carried)
