"""Merging an export into a project. Doing it twice is doing it once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

from fourfold.model.entries import Entry
from fourfold.model.records import Link, Revision, Version
from fourfold.model.replies import Outcome, Recorded
from fourfold.stores.interface import Change, Job, Stage, Store
from fourfold.transfer.format import TRAVELLING_STATE, Export, NoteLine
from fourfold.writing.intake import BATCH, Intake, extended
from fourfold.writing.retrying import until_fresh

_LINKS = 5_000


def restore(store: Store, project: str, export: Export) -> Recorded:
    versions = {
        (line.note, line.version): Version.model_validate(line.model_dump())
        for line in export.versions
    }
    revisions: dict[str, list[Revision]] = defaultdict(list)
    for revision in export.revisions:
        revisions[revision.note].append(revision)
    # Notes that meet others here for the first time must be judged; an export alone has been.
    strangers = set(store.ids(project)) - {note.id for note in export.notes}
    stage: Stage = "embed" if strangers or export.header.unlinked else "index"
    notes = sorted(export.notes, key=lambda note: note.arrival)
    outcomes: list[Outcome] = []
    for start in range(0, len(notes), BATCH):
        batch = notes[start : start + BATCH]
        outcomes += until_fresh(partial(_merge, store, project, batch, versions, revisions, stage))
    for start in range(0, len(export.links), _LINKS):
        store.commit(project, Change(links=_unruled(store, project, export, start)))
    kept = store.state(project, "")
    state: dict[str, str | None] = {
        line.key: line.value
        for line in export.state
        if line.key.startswith(TRAVELLING_STATE) and line.key not in kept
    }
    store.commit(project, Change(findings=export.findings, state=state))
    return Recorded.of([note.id for note in notes], outcomes)


def _unruled(store: Store, project: str, export: Export, start: int) -> list[Link]:
    """A verdict given here since the export was made stands, whatever type the link had then."""
    links = export.links[start : start + _LINKS]
    here = store.links(project, {link.source for link in links})
    theirs = {link.key for link in export.links if link.origin in ("agent", "person")}
    ruled = {k.ends for k in here if k.origin in ("agent", "person") and k.key not in theirs}
    return [link for link in links if link.ends not in ruled]


def _merge(
    store: Store,
    project: str,
    batch: Sequence[NoteLine],
    versions: Mapping[tuple[str, int], Version],
    revisions: Mapping[str, list[Revision]],
    stage: Stage,
) -> list[Outcome]:
    intake = Intake(store, project, [line.id for line in batch])
    outcomes: list[Outcome] = []
    for line in batch:
        before = intake.entries.get(line.id)
        first = versions[line.id, line.editions[0].version]
        owner = line.author if line.private else None
        entry = before or Entry(
            id=line.id,
            domain=line.domain,
            kind=line.kind,
            owner=owner,
            since=first.at,
            editions=(),
            latest=first,
        )
        added = []
        for edition in sorted(line.editions, key=lambda edition: edition.version):
            if not (before and _has(before, edition.changed, edition.fingerprint)):
                added.append(
                    versions[line.id, edition.version].but(version=len(entry.editions) + 1)
                )
                entry = extended(entry, added[-1], edition.fingerprint)
        own = {revision.id: revision for revision in entry.revisions}
        own |= {r.id: r for r in revisions.get(line.id, ()) if r.id not in own or r.undone}
        entry = entry.but(revisions=tuple(own.values()))
        outcomes.append("new" if before is None else "unchanged" if entry == before else "changed")
        if entry != before:
            intake.put(entry, added)
    change = intake.change()
    stages: list[Stage] = ["embed", "link"] if stage == "embed" else [stage]
    change.queued = [Job(write.entry.id, s) for write in change.notes for s in stages]
    store.commit(project, change)
    return outcomes


def _has(entry: Entry, changed: datetime, fingerprint: str) -> bool:
    """Whether the note already read like this at that time."""
    earlier = [e for e in entry.editions if e.changed < changed][-1:] or entry.editions[:1]
    same_time = [e for e in entry.editions if e.changed == changed]
    return any(e.fingerprint == fingerprint for e in [*earlier, *same_time])
