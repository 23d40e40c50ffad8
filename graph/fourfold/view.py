"""The store as one scope sees it. Every read goes through here, so access is decided once."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from fourfold.model.entries import Passage, fold
from fourfold.model.records import Finding, Link, Note, Revision
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, Origin
from fourfold.stores.interface import Stamped, Store

#: The pseudo-term that every shared note holds, so that its count is the number of notes.
EVERY_NOTE = ""


def kind_term(kind: str) -> str:
    """The pseudo-term that every shared note of a kind holds."""
    return f"#{kind}"


@dataclass(frozen=True, slots=True)
class WordCounts:
    """In how many of the project's shared notes each term stands."""

    counts: dict[tuple[DomainName, str], int]

    def of(self, term: str, domain: DomainName | None = None) -> int:
        return sum(
            self.counts.get((name, term), 0) for name in ([domain] if domain else DOMAIN_NAMES)
        )

    def rarity(self, term: str, domain: DomainName | None = None) -> float:
        """BM25's inverse document frequency."""
        holding = self.of(term, domain)
        notes = max(self.of(EVERY_NOTE, domain), holding)
        return math.log(1 + (notes - holding + 1) / (holding + 0.5))


def _raiser(finding: Finding) -> Origin:
    """Agents and people only settle findings; a judge raised it."""
    return "local" if finding.origin in ("agent", "person") else finding.origin


class View:
    """Each note is read once, so one call sees one version of it."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self.store, self.scope = store, scope
        self.stamped: dict[str, Stamped] = {}
        self._notes: dict[str, Note | None] = {}

    def notes(self, ids: Iterable[str]) -> dict[str, Note]:
        """Those in scope, in the order asked."""
        ids = list(ids)
        if missing := {id for id in ids if id not in self._notes}:
            self._load(missing)
        return {id: note for id in ids if (note := self._notes[id])}

    def note(self, id: str) -> Note | None:
        return self.notes([id]).get(id)

    def links(self, ids: Collection[str]) -> list[Link]:
        return self.visible(self.store.links(self.scope.project, ids))

    def visible(self, links: Iterable[Link]) -> list[Link]:
        links = [link for link in links if self.scope.covers(link.since)]
        seen = self.notes(end for link in links for end in (link.source, link.target))
        return [link for link in links if link.source in seen and link.target in seen]

    def revisions(self, id: str) -> list[Revision]:
        """Undone ones too. Their evidence is never private."""
        revisions = self.stamped[id].entry.revisions if self.note(id) else ()
        return sorted((r for r in revisions if self.scope.covers(r.at)), key=lambda r: (r.at, r.id))

    def findings(self, ids: Collection[str] | None) -> list[Finding]:
        """In the state that they had at the scope's time."""
        stored = self.store.findings(self.scope.project, ids)
        seen = self.notes(id for f in stored for id in (f.note, *f.against)).keys()
        return [
            f.but(state="open", until=None, origin=_raiser(f))
            if f.until and self.scope.covers(f.since, f.until)
            else f
            for f in stored
            if self.scope.covers(f.since) and seen >= {f.note, *f.against}
        ]

    def passages(self, ids: Collection[str]) -> list[Passage]:
        return self.store.passages(self.scope.project, self.notes(ids), self.scope)

    def word_counts(self, terms: Iterable[str]) -> WordCounts:
        return WordCounts(self.store.word_counts(self.scope.project, {*terms, EVERY_NOTE}))

    def _load(self, ids: set[str]) -> None:
        scope = self.scope
        found = {
            id: stamped
            for id, stamped in self.store.entries(scope.project, ids).items()
            if scope.admits(stamped.entry.owner) and scope.covers(stamped.entry.since)
        }
        numbers = {id: stamped.entry.version_at(scope.as_of) for id, stamped in found.items()}
        older = [(id, n) for id, n in numbers.items() if n != found[id].entry.latest.version]
        versions = self.store.versions(scope.project, older) if older else {}
        self.stamped |= found
        self._notes |= dict.fromkeys(ids)
        for id, stamped in found.items():
            version = versions.get((id, numbers[id]), stamped.entry.latest)
            self._notes[id] = fold(stamped.entry, version, scope.as_of)
