"""Part the different statements that an earlier release's dream merged or superseded.

They are then as before that dream, and the next one asks about those that it cannot tell apart.
"""

from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.scope import Scope
from fourfold.retention.claims import relations
from fourfold.retention.dreaming import FOUND
from fourfold.rules.revisions import revision_id
from fourfold.schema.link_reasons import prose
from fourfold.stores.interface import Store
from fourfold.text.statements import repeats, statement


def apply(store: Store, project: str, now: datetime) -> None:
    dreamt = [k for k in store.all_links(project) if k.reason.startswith(FOUND)]
    for link in (k for k in dreamt if (k.origin, k.state) == ("agent", "accepted")):
        owner = store.entries(project, [link.target])[link.target].entry.owner
        space = UnitOfWork(View(store, Scope(project, owner)))
        kept, other = space.note(link.source), space.note(link.target)
        if kept is None or other is None or _holds(link, kept, other):
            continue
        space.drop_link(link)
        for note, evidence in ((kept, other), (other, kept)):
            for revision in space.revisions(note.id):
                if revision.id == revision_id(note.id, evidence.id):
                    space.drop_revision(revision)
        store.commit(project, space.change(link.ends))


def _holds(link: Link, kept: Note, other: Note) -> bool:
    said = {"a": statement(prose(kept)), "b": statement(prose(other))}
    if link.type == "consolidated_from":
        return repeats(said["a"], said["b"])
    return relations(said).get(("a", "b")) == "contradicts"
