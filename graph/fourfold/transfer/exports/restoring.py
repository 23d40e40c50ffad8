"""Merges an export into a project. It is safe to repeat."""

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
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Stage
from fourfold.stores.retrying import retry_on_conflict
from fourfold.transfer.exports.format import EXPORTED_STATE, Export, NoteLine
from fourfold.transfer.exports.tombstones import apply_tombstones
from fourfold.writing.intake import BATCH_SIZE, Intake, with_version

#: This state key is set while an import runs. If it is set at the start, an interrupted import may
#: have stored some of the notes.
UNFINISHED = "unfinished import"


@dataclass(slots=True)
class _Batch:
    notes: list[NoteLine]
    links: list[Link] = field(default_factory=list)
    revisions: dict[str, list[Revision]] = field(default_factory=dict)


def restore(store: Store, project: str, export: Export, clock: times.Clock = times.now) -> Recorded:
    export = apply_tombstones(store, project, export)
    stored_state, here = store.state(project, ""), set(store.ids(project))
    existing = here - {note.id for note in export.notes} if UNFINISHED in stored_state else here
    precedence = Precedence(existing, store.all_links(project), store.findings(project, None))
    store.commit(project, Change(state={UNFINISHED: "yes"}))
    # Imported notes must be linked to those already here. Among themselves they have been already.
    stage: Stage = "embed" if existing or export.header.unlinked else "index"
    links = list(filter(precedence.takes_link, export.links))
    fresh = [link for link in links if not precedence.knows(link.ends)]
    revisions = filter(precedence.takes_revision, export.revisions)
    recorded = _restore_notes(store, project, export, fresh, revisions, stage)

    findings = list(filter(precedence.takes_finding, export.findings))
    store.commit(project, Change(findings=findings))
    ruled = [link for link in links if precedence.knows(link.ends)]
    settled = [finding for finding in findings if precedence.knows([finding.note])]
    retry_on_conflict(partial(_apply_verdicts, store, project, precedence, ruled, settled, clock))

    state: dict[str, str | None] = {
        line.key: line.value
        for line in export.state
        if line.key.startswith(EXPORTED_STATE) and line.key not in stored_state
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
    """Store the notes in batches.

    A link or revision is committed with the last of its notes, so it never refers to a missing one.
    """
    versions = {
        (line.note, line.version): Version.model_validate(line.model_dump())
        for line in export.versions
    }
    notes = sorted(export.notes, key=lambda note: note.arrival)
    batches = [
        _Batch(notes[start : start + BATCH_SIZE]) for start in range(0, len(notes), BATCH_SIZE)
    ]
    indexes = {note.id: index for index, note in enumerate(notes)}

    def last_of(*ids: str) -> _Batch:
        return batches[max(indexes.get(id, 0) for id in ids) // BATCH_SIZE]

    for link in links:
        last_of(*link.ends).links.append(link)
    for revision in revisions:
        if revision.note in indexes:
            batch = last_of(revision.note, *revision.evidence)
            if batch is not last_of(revision.note) and revision.note not in batch.revisions:
                batch.notes.append(notes[indexes[revision.note]])
            batch.revisions.setdefault(revision.note, []).append(revision)
    outcomes: dict[str, Outcome] = {}
    for batch in batches:
        merged = retry_on_conflict(partial(_merge_batch, store, project, batch, versions, stage))
        for line, outcome in zip(batch.notes, merged, strict=True):
            if outcomes.get(line.id, "unchanged") == "unchanged":
                outcomes[line.id] = outcome
    return Recorded.of(list(outcomes), list(outcomes.values()))


def _apply_verdicts(
    store: Store,
    project: str,
    precedence: Precedence,
    links: Sequence[Link],
    findings: Sequence[Finding],
    clock: times.Clock,
) -> None:
    """Apply imported verdicts on existing notes, with the same consequences as a local verdict."""
    concerned = {*(end for link in links for end in link.ends), *(f.note for f in findings)}
    if not concerned:
        return
    work = UnitOfWork(View(store, Scope(project)))
    work.load_links(concerned)
    for competing in (competing for link in links for competing in precedence.rivals(link)):
        work.drop_link(competing)
    for link in links:
        work.put_link(link)
    consequences.apply_consequences(work, concerned, clock())
    store.commit(project, work.change(concerned))


def _merge_batch(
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
            if not (before and entry.had_fingerprint(edition.fingerprint, edition.changed)):
                added.append(
                    versions[line.id, edition.version].but(version=len(entry.editions) + 1)
                )
                entry = with_version(entry, added[-1], edition.fingerprint)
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
