"""Merging an export into a project. Doing it twice is doing it once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from fourfold.model import times
from fourfold.model.entries import Entry
from fourfold.model.lives import joined
from fourfold.model.records import Finding, Link, Revision, Version
from fourfold.model.replies import Outcome, Recorded
from fourfold.model.scope import Scope
from fourfold.stores.interface import Change, Job, Stage, Store
from fourfold.transfer.burying import honour_tombstones
from fourfold.transfer.format import TRAVELLING_STATE, Export, NoteLine
from fourfold.transfer.precedence import Precedence
from fourfold.view import View
from fourfold.writing import consequences
from fourfold.writing.intake import BATCH, Intake, extended
from fourfold.writing.retrying import until_fresh
from fourfold.writing.workspace import Workspace

_LINKS = 5_000
#: Set while an import runs. After an interruption, notes may be here without their links.
_UNFINISHED = "unfinished import"


def restore(store: Store, project: str, export: Export, clock: times.Clock = times.now) -> Recorded:
    export = honour_tombstones(store, project, export)
    kept, here = store.state(project, ""), set(store.ids(project))
    familiar = here - {note.id for note in export.notes} if _UNFINISHED in kept else here
    precedence = Precedence(familiar, store.all_links(project), store.findings(project, None))
    store.commit(project, Change(state={_UNFINISHED: "yes"}))
    # Notes that meet others here for the first time must be judged; an export alone has been.
    stage: Stage = "embed" if familiar or export.header.unlinked else "index"
    recorded = _restore_notes(store, project, export, precedence, stage)

    links = list(filter(precedence.takes_link, export.links))
    fresh = [link for link in links if not precedence.knows(link.ends)]
    for start in range(0, len(fresh), _LINKS):
        store.commit(project, Change(links=fresh[start : start + _LINKS]))
    findings = list(filter(precedence.takes_finding, export.findings))
    store.commit(project, Change(findings=findings))
    ruled = [link for link in links if precedence.knows(link.ends)]
    settled = [finding for finding in findings if precedence.knows([finding.note])]
    until_fresh(partial(_overrule, store, project, precedence, ruled, settled, clock))

    state: dict[str, str | None] = {
        line.key: line.value
        for line in export.state
        if line.key.startswith(TRAVELLING_STATE) and line.key not in kept
    }
    store.commit(project, Change(state=state | {_UNFINISHED: None}))
    return recorded


def _restore_notes(
    store: Store, project: str, export: Export, precedence: Precedence, stage: Stage
) -> Recorded:
    versions = {
        (line.note, line.version): Version.model_validate(line.model_dump())
        for line in export.versions
    }
    revisions: dict[str, list[Revision]] = defaultdict(list)
    for revision in filter(precedence.takes_revision, export.revisions):
        revisions[revision.note].append(revision)
    notes = sorted(export.notes, key=lambda note: note.arrival)
    outcomes: list[Outcome] = []
    for start in range(0, len(notes), BATCH):
        batch = notes[start : start + BATCH]
        outcomes += until_fresh(partial(_merge, store, project, batch, versions, revisions, stage))
    return Recorded.of([note.id for note in notes], outcomes)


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
    space = Workspace(View(store, Scope(project)))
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
            if not (before and before.read_as(edition.fingerprint, edition.changed)):
                added.append(
                    versions[line.id, edition.version].but(version=len(entry.editions) + 1)
                )
                entry = extended(entry, added[-1], edition.fingerprint)
        own = {revision.id: revision for revision in entry.revisions}
        own |= {r.id: r for r in revisions.get(line.id, ()) if r.id not in own or r.undone}
        entry = entry.but(revisions=tuple(own.values()), life=joined(entry.life, line.life))
        outcomes.append("new" if before is None else "unchanged" if entry == before else "changed")
        if entry != before:
            intake.put(entry, added)
    change = intake.change()
    stages: list[Stage] = ["embed", "link"] if stage == "embed" else [stage]
    change.queued = [Job(write.entry.id, s) for write in change.notes for s in stages]
    store.commit(project, change)
    return outcomes
