"""Collects the records that this store has to share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime

from fourfold.graph import repositories
from fourfold.model.entries import Entry
from fourfold.model.records import Link, Record, Version
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages, versions_of
from fourfold.transfer.exports.format import TombstoneLine
from fourfold.transfer.sync import format
from fourfold.transfer.sync.format import (
    INGESTED_SOURCES,
    LifecycleRecord,
    VerdictRecord,
    VersionRecord,
)
from fourfold.transfer.sync.pool import SharedRecords
from fourfold.writing.restrictions import read_restrictions

SYNCED_PREFIX = "synced "
#: The state key prefix for a note whose last two versions have the same time. The value is the
#: version that was current at the last sync.
TIED_PREFIX = "tied "


class SyncedVerdict(Record):
    """A verdict as this store last synced it, without its text.

    Comparing with it shows whether the verdict was changed here or by another clone.
    """

    blank: VerdictRecord
    gist: str


class LocalRecords:
    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project
        every = [s.entry for page in pages(store, project, store.ids(project)) for s in page]
        self.entries = {entry.id: entry for entry in every if _is_shared(entry)}
        self.withheld = {entry.id for entry in every} - self.entries.keys()
        # A note that moved to another name of its repository must not come back under its old id.
        self.withheld |= repositories.moved_ids(store, project).keys()
        kept = store.state(project, SYNCED_PREFIX).values()
        self.agreed = {a.blank.key: a for a in map(SyncedVerdict.model_validate_json, kept)}
        self._tied = store.state(project, TIED_PREFIX)
        self.verdicts = {
            verdict.key: verdict
            for verdict in (*(a.blank for a in self.agreed.values()), *self._stored_verdicts())
            if self.entries.keys() >= set(verdict.notes)
        }

    def add_to(self, pool: SharedRecords) -> None:
        for key, verdict in self.verdicts.items():
            agreed, theirs = self.agreed.get(key), pool.verdicts.get(key)
            if not (theirs and theirs.content_hash == verdict.content_hash):
                last = agreed.blank.round if agreed else 0
                pool.add(
                    verdict.but(round=last + (not agreed or agreed.gist != verdict.content_hash))
                )
        # Share the commits that verdicts name. A rebase or squash removes a commit from git, and
        # its verdicts would then wait for ever.
        named = {id for verdict in self.verdicts.values() for id in verdict.notes}
        versions = versions_of(self._store, self._project, self.entries.values())
        for id, entry in self.entries.items():
            history = list(_history(entry, versions[id]))
            written = [version for version in history if version.source not in INGESTED_SOURCES]
            if entry.kind == "commit" and id in named and id not in pool.versions:
                written = written or history[:1]
            known = set(pool.versions.get(id, ()))
            for version in (v for v in written if (v.changed, v.fingerprint) not in known):
                pool.add(version)
            if written[-1:] == history[-1:] and not tie_state(entry).items() <= self._tied.items():
                pool.prefer(written[-1])
            if entry.life:
                pool.add(LifecycleRecord(note=id, life=entry.life))
        for id, at in self._store.tombstones(self._project).items():
            pool.add(TombstoneLine(id=id, at=at))
        for restriction in read_restrictions(self._store, self._project).values():
            pool.add(restriction)
        pool.drop_erased()

    def _stored_verdicts(self) -> Iterator[VerdictRecord]:
        pairs: dict[frozenset[str], list[Link]] = defaultdict(list)
        for link in self._store.all_links(self._project):
            if link.origin in format.VERDICT_ORIGINS:
                pairs[link.ends].append(link)
        yield from map(format.pair_verdict, pairs.values())
        revisions = (revision for entry in self.entries.values() for revision in entry.revisions)
        yield from map(format.revision_verdict, filter(format.has_verdict, revisions))
        findings = self._store.findings(self._project, None)
        yield from map(format.finding_verdict, filter(format.has_verdict, findings))


def synced_state(verdicts: Mapping[str, VerdictRecord]) -> dict[str, str | None]:
    """Return the state that records these verdicts as synced."""
    return {
        SYNCED_PREFIX + key: SyncedVerdict(
            blank=verdict.but(links=(), revision=None, finding=None), gist=verdict.content_hash
        ).model_dump_json(exclude_defaults=True)
        for key, verdict in verdicts.items()
    }


def tie_state(entry: Entry) -> dict[str, str]:
    """Return the state that records which of two versions with the same time is current.

    Without it a later edit could go unnoticed, since a clock may be behind.
    """
    tied = [edition.changed for edition in entry.editions[-2:]] == [entry.latest.changed] * 2
    return {TIED_PREFIX + entry.id: str(entry.latest.version)} if tied else {}


def _is_shared(entry: Entry) -> bool:
    personal = entry.kind in ASIDE_KINDS and entry.kind not in format.SHARED_ASIDE_KINDS
    return entry.owner is None and not personal


def _history(entry: Entry, versions: list[Version]) -> Iterator[VersionRecord]:
    count_at: Counter[datetime] = Counter()
    for edition, version in zip(entry.editions, versions, strict=True):
        count_at[edition.changed] += 1
        yield VersionRecord.model_construct(
            **dict(version.but(version=count_at[edition.changed])),
            note=entry.id,
            domain=entry.domain,
            kind=entry.kind,
            fingerprint=edition.fingerprint,
        )
