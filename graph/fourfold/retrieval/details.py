"""Builds the replies that describe one note, the result of a write, and the project's status."""

from collections import Counter
from collections.abc import Mapping

from fourfold.graph.view import View
from fourfold.model.captures import Captured
from fourfold.model.records import Note, Revision
from fourfold.model.replies import Added, Detail, Health, Outcome, Queue
from fourfold.model.vocabulary import ASIDE_KINDS, DOMAIN_NAMES, DomainName
from fourfold.retrieval.briefs import brief, brief_without_text
from fourfold.retrieval.nearby_limits import nearby_limits
from fourfold.retrieval.query import check_range
from fourfold.schema.keys import REVISED
from fourfold.stores.records import ALL

#: The most items of each sort in a reply, since an agent pays for every token. `get` has the rest.
_LINKS, _PROPOSED = 12, 3


def added_reply(view: View, id: str, outcome: Outcome, notices: list[str]) -> Added:
    """Return the reply to adding a note: its links, revisions, findings and nearby limits."""
    note = view.notes([id])[id]
    links = sorted(view.links([id]), key=lambda link: (-link.confidence, link.key))
    accepted = [link for link in links if link.state == "accepted"]
    sure = {link.ends for link in accepted}
    doubtful = [k for k in links if k.state == "proposed" and k.ends not in sure][:_PROPOSED]
    ends = dict.fromkeys(link.other(id) for link in accepted)
    revisions = [
        revision
        for other in (id, *ends)
        for revision in view.revisions(other)
        if not revision.undone and id in (revision.note, *revision.evidence)
        if not (revision.note == id and revision.until)
    ]
    if len(accepted) > _LINKS:
        notices = [*notices, f"These are the {_LINKS} surest of {len(accepted)} links."]
    shown = view.notes(link.other(id) for link in [*accepted[:_LINKS], *doubtful])
    # Dropping a requirement orphans a decision, and that finding does not name this note.
    concerned = [id, *(revision.note for revision in revisions if revision.status)]
    return Added(
        note=brief(note).but(passage=""),
        outcome=outcome,
        links=tuple(accepted[:_LINKS]),
        revisions=tuple(revisions[-_LINKS:]),
        findings=tuple(f for f in view.findings(concerned) if f.state == "open")[:_LINKS],
        doubtful=tuple(doubtful),
        related=tuple(brief_without_text(other) for other in shown.values()),
        limits=nearby_limits(view, note) if note.kind == "requirement" else (),
        notices=tuple(notices),
    )


def captured_reply(view: View, trace: str, ids: list[str], notices: list[str]) -> Captured:
    """Return the reply to a capture. Its doubtful links wait in the review queue instead."""
    each = [added_reply(view, id, "new", []) for id in view.notes(ids)]
    return Captured(
        trace=trace,
        notes=tuple(one.note for one in each),
        revisions=tuple({r.id: r for one in each for r in one.revisions}.values())[:_LINKS],
        findings=tuple({f.id: f for one in each for f in one.findings}.values())[:_LINKS],
        notices=tuple(notices),
    )


def detail(view: View, note: Note) -> Detail:
    editions = view.stamped[note.id].entry.editions
    numbers = [edition.version for edition in editions]
    earlier = [(note.id, number) for number in numbers[: numbers.index(note.version)]]
    versions = view.versions(earlier)
    return Detail(
        **note.__dict__,
        history=tuple(versions[key] for key in earlier),
        revisions=tuple(view.revisions(note.id)),
        links=tuple(sorted(view.links([note.id]), key=lambda link: (-link.confidence, link.key))),
        findings=tuple(view.findings([note.id])),
    )


def revised_notes(view: View) -> list[str]:
    return view.lookup([REVISED], ALL).get(REVISED, [])


def revisions(view: View, note: Note | None, limit: int) -> list[Revision]:
    check_range("limit", limit, 1, ALL)
    ids = [note.id] if note else revised_notes(view)
    found = [revision for id in view.notes(ids) for revision in view.revisions(id)]
    return sorted(found, key=lambda revision: (revision.at, revision.id), reverse=True)[:limit]


def health(view: View, model: str | None) -> Health:
    note_counts, links = _counts(view)
    note_counts = {key: count for key, count in note_counts.items() if key[1] not in ASIDE_KINDS}
    return Health(
        project=view.scope.project,
        model=model,
        notes={
            name: {kind: n for (domain, kind), n in sorted(note_counts.items()) if domain == name}
            for name in DOMAIN_NAMES
            if name in view.scope.domains
        },
        links=dict(sorted(links.items())),
        findings=Counter(finding.state for finding in view.findings(None)),
        jobs=queues(view),
    )


def queues(view: View) -> tuple[Queue, ...]:
    rows = [] if view.scope.subjects else view.backlog()
    return tuple(
        Queue(stage=row.stage, waiting=row.waiting, failed=row.failed, error=row.error)
        for row in rows
    )


def _counts(view: View) -> tuple[Mapping[tuple[DomainName, str], int], Mapping[str, int]]:
    """Return the counts of visible notes, by domain and kind, and of links, by state."""
    if view.about_subjects is not None:
        notes = view.notes(view.about_subjects)
        kinds = Counter((note.domain, note.kind) for note in notes.values())
        return kinds, Counter(link.state for link in view.links(notes))
    links = Counter(view.link_counts())
    if view.scope.partial:
        # The store's count includes the links of findings that this viewer may not see.
        about = view.notes(f.note for f in view.stored_findings())
        stored = view.stored_links(about)
        links.subtract(k.state for k in stored if len(view.notes(k.ends)) == 2)
        links.update(link.state for link in view.visible(stored))
    return view.note_counts(), +links
