"""All that is shared. Adding records to it gives the same pool in any order, however often."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from fourfold.forgetting.quotes import Quotes
from fourfold.model.lives import Life, joined
from fourfold.sharing.format import Lived, Ruling, Written
from fourfold.transfer.format import TombstoneLine

Shared = Written | Lived | Ruling | TombstoneLine


@dataclass(slots=True)
class Pool:
    versions: dict[str, dict[tuple[datetime, str], Written]] = field(default_factory=dict)
    lives: dict[str, Life] = field(default_factory=dict)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    tombstones: dict[str, datetime] = field(default_factory=dict)

    def add(self, record: Shared) -> None:
        if isinstance(record, Written):
            own = self.versions.setdefault(record.note, {})
            known = own.setdefault(key := (record.changed, record.fingerprint), record)
            own[key] = known.but(version=max(known.version, record.version))
        elif isinstance(record, Lived):
            self.lives[record.note] = joined(self.lives.get(record.note), record.life) or Life()
        elif isinstance(record, Ruling):
            rival = self.rulings.get(record.key, record)
            self.rulings[record.key] = max(rival, record, key=lambda ruling: ruling.rank)
        else:
            self.tombstones[record.id] = min(record.at, self.tombstones.get(record.id, record.at))

    def prefer(self, version: Written) -> None:
        """Put a version after the others of its instant."""
        own, last = self.versions[version.note], self.history(version.note)[-1]
        if last.changed == version.changed and last.fingerprint != version.fingerprint:
            key = version.changed, version.fingerprint
            own[key] = own[key].but(version=last.version + 1)

    def history(self, note: str) -> list[Written]:
        """Oldest first."""
        own = self.versions.get(note, {}).values()
        return sorted(own, key=lambda v: (v.changed, v.version, v.fingerprint))

    def records(self) -> Iterator[tuple[str, Shared]]:
        """Each with the id that it is filed under."""
        for id in self.versions:
            yield from ((id, version) for version in self.history(id))
        yield from ((id, Lived(note=id, life=life)) for id, life in self.lives.items())
        yield from ((ruling.id, ruling) for ruling in self.rulings.values())
        yield from ((id, TombstoneLine(id=id, at=at)) for id, at in self.tombstones.items())

    def census(self) -> dict[str, set[object]]:
        """Enough to tell, later, what has changed."""
        found: dict[str, set[object]] = {}
        found["notes"] = {(id, frozenset(own)) for id, own in self.versions.items()}
        found["verdicts"] = {(key, ruling.gist) for key, ruling in self.rulings.items()}
        found["standings"] = {*self.lives.items()}
        found["tombstones"] = {*self.tombstones}
        return found

    def bury(self) -> None:
        """Take out what was purged, with the traces and the quotes that its purger never saw."""
        gone = [version for id in self.tombstones for version in self.history(id)]
        quotes = Quotes(gone, self._text_of)
        for id in list(self.versions) if gone else ():
            if any(v.kind == "trace" and quotes.held_by(v.content) for v in self.history(id)):
                self.tombstones.setdefault(id, max(self.tombstones.values()))
        for id in self.tombstones:
            self.versions.pop(id, None)
            self.lives.pop(id, None)
        self.rulings = {
            key: _struck(ruling, quotes) if gone else ruling
            for key, ruling in self.rulings.items()
            if self.tombstones.keys().isdisjoint(ruling.notes)
        }

    def _text_of(self, ids: Iterable[str]) -> str:
        return "\n".join(f"{v.title}\n{v.content}" for id in ids for v in self.history(id)[-1:])


def _struck(ruling: Ruling, quotes: Quotes) -> Ruling:
    struck = ruling.but(
        links=tuple(map(quotes.link, ruling.links)),
        revision=ruling.revision and quotes.revision(ruling.revision),
        finding=ruling.finding and quotes.finding(ruling.finding),
    )
    return ruling if struck.gist == ruling.gist else struck.but(round=ruling.round + 1)
