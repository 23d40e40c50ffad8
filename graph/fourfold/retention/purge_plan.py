"""Scans a project for everything that must be erased or redacted when some notes are purged."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from fourfold.graph.indexing import revision_passage, write_versions
from fourfold.linking.judges import tuning
from fourfold.linking.judges.llm import answers
from fourfold.model.entries import Entry, fold
from fourfold.model.identity import digest
from fourfold.model.records import Version
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.retention.quotes import REDACTED, QuoteMatcher, strings_in
from fourfold.schema.keys import keys_of
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages, versions_of
from fourfold.stores.records import Change, Job, NoteWrite, Stamped
from fourfold.writing import undo_log, verdict_history
from fourfold.writing.inbox.queue import DELIVERY_PREFIX

#: These kinds hold raw text that is kept only for the sake of other notes.
_RAW_KINDS = ("trace", "suggestion")


@dataclass(slots=True)
class PurgePlan:
    """Builds the `Change` for a purge.

    A quote can be anywhere, so it scans instead of using an index.
    """

    store: Store
    project: str
    admits: Callable[[str | None], bool] | None
    """Whether the caller may reach an owner's private notes.

    None if the caller opened the store, and so may reach them all.
    """
    change: Change
    erased: dict[str, Entry] = field(default_factory=dict)
    versions: list[Version] = field(default_factory=list)
    """All versions of the notes that are purged."""
    owners: set[str | None] = field(default_factory=set)
    removed: Counter[str] = field(default_factory=Counter)
    still_in: list[str] = field(default_factory=list)
    beyond_reach: list[str] = field(default_factory=list)

    def plan(self, earlier: "PurgePlan | None") -> None:
        named = self.store.entries(self.project, self.change.erased)
        for stamped in [*named.values(), *self._merged_duplicates(set(named))]:
            self._erase(stamped)
        found = versions_of(self.store, self.project, self.erased.values())
        self.versions = [version for own in found.values() for version in own]
        self.owners = {entry.owner for entry in self.erased.values()}
        if earlier:
            self.owners |= earlier.owners
            self.versions += earlier.versions
            self.change.erased |= earlier.change.erased
        if self.versions:
            quotes = QuoteMatcher(self.versions, self._text_of)
            self._scan_notes(quotes)
            self._scan_links_and_findings(quotes)
            self._scan_state(quotes)

    def _merged_duplicates(self, ids: set[str]) -> Iterator[Stamped]:
        """Yield the notes that a dream has merged into these."""
        seen = set(ids)
        while ids:
            links = self.store.links(self.project, ids)
            near = {k.target for k in links if k.type == "consolidated_from" and k.source in ids}
            found = self.store.entries(self.project, near - seen).values()
            merged = [one for one in found if fold(one.entry, one.entry.latest).stage == "merged"]
            yield from merged
            ids = {one.entry.id for one in merged}
            seen |= ids

    def _text_of(self, ids: Iterable[str]) -> str:
        found = self.store.entries(self.project, set(ids) - self.change.erased.keys()).values()
        return "\n".join(f"{s.entry.latest.title}\n{s.entry.latest.content}" for s in found)

    def _erase(self, stamped: Stamped) -> None:
        entry, change, counted = stamped.entry, self.change, Change()
        self.erased[entry.id], change.stamps[entry.id] = entry, stamped.stamp
        change.erased.setdefault(entry.id, max(change.erased.values()))
        write_versions(counted, None, entry, [entry.latest], [])
        for key, count in counted.word_counts.items():
            change.word_counts[key] = change.word_counts.get(key, 0) - count
        self.removed.update(versions=len(entry.editions), revisions=len(entry.revisions))

    def _scan_notes(self, quotes: QuoteMatcher) -> None:
        traces = {id for version in self.versions for id in version.strings("trace")}
        authors = {None, *(version.author for version in self.versions)}
        revised = []
        for page in pages(self.store, self.project, self.store.ids(self.project)):
            versions = versions_of(self.store, self.project, (stamped.entry for stamped in page))
            for stamped in (one for one in page if one.entry.id not in self.erased):
                entry = stamped.entry
                said = ([v.title, v.content, v.context, v.attributes] for v in versions[entry.id])
                has_copy = any(quotes.is_copied_in("\n".join(strings_in(parts))) for parts in said)
                # Purging a private note does not affect anybody else's private notes.
                near = None in self.owners or entry.owner in {None, *self.owners}
                reached = near and (self.admits is None or self.admits(entry.owner))
                its_trace = entry.id in traces and entry.kind == "trace" and entry.owner in authors
                if its_trace or (has_copy and reached and self._is_a_copy(entry)):
                    self._erase(stamped)
                    continue
                if has_copy and reached:
                    self.still_in.append(entry.id)
                if entry.revisions:
                    revised.append(stamped)
        for stamped in revised:
            self._redact_revisions(stamped, quotes)
        if self.admits:
            self.beyond_reach.append("other people's private notes, if they say the same")

    def _is_a_copy(self, entry: Entry) -> bool:
        """Whether this is raw text, or the private copy that remained when its author shared a
        note.
        """
        latest = entry.latest
        left_behind = latest.status == "retired" and any(
            (version.author, version.content) == (entry.owner, latest.content)
            for version in self.versions
            if entry.owner
        )
        return left_behind or entry.kind in _RAW_KINDS

    def _redact_revisions(self, stamped: Stamped, quotes: QuoteMatcher) -> None:
        entry, gone = stamped.entry, self.change.erased.keys()
        kept = tuple(
            quotes.redact_revision(r) for r in entry.revisions if gone.isdisjoint(r.evidence)
        )
        if kept == entry.revisions:
            return
        redacted = [revision for revision in kept if revision not in entry.revisions]
        dropped = [r for r in entry.revisions if not gone.isdisjoint(r.evidence)]
        passages = [revision_passage(r) for r in redacted]
        passages += [revision_passage(r, withdrawn=True) for r in dropped]
        entry = entry.but(revisions=kept)
        self.change.notes.append(NoteWrite(entry, keys_of(entry), (), passages))
        self.change.stamps[entry.id] = stamped.stamp
        self.removed.update(revisions=len(dropped), quotes=len(redacted))
        if entry.kind not in ASIDE_KINDS:
            self._judge_again(entry.id)

    def _scan_links_and_findings(self, quotes: QuoteMatcher) -> None:
        change, gone = self.change, self.change.erased.keys()
        sentences = set()
        for finding in self.store.findings(self.project, None):
            if not gone.isdisjoint((finding.note, *finding.against)):
                sentences.add(finding.sentence)
                self.removed["findings"] += 1
                self._judge_again(finding.note)
            elif (redacted := quotes.redact_finding(finding)) != finding:
                sentences.add(finding.sentence)
                change.findings.append(redacted)
        for link in self.store.all_links(self.project):
            if not gone.isdisjoint(link.ends):
                change.state[tuning.VERDICT + digest(sorted(link.ends))] = None
                self.removed["links"] += 1
            elif link.reason in sentences - {REDACTED} or quotes.redact_link(link) != link:
                change.links.append(link.but(reason=REDACTED))
        self.removed["quotes"] += len(change.findings) + len(change.links)

    def _judge_again(self, id: str) -> None:
        """Queue a note for linking, because its findings may have depended on what is erased."""
        if id not in self.change.erased:
            self.change.queued = [*self.change.queued, Job(id, "link")]

    def _scan_state(self, quotes: QuoteMatcher) -> None:
        change, gone = self.change, self.change.erased.keys()
        for key, value in self.store.state(self.project, "").items():
            if key.startswith(answers.PREFIX):
                kept = answers.remove_purged(key, value, gone)
                if kept and quotes.is_quoted_in("\n".join(strings_in(kept))):
                    kept = None
                if kept != value:
                    change.state[key] = kept
                    self.removed["cached replies"] += 1
            elif key.startswith(DELIVERY_PREFIX):
                if quotes.is_copied_in("\n".join(strings_in(value))) or any(
                    id in value for id in gone
                ):
                    change.state[key] = None
                    job = Job(key.removeprefix(DELIVERY_PREFIX), "deliver")
                    change.finished = [*change.finished, job]
                    self.removed["deliveries"] += 1
            elif key.startswith((undo_log.PREFIX, verdict_history.PREFIX)):
                # The history has no text to quote, so its entries about other notes stay.
                said = strings_in(value) if key.startswith(undo_log.PREFIX) else ()
                if any(id in value for id in gone) or quotes.is_quoted_in("\n".join(said)):
                    change.state[key] = None
            elif key.rpartition(" ")[2] in gone:
                change.state[key] = None
            elif quotes.is_copied_in("\n".join(strings_in(value))):
                self.beyond_reach.append(f"a stored {key.partition(' ')[0]} that has its words")
