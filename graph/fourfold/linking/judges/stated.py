"""Putting the links that references and circumstances give, beside those already there."""

from collections.abc import Iterable, Mapping

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.attribute_links import follow_ups
from fourfold.linking.deploy_links import SHIPPED, deploy_links
from fourfold.linking.incident_links import incident_links
from fourfold.linking.judges.deciding import by_similarity
from fourfold.model.deliveries import is_reported
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import AUTHORITY

#: Nobody has read the two notes together, so a suspicion may stand beside such a link.
_OPEN_TO_DOUBT = ("local", "reference")


def put_stated(space: UnitOfWork, batch: list[Note], links: Iterable[Link]) -> None:
    """One link a pair, the most telling of those stated; and beside it, perhaps, a suspicion.

    What was inferred from a gap goes when a note fills the gap, so that order does not matter.
    """
    view, best = space.view, dict[frozenset[str], Link]()
    # A private note is judged in its author's view, which must not move the links of others.
    shared = view.scope.viewer is None
    around, obsolete = follow_ups(view, batch) if shared else ([], {})
    for link in sorted([*links, *around], key=lambda k: (_weakness(k), k.key, k.reason)):
        best.setdefault(link.ends, link)
    stated = {link.key for link in best.values()}
    for old in [k for note in batch if note.version > 1 for k in space.links_at(note.id)]:
        # Links outlive an edit, but a status cannot rest on words that are gone.
        claim = (old.type, old.origin) == ("supersedes", "reference")
        if claim and old.key not in stated and all(map(space.note, old.ends)):
            space.drop_link(old)
    space.load_links(obsolete)
    for id, reasons in obsolete.items():
        _withdraw(space, (k for k in space.links_at(id) if k.source == id and k.reason in reasons))
    for link in best.values():
        _put(space, link)
    if shared:
        _withdraw_co_citations(space, batch)
        _put_shipments(space, deploy_links(view, batch))
    _put_suspicions(space, incident_links(view, batch), shared)


def _put(space: UnitOfWork, link: Link) -> None:
    known = space.between(link.source, link.target)
    if not any(_outranks(old, link) for old in known):
        for old in known:
            beside = _is_suspicion(old) and link.type != "caused_by"
            if old.type != "conflicts_with" and not beside:
                space.drop_link(old)
        space.put_link(link)


def _withdraw(space: UnitOfWork, links: Iterable[Link]) -> None:
    for link in list(links):
        if link.origin == "reference" and all(map(space.note, link.ends)):
            space.drop_link(link)


def _withdraw_co_citations(space: UnitOfWork, batch: list[Note]) -> None:
    """Two notes that cited a ticket before it arrived now meet at the ticket."""
    for note in batch:
        if note.ref and note.kind != "commit" and is_reported(note):
            citers = [k.other(note.id) for k in space.links_at(note.id) if k.origin == "reference"]
            space.load_links(citers)
            reason = f"both cite {note.ref.upper()}"
            _withdraw(space, {k for id in citers for k in space.links_at(id) if k.reason == reason})


def _put_shipments(space: UnitOfWork, found: Mapping[str, list[Link]]) -> None:
    space.load_links(found)
    for deploy, links in found.items():
        _withdraw(space, (k for k in space.links_at(deploy) if k.reason.startswith(SHIPPED)))
        for link in links:
            _put(space, link)


def _put_suspicions(space: UnitOfWork, found: Mapping[str, list[Link]], shared: bool) -> None:
    """An incident suspects the last change before it, which may have been reported late."""
    space.load_links(found)
    for id, links in found.items():
        incident = space.view.notes([id])[id]
        for old in filter(_is_suspicion, space.links_at(id)):
            blamed = space.note(old.target)
            if old.source == id and blamed and (shared or incident.private or blamed.private):
                space.drop_link(old)
        for link in links:
            known, suspect = space.between(*link.ends), space.view.notes(link.ends)[link.target]
            ruled = any(k.type == "caused_by" or k.origin not in _OPEN_TO_DOUBT for k in known)
            if not ruled and (shared or incident.private or suspect.private):
                for alike in filter(by_similarity, known if suspect.kind == "deploy" else ()):
                    space.drop_link(alike)
                space.put_link(link)


def _is_suspicion(link: Link) -> bool:
    return (link.type, link.origin) == ("caused_by", "local")


def _weakness(link: Link) -> tuple[bool, bool, bool, float]:
    unsure = link.state != "accepted"
    return unsure, link.type != "supersedes", link.type == "relates_to", -link.confidence


def _outranks(old: Link, new: Link) -> bool:
    if old.type == "conflicts_with" and old.state == "accepted":
        return False
    if old.origin != new.origin:
        return AUTHORITY[old.origin] > AUTHORITY[new.origin]
    if old.reason.startswith(SHIPPED):
        return False  # It may be withdrawn, and what a note says must outlast that.
    return old.origin == "reference" and _weakness(old)[:3] <= _weakness(new)[:3]
