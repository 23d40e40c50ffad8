"""Merging an export into a project. Doing it twice is doing it once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model import times
from fourfold.model.entries import Entry
from fourfold.model.lifecycle import merge_lifecycles
from fourfold.model.records import Finding, Link, Revision, Version
from fourfold.model.replies import Outcome, Recorded
from fourfold.model.scope import Scope
from fourfold.rules import consequences
from fourfold.rules.precedence import Precedence
from fourfold.stores.interface import Change, Job, Stage, Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.transfer.exports.format import TRAVELLING_STATE, Export, NoteLine
from fourfold.transfer.exports.tombstones import apply_tombstones
from fourfold.writing.intake import BATCH, Intake, extended

#: Set while an import runs. After an interruption, only some of its notes may be here.
UNFINISHED = "unfinished import"


@dataclass(slots=True)
class _Batch:
    notes: list[NoteLine]
    links: list[Link] = field(default_factory=list)
    revisions: dict[str, list[Revision]] = field(default_factory=dict)


def restore(store: Store, project: str, export: Export, clock: times.Clock = times.now) -> Recorded:
    export = apply_tombstones(store, project, export)
    kept, here = store.state(project, ""), set(store.ids(project))
    familiar = here - {note.id for note in export.notes} if UNFINISHED in kept else here
    precedence = Precedence(familiar, store.all_links(project), store.findings(project, None))
    store.commit(project, Change(state={UNFINISHED: "yes"}))
    # Notes that meet others here for the first time must be judged; an export alone has been.
    stage: Stage = "embed" if familiar or export.header.unlinked else "index"
    links = list(filter(precedence.takes_link, export.links))
    fresh = [link for link in links if not precedence.knows(link.ends)]
    revisions = filter(precedence.takes_revision, export.revisions)
    recorded = _restore_notes(store, project, export, fresh, revisions, stage)

    findings = list(filter(precedence.takes_finding, export.findings))
    store.commit(project, Change(findings=findings))
    ruled = [link for link in links if precedence.knows(link.ends)]
    settled = [finding for finding in findings if precedence.knows([finding.note])]
    retry_on_conflict(partial(_overrule, store, project, precedence, ruled, settled, clock))

    state: dict[str, str | None] = {
        line.key: line.value
        for line in export.state
        if line.key.startswith(TRAVELLING_STATE) and line.key not in kept
    }
    store.commit(project, Change(state=state | {UNFINISHED: None}))
    return recorded


def _restore_notes(
    store: Store,
    project: str,
    export: Export,
    links: Iterable[Link],
    revisions: Iterable[Revision],
    stage: Stage,
) -> Recorded:
    """A link or a revision commits with the last of its notes, so none is ever there by half."""
    versions = {
        (line.note, line.version): Version.model_validate(line.model_dump())
        for line in export.versions
    }
    notes = sorted(export.notes, key=lambda note: note.arrival)
    batches = [_Batch(notes[start : start + BATCH]) for start in range(0, len(notes), BATCH)]
    places = {note.id: place for place, note in enumerate(notes)}

    def last_of(*ids: str) -> _Batch:
        return batches[max(places.get(id, 0) for id in ids) // BATCH]

    for link in links:
        last_of(*link.ends).links.append(link)
    for revision in revisions:
        if revision.note in places:
            batch = last_of(revision.note, *revision.evidence)
            if batch is not last_of(revision.note) and revision.note not in batch.revisions:
                batch.notes.append(notes[places[revision.note]])
            batch.revisions.setdefault(revision.note, []).append(revision)
    outcomes: dict[str, Outcome] = {}
    for batch in batches:
        merged = retry_on_conflict(partial(_merge, store, project, batch, versions, stage))
        for line, outcome in zip(batch.notes, merged, strict=True):
            if outcomes.get(line.id, "unchanged") == "unchanged":
                outcomes[line.id] = outcome
    return Recorded.of(list(outcomes), list(outcomes.values()))


def _overrule(
    store: Store,
    project: str,
    precedence: Precedence,
    links: Sequence[Link],
    findings: Sequence[Finding],
    clock: times.Clock,
) -> None:
    """A ruling on notes that were here has the consequences that it would have had here."""
    concerned = {*(end for link in links for end in link.ends), *(f.note for f in findings)}
    if not concerned:
        return
    space = UnitOfWork(View(store, Scope(project)))
    space.load_links(concerned)
    for rival in (rival for link in links for rival in precedence.rivals(link)):
        space.drop_link(rival)
    for link in links:
        space.put_link(link)
    consequences.follow(space, concerned, clock())
    store.commit(project, space.change(concerned))


def _merge(
    store: Store,
    project: str,
    batch: _Batch,
    versions: Mapping[tuple[str, int], Version],
    stage: Stage,
) -> list[Outcome]:
    intake = Intake(store, project, [line.id for line in batch.notes])
    outcomes: list[Outcome] = []
    for line in batch.notes:
        before = intake.entries.get(line.id)
        first = versions[line.id, line.editions[0].version]
        owner = line.author if line.private else None
        entry = before or Entry.begun(line.id, line.domain, line.kind, owner, first)
        added = []
        for edition in sorted(line.editions, key=lambda edition: edition.version):
            if not (before and entry.read_as(edition.fingerprint, edition.changed)):
                added.append(
                    versions[line.id, edition.version].but(version=len(entry.editions) + 1)
                )
                entry = extended(entry, added[-1], edition.fingerprint)
        own = {revision.id: revision for revision in entry.revisions}
        own |= {r.id: r for r in batch.revisions.get(line.id, ()) if r.id not in own or r.undone}
        entry = entry.but(
            revisions=tuple(own.values()), life=merge_lifecycles(entry.life, line.life)
        )
        outcomes.append("new" if before is None else "unchanged" if entry == before else "changed")
        if entry != before:
            intake.put(entry, added)
    change = intake.change()
    change.links = batch.links
    stages: list[Stage] = ["embed", "link"] if stage == "embed" else [stage]
    change.queued = [Job(write.entry.id, s) for write in change.notes for s in stages]
    store.commit(project, change)
    return outcomes
