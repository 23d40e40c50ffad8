"""Collects changes to links, revisions and findings, so that they are committed together."""

from collections import defaultdict
from collections.abc import Iterable

from fourfold.graph.indexing import revision_passage
from fourfold.graph.view import View
from fourfold.model.entries import Entry, fold
from fourfold.model.kinds import KINDS
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import Finding, Link, LinkKey, Note, Revision
from fourfold.model.replies import Records
from fourfold.model.vocabulary import AUTHORITY
from fourfold.schema.keys import keys_of
from fourfold.stores.records import Change, NoteWrite


class UnitOfWork:
    """Reads show the view with the pending changes applied. `change` returns those for a commit."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.state: dict[str, str | None] = {}
        self._stored: dict[LinkKey, Link] = {}
        self._links: dict[str, dict[LinkKey, Link]] = defaultdict(dict)
        self._loaded: set[str] = set()
        self._decided: dict[LinkKey, Link | None] = {}
        self._entries: dict[str, Entry] = {}
        self._findings: dict[str, Finding] = {}
        self._stored_findings: dict[str, Finding] = {}
        self._findings_loaded: set[str] = set()
        self._dropped_findings: set[str] = set()
        self._expected_state: dict[str, str | None] = {}

    def note(self, id: str) -> Note | None:
        if entry := self._entries.get(id):
            return fold(entry, entry.latest)
        return self.view.note(id)

    def load_links(self, ids: Iterable[str]) -> None:
        if missing := set(ids) - self._loaded:
            self._loaded |= missing
            for link in self.view.cached_links(missing):
                if link.key not in self._stored:
                    self._stored[link.key] = link
                    if link.key not in self._decided:
                        self._attach(link)

    def links_at(self, id: str) -> list[Link]:
        """Return a note's links, in any state, and whether or not their other ends are visible."""
        self.load_links([id])
        return list(self._links[id].values())

    def between(self, a: str, b: str) -> list[Link]:
        if a not in self._loaded and b not in self._loaded:
            self.load_links([a])
        fewer, other = (a, b) if len(self._links[a]) <= len(self._links[b]) else (b, a)
        return [link for link in self._links[fewer].values() if link.other(fewer) == other]

    def neighbours(self, id: str, *kinds: str) -> list[tuple[Link, Note]]:
        """Return the notes of these kinds that a note is linked to, except by rejected links."""
        links = [(k, k.other(id)) for k in self.links_at(id) if k.state != "rejected"]
        notes = self.view.notes([other for _, other in links])
        wanted = [(k, other) for k, other in links if other in notes and notes[other].kind in kinds]
        wanted.sort(key=lambda pair: pair[0].key)
        return [(link, self.note(other) or notes[other]) for link, other in wanted]

    def put_link(self, link: Link) -> None:
        """Add or replace a link, unless the present one has higher authority."""
        self.between(link.source, link.target)
        old = self._links[link.source].get(link.key)
        if old is None or AUTHORITY[link.origin] >= AUTHORITY[old.origin]:
            self._decided[link.key] = link
            self._attach(link)

    def drop_link(self, link: Link) -> None:
        self.between(link.source, link.target)
        self._decided[link.key] = None
        for end in link.ends:
            self._links[end].pop(link.key, None)

    def changed_links(self) -> list[Link]:
        """Return the links that were added, altered or dropped."""
        return [
            link or self._stored[key]
            for key, link in self._decided.items()
            if link != self._stored.get(key)
        ]

    def new_links(self) -> list[Link]:
        """Return the links that were added or given a new reason, not those that were only
        rescored.
        """
        return [
            link
            for key, link in self._decided.items()
            if link and (key not in self._stored or self._stored[key].reason != link.reason)
        ]

    def revisions(self, id: str) -> tuple[Revision, ...]:
        return self._entry(id).revisions

    def put_revision(self, revision: Revision) -> None:
        self.drop_revision(revision)
        entry = self._entry(revision.note)
        self._entries[entry.id] = entry.but(revisions=(*entry.revisions, revision))

    def drop_revision(self, revision: Revision) -> None:
        entry = self._entry(revision.note)
        kept = tuple(r for r in entry.revisions if r.id != revision.id)
        self._entries[entry.id] = entry.but(revisions=kept)

    def put_lifecycle(self, id: str, life: Lifecycle) -> None:
        self._entries[id] = self._entry(id).but(life=life)

    def revised(self) -> set[str]:
        return set(self._entries)

    def findings(self, ids: Iterable[str]) -> list[Finding]:
        """Return the findings about or against these notes."""
        ids = set(ids)
        if missing := ids - self._findings_loaded:
            self._findings_loaded |= missing
            self._stored_findings |= {
                finding.id: finding for finding in self.view.findings(missing)
            }
        stored = {
            id: f
            for id, f in sorted(self._stored_findings.items())
            if id not in self._dropped_findings
        }
        found = stored | self._findings
        return [f for f in found.values() if not ids.isdisjoint((f.note, *f.against))]

    def put_finding(self, finding: Finding) -> None:
        old = self._findings.get(finding.id)
        if old is None or AUTHORITY[finding.origin] >= AUTHORITY[old.origin]:
            self._findings[finding.id] = finding

    def drop_finding(self, finding: Finding) -> None:
        """Remove a finding, whoever settled it. Its replacement may then have lower authority."""
        self._findings.pop(finding.id, None)
        self._dropped_findings.add(finding.id)

    def release_finding(self, note: str, id: str) -> None:
        """Give a settled finding back to the judge, which resolves it if its cause is gone."""
        for finding in self.findings([note]):
            if finding.id == id and finding.origin in ("agent", "person"):
                self.drop_finding(finding)
                self.put_finding(finding.but(state="open", origin="local", until=None))

    def stored_state(self, key: str) -> str | None:
        """Read a value of the project's state, and make the commit depend on its not changing."""
        if key not in self._expected_state:
            self._expected_state[key] = self.view.state(key).get(key)
        return self._expected_state[key]

    def difference(self) -> tuple[Records, Records]:
        """Return the records that `change` would touch: as they are stored, and as they will be."""
        keys = [link.key for link in self.changed_links()]
        had = [r for id in self._entries for r in self.view.stamped[id].entry.revisions]
        has = [r for entry in self._entries.values() for r in entry.revisions]
        self.findings(finding.note for finding in self._findings.values())
        ids = sorted({*self._findings, *self._dropped_findings})
        ids = [id for id in ids if self._findings.get(id) != self._stored_findings.get(id)]
        before = Records(
            links=tuple(filter(None, map(self._stored.get, keys))),
            revisions=tuple(revision for revision in had if revision not in has),
            findings=tuple(filter(None, map(self._stored_findings.get, ids))),
        )
        after = Records(
            links=tuple(filter(None, map(self._decided.get, keys))),
            revisions=tuple(revision for revision in has if revision not in had),
            findings=tuple(filter(None, map(self._findings.get, ids))),
        )
        return before, after

    def change(self, judged: Iterable[str]) -> Change:
        """Build the change to commit. It is stale if a judged or affected note has changed."""
        change = Change(findings=list(self._findings.values()), state=self.state)
        change.dropped_findings = sorted(self._dropped_findings)
        change.expected_state = dict(self._expected_state)
        rests_on = {*judged, *self._entries, *(f.note for f in change.findings)}
        for link in self.changed_links():
            kept = self._decided[link.key] is not None
            (change.links if kept else change.dropped_links).append(link)
            if kept and (stored := self._stored.get(link.key)) and stored.origin != link.origin:
                # The stored link was withdrawn, and may have more authority than its replacement.
                change.dropped_links.append(stored)
            rests_on |= link.ends
            if link.state != "proposed" or link.key in self._stored:
                # Findings follow from a note's links: two writers must not each see half of them.
                ends = self.view.notes(link.ends).values()
                change.touched |= {n.id for n in ends if KINDS[n.kind].is_reason}
        change.notes = [self._write(entry) for entry in self._entries.values()]
        change.stamps = {id: self.view.stamped[id].stamp for id in self.view.notes(rests_on)}
        return change

    def _write(self, entry: Entry) -> NoteWrite:
        before = {r.id: r for r in self.view.stamped[entry.id].entry.revisions}
        after = {r.id: r for r in entry.revisions}
        passages = [
            revision_passage(r, withdrawn=True) for r in before.values() if r.id not in after
        ]
        passages += [revision_passage(r) for r in after.values() if r != before.get(r.id)]
        return NoteWrite(entry, keys_of(entry), (), passages)

    def _entry(self, id: str) -> Entry:
        self.view.note(id)
        return self._entries.get(id) or self.view.stamped[id].entry

    def _attach(self, link: Link) -> None:
        self._links[link.source][link.key] = self._links[link.target][link.key] = link
