"""What this store has to share."""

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
from fourfold.transfer.sync.format import INGESTED, LifecycleRecord, VerdictRecord, VersionRecord
from fourfold.transfer.sync.pool import SharedRecords
from fourfold.writing.restrictions import restrictions

AGREED = "synced "
#: Of a note whose last versions share an instant, the one that was current at the last sync.
TIED = "tied "


class SyncedVerdict(Record):
    """A ruling as this store last shared it, without its text. It shows who has changed it."""

    blank: VerdictRecord
    gist: str


class LocalRecords:
    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project
        every = [s.entry for page in pages(store, project, store.ids(project)) for s in page]
        self.entries = {entry.id: entry for entry in every if _is_shared(entry)}
        self.withheld = {entry.id for entry in every} - self.entries.keys()
        # A note that took the id of its repository's other name must not return under its old one.
        self.withheld |= repositories.moved(store, project).keys()
        kept = store.state(project, AGREED).values()
        self.agreed = {a.blank.key: a for a in map(SyncedVerdict.model_validate_json, kept)}
        self._tied = store.state(project, TIED)
        self.rulings = {
            ruling.key: ruling
            for ruling in (*(a.blank for a in self.agreed.values()), *self._ruled())
            if self.entries.keys() >= set(ruling.notes)
        }

    def add_to(self, pool: SharedRecords) -> None:
        for key, ruling in self.rulings.items():
            agreed, theirs = self.agreed.get(key), pool.rulings.get(key)
            if not (theirs and theirs.gist == ruling.gist):
                last = agreed.blank.round if agreed else 0
                pool.add(ruling.but(round=last + (not agreed or agreed.gist != ruling.gist)))
        # A rebase or a squash takes a commit out of git, and its verdicts would wait for ever.
        named = {id for ruling in self.rulings.values() for id in ruling.notes}
        versions = versions_of(self._store, self._project, self.entries.values())
        for id, entry in self.entries.items():
            history = list(_history(entry, versions[id]))
            written = [version for version in history if version.source not in INGESTED]
            if entry.kind == "commit" and id in named and id not in pool.versions:
                written = written or history[:1]
            known = set(pool.versions.get(id, ()))
            for version in (v for v in written if (v.changed, v.fingerprint) not in known):
                pool.add(version)
            if written[-1:] == history[-1:] and not tie(entry).items() <= self._tied.items():
                pool.prefer(written[-1])
            if entry.life:
                pool.add(LifecycleRecord(note=id, life=entry.life))
        for id, at in self._store.tombstones(self._project).items():
            pool.add(TombstoneLine(id=id, at=at))
        for restriction in restrictions(self._store, self._project).values():
            pool.add(restriction)
        pool.bury()

    def _ruled(self) -> Iterator[VerdictRecord]:
        pairs: dict[frozenset[str], list[Link]] = defaultdict(list)
        for link in self._store.all_links(self._project):
            if link.origin in format.RULERS:
                pairs[link.ends].append(link)
        yield from map(format.of_pair, pairs.values())
        revisions = (revision for entry in self.entries.values() for revision in entry.revisions)
        yield from map(format.of_revision, filter(format.is_ruled, revisions))
        findings = self._store.findings(self._project, None)
        yield from map(format.of_finding, filter(format.is_ruled, findings))


def agreement(rulings: Mapping[str, VerdictRecord]) -> dict[str, str | None]:
    """The state to commit once the store holds these."""
    return {
        AGREED + key: SyncedVerdict(
            blank=ruling.but(links=(), revision=None, finding=None), gist=ruling.gist
        ).model_dump_json(exclude_defaults=True)
        for key, ruling in rulings.items()
    }


def tie(entry: Entry) -> dict[str, str]:
    """The state that shows a later edit, where its time will not: a clock may be behind."""
    tied = [edition.changed for edition in entry.editions[-2:]] == [entry.latest.changed] * 2
    return {TIED + entry.id: str(entry.latest.version)} if tied else {}


def _is_shared(entry: Entry) -> bool:
    personal = entry.kind in ASIDE_KINDS and entry.kind not in format.SHARED_ASIDE
    return entry.owner is None and not personal


def _history(entry: Entry, versions: list[Version]) -> Iterator[VersionRecord]:
    turns: Counter[datetime] = Counter()
    for edition, version in zip(entry.editions, versions, strict=True):
        turns[edition.changed] += 1
        yield VersionRecord.model_construct(
            **dict(version.but(version=turns[edition.changed])),
            note=entry.id,
            domain=entry.domain,
            kind=entry.kind,
            fingerprint=edition.fingerprint,
        )
