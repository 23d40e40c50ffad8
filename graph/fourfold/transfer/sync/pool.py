"""All that is shared. Adding records to it gives the same pool in any order, however often."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from fourfold.model.identity import digest
from fourfold.model.lifecycle import Lifecycle, merge_lifecycles
from fourfold.model.visibility import Visibility, hiding
from fourfold.retention.quotes import Quotes
from fourfold.transfer.exports.format import TombstoneLine
from fourfold.transfer.sync.format import LifecycleRecord, VerdictRecord, VersionRecord

Shared = VersionRecord | LifecycleRecord | VerdictRecord | TombstoneLine | Visibility


@dataclass(slots=True)
class SharedRecords:
    versions: dict[str, dict[tuple[datetime, str], VersionRecord]] = field(default_factory=dict)
    lives: dict[str, Lifecycle] = field(default_factory=dict)
    rulings: dict[str, VerdictRecord] = field(default_factory=dict)
    tombstones: dict[str, datetime] = field(default_factory=dict)
    restrictions: dict[str, Visibility] = field(default_factory=dict)

    def add(self, record: Shared) -> None:
        if isinstance(record, VersionRecord):
            own = self.versions.setdefault(record.note, {})
            known = own.setdefault(key := (record.changed, record.fingerprint), record)
            own[key] = known.but(version=max(known.version, record.version))
        elif isinstance(record, LifecycleRecord):
            self.lives[record.note] = (
                merge_lifecycles(self.lives.get(record.note), record.life) or Lifecycle()
            )
        elif isinstance(record, VerdictRecord):
            rival = self.rulings.get(record.key, record)
            self.rulings[record.key] = max(rival, record, key=lambda ruling: ruling.rank)
        elif isinstance(record, Visibility):
            self.restrictions[record.key] = self.restrictions.get(record.key, record).joined(record)
        else:
            self.tombstones[record.id] = min(record.at, self.tombstones.get(record.id, record.at))

    def prefer(self, version: VersionRecord) -> None:
        """Put a version after the others of its instant."""
        own, last = self.versions[version.note], self.history(version.note)[-1]
        if last.changed == version.changed and last.fingerprint != version.fingerprint:
            key = version.changed, version.fingerprint
            own[key] = own[key].but(version=last.version + 1)

    def history(self, note: str) -> list[VersionRecord]:
        """Oldest first."""
        own = self.versions.get(note, {}).values()
        return sorted(own, key=lambda v: (v.changed, v.version, v.fingerprint))

    def records(self) -> Iterator[tuple[str, Shared]]:
        """Each with the id that it is filed under."""
        for id in self.versions:
            yield from ((id, version) for version in self.history(id))
        yield from ((id, LifecycleRecord(note=id, life=life)) for id, life in self.lives.items())
        yield from ((ruling.id, ruling) for ruling in self.rulings.values())
        yield from ((id, TombstoneLine(id=id, at=at)) for id, at in self.tombstones.items())
        yield from ((digest(key), one) for key, one in self.restrictions.items())

    def census(self) -> dict[str, set[object]]:
        """Enough to tell, later, what has changed."""
        found: dict[str, set[object]] = {}
        found["notes"] = {(id, frozenset(own)) for id, own in self.versions.items()}
        found["verdicts"] = {(key, ruling.gist) for key, ruling in self.rulings.items()}
        found["standings"] = {*self.lives.items()}
        found["tombstones"] = {*self.tombstones}
        return found

    def bury(self) -> None:
        """Take out what was purged or restricted, with the traces and the quotes of it that the
        clone which did so never saw."""
        gone = [version for id in self.tombstones for version in self.history(id)]
        gone += self._take_restricted()
        quotes = Quotes(gone, self._text_of)
        for id in list(self.versions) if gone else ():
            if any(v.kind == "trace" and quotes.held_by(v.content) for v in self.history(id)):
                times = self.tombstones.values() or [version.recorded for version in gone]
                self.tombstones.setdefault(id, max(times))
        in_force = (one for one in self.restrictions.values() if one.is_restricted)
        absent = {*self.tombstones, *(id for one in in_force for id in one.withdrawn)}
        absent -= self.versions.keys() - self.tombstones.keys()
        for id in absent:
            self.versions.pop(id, None)
            self.lives.pop(id, None)
        self.rulings = {
            key: _struck(ruling, quotes) if gone else ruling
            for key, ruling in self.rulings.items()
            if absent.isdisjoint(ruling.notes)
        }

    def _take_restricted(self) -> list[VersionRecord]:
        taken = []
        for id, own in list(self.versions.items()) if self.restrictions else ():
            for key, version in list(own.items()):
                for reason in hiding(self.restrictions, id, version):
                    self.add(Visibility(key=reason, withdrawn=(id,)))
                    taken.append(own.pop(key, version))
            if not own:
                del self.versions[id]
        return taken

    def _text_of(self, ids: Iterable[str]) -> str:
        return "\n".join(f"{v.title}\n{v.content}" for id in ids for v in self.history(id)[-1:])


def _struck(ruling: VerdictRecord, quotes: Quotes) -> VerdictRecord:
    struck = ruling.but(
        links=tuple(map(quotes.link, ruling.links)),
        revision=ruling.revision and quotes.revision(ruling.revision),
        finding=ruling.finding and quotes.finding(ruling.finding),
    )
    return ruling if struck.gist == ruling.gist else struck.but(round=ruling.round + 1)
