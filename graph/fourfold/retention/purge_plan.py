"""One pass over a project, for all that must go with some notes."""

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
from fourfold.retention.quotes import STRUCK, Quotes, strings
from fourfold.schema.keys import keys_of
from fourfold.stores.interface import Change, Job, NoteWrite, Stamped, Store
from fourfold.stores.paging import pages, versions_of
from fourfold.writing import undoing
from fourfold.writing.inbox.queue import DELIVERY

#: Raw text that is kept only for the sake of other notes.
_RAW_KINDS = ("trace", "suggestion")


@dataclass(slots=True)
class PurgePlan:
    """Plans a change. A quote can be anywhere, so no index will do."""

    store: Store
    project: str
    admits: Callable[[str | None], bool] | None
    """Whose private notes a guest may reach. None for whoever opened the store."""
    change: Change
    erased: dict[str, Entry] = field(default_factory=dict)
    versions: list[Version] = field(default_factory=list)
    """Those of the notes that were named."""
    owners: set[str | None] = field(default_factory=set)
    removed: Counter[str] = field(default_factory=Counter)
    still_in: list[str] = field(default_factory=list)
    beyond_reach: list[str] = field(default_factory=list)

    def plan(self, earlier: "PurgePlan | None") -> None:
        named = self.store.entries(self.project, self.change.erased)
        for stamped in [*named.values(), *self._duplicates(set(named))]:
            self._erase(stamped)
        found = versions_of(self.store, self.project, self.erased.values())
        self.versions = [version for own in found.values() for version in own]
        self.owners = {entry.owner for entry in self.erased.values()}
        if earlier:
            self.owners |= earlier.owners
            self.versions += earlier.versions
            self.change.erased |= earlier.change.erased
        if self.versions:
            quotes = Quotes(self.versions, self._text_of)
            self._notes(quotes)
            self._judgements(quotes)
            self._state(quotes)

    def _duplicates(self, ids: set[str]) -> Iterator[Stamped]:
        """Those that a dream has made one with these notes."""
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

    def _notes(self, quotes: Quotes) -> None:
        traces = {id for version in self.versions for id in version.strings("trace")}
        authors = {None, *(version.author for version in self.versions)}
        revised = []
        for page in pages(self.store, self.project, self.store.ids(self.project)):
            versions = versions_of(self.store, self.project, (stamped.entry for stamped in page))
            for stamped in (one for one in page if one.entry.id not in self.erased):
                entry = stamped.entry
                said = ([v.title, v.content, v.context, v.attributes] for v in versions[entry.id])
                holds = any(quotes.held_by("\n".join(strings(parts))) for parts in said)
                # Purging a private note reaches into nobody else's.
                near = None in self.owners or entry.owner in {None, *self.owners}
                reached = near and (self.admits is None or self.admits(entry.owner))
                its_trace = entry.id in traces and entry.kind == "trace" and entry.owner in authors
                if its_trace or (holds and reached and self._is_a_copy(entry)):
                    self._erase(stamped)
                    continue
                if holds and reached:
                    self.still_in.append(entry.id)
                if entry.revisions:
                    revised.append(stamped)
        for stamped in revised:
            self._revisions(stamped, quotes)
        if self.admits:
            self.beyond_reach.append("other people's private notes, if they say the same")

    def _is_a_copy(self, entry: Entry) -> bool:
        """Raw text, or the private note that was left behind when its author shared it."""
        latest = entry.latest
        left_behind = latest.status == "retired" and any(
            (version.author, version.content) == (entry.owner, latest.content)
            for version in self.versions
            if entry.owner
        )
        return left_behind or entry.kind in _RAW_KINDS

    def _revisions(self, stamped: Stamped, quotes: Quotes) -> None:
        entry, gone = stamped.entry, self.change.erased.keys()
        kept = tuple(quotes.revision(r) for r in entry.revisions if gone.isdisjoint(r.evidence))
        if kept == entry.revisions:
            return
        struck = [revision for revision in kept if revision not in entry.revisions]
        dropped = [r for r in entry.revisions if not gone.isdisjoint(r.evidence)]
        passages = [revision_passage(r) for r in struck]
        passages += [revision_passage(r, withdrawn=True) for r in dropped]
        entry = entry.but(revisions=kept)
        self.change.notes.append(NoteWrite(entry, keys_of(entry), (), passages))
        self.change.stamps[entry.id] = stamped.stamp
        self.removed.update(revisions=len(dropped), quotes=len(struck))
        if entry.kind not in ASIDE_KINDS:
            self._judge_again(entry.id)

    def _judgements(self, quotes: Quotes) -> None:
        change, gone = self.change, self.change.erased.keys()
        sentences = set()
        for finding in self.store.findings(self.project, None):
            if not gone.isdisjoint((finding.note, *finding.against)):
                sentences.add(finding.sentence)
                self.removed["findings"] += 1
                self._judge_again(finding.note)
            elif (struck := quotes.finding(finding)) != finding:
                sentences.add(finding.sentence)
                change.findings.append(struck)
        for link in self.store.all_links(self.project):
            if not gone.isdisjoint(link.ends):
                change.state[tuning.VERDICT + digest(sorted(link.ends))] = None
                self.removed["links"] += 1
            elif link.reason in sentences - {STRUCK} or quotes.link(link) != link:
                change.links.append(link.but(reason=STRUCK))
        self.removed["quotes"] += len(change.findings) + len(change.links)

    def _judge_again(self, id: str) -> None:
        """Its findings may have rested on what is gone."""
        if id not in self.change.erased:
            self.change.queued = [*self.change.queued, Job(id, "link")]

    def _state(self, quotes: Quotes) -> None:
        change, gone = self.change, self.change.erased.keys()
        for key, value in self.store.state(self.project, "").items():
            if key.startswith(answers.PREFIX):
                kept = answers.without(key, value, gone)
                if kept and quotes.quoted_in("\n".join(strings(kept))):
                    kept = None
                if kept != value:
                    change.state[key] = kept
                    self.removed["cached replies"] += 1
            elif key.startswith(DELIVERY):
                if quotes.held_by("\n".join(strings(value))) or any(id in value for id in gone):
                    change.state[key] = None
                    job = Job(key.removeprefix(DELIVERY), "deliver")
                    change.finished = [*change.finished, job]
                    self.removed["deliveries"] += 1
            elif key.startswith(undoing.PREFIX):
                if any(id in value for id in gone) or quotes.quoted_in("\n".join(strings(value))):
                    change.state[key] = None
            elif key.rpartition(" ")[2] in gone:
                change.state[key] = None
            elif quotes.held_by("\n".join(strings(value))):
                self.beyond_reach.append(f"a stored {key.partition(' ')[0]} that has its words")
