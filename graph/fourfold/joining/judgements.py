"""Links, revisions and findings, for notes that have other ids."""

from collections.abc import Iterable, Mapping

from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.vocabulary import AUTHORITY
from fourfold.rules.precedence import Precedence
from fourfold.rules.revisions import revision_id
from fourfold.stores.interface import Change, Store

Ids = Mapping[str, str]


def moved_revisions(revisions: Iterable[Revision], ids: Ids) -> tuple[Revision, ...]:
    """Of two that say the same, an undone one stands, and then the higher authority's."""
    found: dict[str, Revision] = {}
    for old in revisions:
        note, evidence = ids.get(old.note, old.note), _moved(old.evidence, ids)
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
    """A pair keeps the links that it has, unless those that arrive have higher authority."""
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
        rivals = Precedence((), own, ()).rivals(link)
        if link.state == "rejected":  # Each type of link that was rejected has a record.
            rivals = [k for k in rivals if k.state != "rejected" or k.key == link.key]
        if all(AUTHORITY[link.origin] > AUTHORITY[rival.origin] for rival in rivals):
            own[:] = [*(k for k in own if k not in rivals), link]
    kept, had = {link for own in pairs.values() for link in own}, set(stored)
    change.dropped_links += [link for link in stored if link not in kept]
    change.links += sorted(kept - had, key=lambda link: link.key)


def move_findings(store: Store, project: str, ids: Ids, change: Change) -> set[str]:
    """Those that were ruled on. The others follow from the links again, at the notes returned."""
    kept = {finding.id: finding for finding in store.findings(project, set(ids.values()))}
    concerned = set()
    for old in store.findings(project, ids.keys()):
        new = _moved_finding(old, ids)
        concerned.add(new.note)
        stands = old.origin != "local" or old.state != "open"
        if stands and new.against and change.erased.keys().isdisjoint((new.note, *new.against)):
            rival = kept.get(new.id) if new.id != old.id else None
            if not rival or AUTHORITY[new.origin] > AUTHORITY[rival.origin]:
                change.findings.append(new)
    return concerned


def _moved_finding(old: Finding, ids: Ids) -> Finding:
    note, id = ids.get(old.note, old.note), old.id
    if note != old.note:
        first = id == digest("finding", old.note, [])
        id = digest("finding", note, [] if first else id)
    against = tuple(other for other in _moved(old.against, ids) if other != note)
    return old.but(id=id, note=note, against=against)


def _moved(notes: Iterable[str], ids: Ids) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids.get(id, id) for id in notes))
