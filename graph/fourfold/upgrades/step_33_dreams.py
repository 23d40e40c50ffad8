"""Separates different statements that an earlier release's dream merged or superseded.

The notes return to their state before that dream. The next dream queues the pairs that it cannot
decide.
"""

from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.scope import Scope
from fourfold.retention.claims import find_relations
from fourfold.retention.dreaming import REASON_PREFIX
from fourfold.rules.revisions import revision_id
from fourfold.schema.link_building import full_text
from fourfold.stores.interface import Store
from fourfold.text.statements import parse_statement, repeats


def apply(store: Store, project: str, now: datetime) -> None:
    dreamt = [k for k in store.all_links(project) if k.reason.startswith(REASON_PREFIX)]
    for link in (k for k in dreamt if (k.origin, k.state) == ("agent", "accepted")):
        owner = store.entries(project, [link.target])[link.target].entry.owner
        work = UnitOfWork(View(store, Scope(project, owner)))
        kept, other = work.note(link.source), work.note(link.target)
        if kept is None or other is None or _is_still_justified(link, kept, other):
            continue
        work.drop_link(link)
        for note, evidence in ((kept, other), (other, kept)):
            for revision in work.revisions(note.id):
                if revision.id == revision_id(note.id, evidence.id):
                    work.drop_revision(revision)
        store.commit(project, work.change(link.ends))


def _is_still_justified(link: Link, kept: Note, other: Note) -> bool:
    said = {"a": parse_statement(full_text(kept)), "b": parse_statement(full_text(other))}
    if link.type == "consolidated_from":
        return repeats(said["a"], said["b"])
    return find_relations(said).get(("a", "b")) == "contradicts"
