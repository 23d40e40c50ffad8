"""Moves links, revisions and findings to the new ids of their notes."""

from collections.abc import Iterable, Mapping

from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.vocabulary import AUTHORITY
from fourfold.rules.precedence import Precedence
from fourfold.rules.revisions import revision_id
from fourfold.stores.interface import Store
from fourfold.stores.records import Change

Ids = Mapping[str, str]


def moved_revisions(revisions: Iterable[Revision], ids: Ids) -> tuple[Revision, ...]:
    """Rewrite revisions with the new ids.

    Where two then have the same id, an undone one wins, and after that the one with more authority.
    """
    found: dict[str, Revision] = {}
    for old in revisions:
        note, evidence = ids.get(old.note, old.note), _new_ids(old.evidence, ids)
        if old.evidence and evidence == (note,):
            continue  # One copy of a note had revised the other.
        id = old.id
        if old.evidence and id == revision_id(old.note, old.evidence[0]):
            id = revision_id(note, evidence[0])
        elif id == digest("revision", old.note, old.context):
            id = digest("revision", note, old.context)
        new = old.but(id=id, note=note, evidence=evidence)
        found[id] = max(found.get(id, new), new, key=lambda r: (r.undone, AUTHORITY[r.judge]))
    return tuple(found.values())


def move_links(store: Store, project: str, ids: Ids, change: Change) -> None:
    """Add the moved links to a change.

    A pair keeps its existing links unless the moved ones rank higher.
    """
    pairs: dict[frozenset[str], list[Link]] = {}
    stored = store.links(project, set(ids.values()))
    for link in stored:
        pairs.setdefault(link.ends, []).append(link)
    arriving = sorted(store.links(project, ids.keys()), key=lambda k: -AUTHORITY[k.origin])
    for old in arriving:
        link = old.but(
            source=ids.get(old.source, old.source), target=ids.get(old.target, old.target)
        )
        marks_a_finding = (link.type, link.origin) == ("conflicts_with", "local")
        if len(link.ends) == 1 or marks_a_finding or not change.erased.keys().isdisjoint(link.ends):
            continue
        own = pairs.setdefault(link.ends, [])
        competing = Precedence((), own, ()).rivals(link)
        if link.state == "rejected":  # Each type of link that was rejected has a record.
            competing = [k for k in competing if k.state != "rejected" or k.key == link.key]
        if all(_rank(link) > _rank(existing) for existing in competing):
            own[:] = [*(k for k in own if k not in competing), link]
    kept, had = {link for own in pairs.values() for link in own}, set(stored)
    change.dropped_links += [link for link in stored if link not in kept]
    change.links += sorted(kept - had, key=lambda link: link.key)


def _rank(link: Link) -> tuple[int, bool]:
    """On equal authority a proposal gives way, since the other link may carry a revision."""
    return AUTHORITY[link.origin], link.state != "proposed"


def move_findings(store: Store, project: str, ids: Ids, change: Change) -> set[str]:
    """Add the moved findings that were ruled on or closed to a change.

    Returns the notes whose other findings must be derived from the links again.
    """
    kept = {finding.id: finding for finding in store.findings(project, set(ids.values()))}
    concerned = set()
    for old in store.findings(project, ids.keys()):
        new = _moved_finding(old, ids)
        concerned.add(new.note)
        is_kept = old.origin != "local" or old.state != "open"
        if is_kept and new.against and change.erased.keys().isdisjoint((new.note, *new.against)):
            existing = kept.get(new.id) if new.id != old.id else None
            if not existing or AUTHORITY[new.origin] > AUTHORITY[existing.origin]:
                change.findings.append(new)
    return concerned


def _moved_finding(old: Finding, ids: Ids) -> Finding:
    note, id = ids.get(old.note, old.note), old.id
    if note != old.note:
        first = id == digest("finding", old.note, [])
        id = digest("finding", note, [] if first else id)
    against = tuple(other for other in _new_ids(old.against, ids) if other != note)
    return old.but(id=id, note=note, against=against)


def _new_ids(notes: Iterable[str], ids: Ids) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids.get(id, id) for id in notes))
