"""The pool of all shared records.

The result of adding records to it does not depend on their order, or on repeats.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from fourfold.model.identity import digest
from fourfold.model.lifecycle import Lifecycle, merge_lifecycles
from fourfold.model.visibility import Visibility, hiding_keys
from fourfold.retention.quotes import QuoteMatcher
from fourfold.transfer.exports.format import TombstoneLine
from fourfold.transfer.sync.format import LifecycleRecord, VerdictRecord, VersionRecord

SharedRecord = VersionRecord | LifecycleRecord | VerdictRecord | TombstoneLine | Visibility


@dataclass(slots=True)
class SharedRecords:
    versions: dict[str, dict[tuple[datetime, str], VersionRecord]] = field(default_factory=dict)
    lifecycles: dict[str, Lifecycle] = field(default_factory=dict)
    verdicts: dict[str, VerdictRecord] = field(default_factory=dict)
    tombstones: dict[str, datetime] = field(default_factory=dict)
    restrictions: dict[str, Visibility] = field(default_factory=dict)

    def add(self, record: SharedRecord) -> None:
        if isinstance(record, VersionRecord):
            own = self.versions.setdefault(record.note, {})
            known = own.setdefault(key := (record.changed, record.fingerprint), record)
            own[key] = known.but(version=max(known.version, record.version))
        elif isinstance(record, LifecycleRecord):
            self.lifecycles[record.note] = (
                merge_lifecycles(self.lifecycles.get(record.note), record.life) or Lifecycle()
            )
        elif isinstance(record, VerdictRecord):
            existing = self.verdicts.get(record.key, record)
            self.verdicts[record.key] = max(existing, record, key=lambda verdict: verdict.rank)
        elif isinstance(record, Visibility):
            self.restrictions[record.key] = self.restrictions.get(record.key, record).joined(record)
        else:
            self.tombstones[record.id] = min(record.at, self.tombstones.get(record.id, record.at))

    def prefer(self, version: VersionRecord) -> None:
        """Make a version the last of those that have its time."""
        own, last = self.versions[version.note], self.history(version.note)[-1]
        if last.changed == version.changed and last.fingerprint != version.fingerprint:
            key = version.changed, version.fingerprint
            own[key] = own[key].but(version=last.version + 1)

    def history(self, note: str) -> list[VersionRecord]:
        """Return a note's versions, oldest first."""
        own = self.versions.get(note, {}).values()
        return sorted(own, key=lambda v: (v.changed, v.version, v.fingerprint))

    def records(self) -> Iterator[tuple[str, SharedRecord]]:
        """Yield each record with the id that decides its page."""
        for id in self.versions:
            yield from ((id, version) for version in self.history(id))
        yield from (
            (id, LifecycleRecord(note=id, life=lifecycle))
            for id, lifecycle in self.lifecycles.items()
        )
        yield from ((verdict.id, verdict) for verdict in self.verdicts.values())
        yield from ((id, TombstoneLine(id=id, at=at)) for id, at in self.tombstones.items())
        yield from ((digest(key), one) for key, one in self.restrictions.items())

    def summary(self) -> dict[str, set[object]]:
        """Return the identities of all records, for counting later what has changed."""
        found: dict[str, set[object]] = {}
        found["notes"] = {(id, frozenset(own)) for id, own in self.versions.items()}
        found["verdicts"] = {(key, verdict.content_hash) for key, verdict in self.verdicts.items()}
        found["standings"] = {*self.lifecycles.items()}
        found["tombstones"] = {*self.tombstones}
        return found

    def drop_erased(self) -> None:
        """Remove what was purged or restricted.

        This includes traces and quotes of it that the clone which purged it never saw.
        """
        gone = [version for id in self.tombstones for version in self.history(id)]
        gone += self._pop_restricted()
        quotes = QuoteMatcher(gone, self._text_of)
        for id in list(self.versions) if gone else ():
            if any(v.kind == "trace" and quotes.is_copied_in(v.content) for v in self.history(id)):
                times = self.tombstones.values() or [version.recorded for version in gone]
                self.tombstones.setdefault(id, max(times))
        in_force = (one for one in self.restrictions.values() if one.is_restricted)
        absent = {*self.tombstones, *(id for one in in_force for id in one.withdrawn)}
        absent -= self.versions.keys() - self.tombstones.keys()
        for id in absent:
            self.versions.pop(id, None)
            self.lifecycles.pop(id, None)
        self.verdicts = {
            key: _redact(verdict, quotes) if gone else verdict
            for key, verdict in self.verdicts.items()
            if absent.isdisjoint(verdict.notes)
        }

    def _pop_restricted(self) -> list[VersionRecord]:
        taken = []
        for id, own in list(self.versions.items()) if self.restrictions else ():
            for key, version in list(own.items()):
                for reason in hiding_keys(self.restrictions, id, version):
                    self.add(Visibility(key=reason, withdrawn=(id,)))
                    taken.append(own.pop(key, version))
            if not own:
                del self.versions[id]
        return taken

    def _text_of(self, ids: Iterable[str]) -> str:
        return "\n".join(f"{v.title}\n{v.content}" for id in ids for v in self.history(id)[-1:])


def _redact(verdict: VerdictRecord, quotes: QuoteMatcher) -> VerdictRecord:
    redacted = verdict.but(
        links=tuple(map(quotes.redact_link, verdict.links)),
        revision=verdict.revision and quotes.redact_revision(verdict.revision),
        finding=verdict.finding and quotes.redact_finding(verdict.finding),
    )
    return (
        verdict
        if redacted.content_hash == verdict.content_hash
        else redacted.but(round=verdict.round + 1)
    )
