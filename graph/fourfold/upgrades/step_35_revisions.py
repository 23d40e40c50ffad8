"""Removes the revisions that an earlier release made from evidence that changed nothing.

Only the local judge's revisions are judged again. Those of a person, an agent or the LLM stay, and
so do those that were undone.
"""

from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking.references import reference_links
from fourfold.model.entries import Entry
from fourfold.model.scope import Scope
from fourfold.rules.consequences import apply_consequences
from fourfold.rules.revisions import revise_pair, revision_id
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages


def apply(store: Store, project: str, now: datetime) -> None:
    _drop_misread_supersessions(store, project, now)
    for page in pages(store, project, store.ids(project)):
        revised = [stamped.entry for stamped in page if stamped.entry.revisions]
        for owner in {entry.owner for entry in revised}:
            work = UnitOfWork(View(store, Scope(project, owner)))
            for entry in (entry for entry in revised if entry.owner == owner):
                for evidence in _local_evidence(entry):
                    revise_pair(work, entry.id, evidence)
            if work.revised():
                store.commit(project, work.change(()))


def _local_evidence(entry: Entry) -> list[str]:
    """Return the notes that the local judge revised this one with, leaving its status alone."""
    return [
        id
        for revision in entry.revisions
        if revision.judge == "local" and not (revision.undone or revision.status)
        for id in revision.evidence
        if revision.id == revision_id(entry.id, id)
    ]


def _drop_misread_supersessions(store: Store, project: str, now: datetime) -> None:
    """Undo the supersessions of commits that were read from a merge's list of titles."""
    work = UnitOfWork(View(store, Scope(project)))
    stated = [
        link
        for link in store.all_links(project)
        if (link.type, link.origin) == ("supersedes", "reference")
    ]
    notes = work.view.notes(end for link in stated for end in link.ends)
    commits = {id: note for id, note in notes.items() if note.kind == "commit"}
    valid = {link.key for link in reference_links(work.view, list(commits.values()))}
    for link in stated:
        if link.ends <= commits.keys() and link.key not in valid:
            work.drop_link(link)
    if work.changed_links():
        apply_consequences(work, (), now)
        store.commit(project, work.change(()))
