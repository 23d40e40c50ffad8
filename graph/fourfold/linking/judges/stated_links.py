"""Writes the links that come from references, attributes and timing, among those already stored."""

from collections.abc import Iterable, Mapping

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.attribute_links import relink_late_commits
from fourfold.linking.deploy_links import SHIPPED, deploy_links
from fourfold.linking.incident_links import incident_links
from fourfold.linking.judges.similarity_links import is_similarity_link
from fourfold.linking.request_links import links_to_stand_ins
from fourfold.model.deliveries import is_reported
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import AUTHORITY

#: No judge has read the two notes of such a link together, so a suspected cause may be added beside
#: it.
_UNREAD_ORIGINS = ("local", "reference")


def put_stated(work: UnitOfWork, batch: list[Note], links: Iterable[Link]) -> None:
    """Write the strongest stated link of each pair, and perhaps a suspected cause beside it.

    A link that was inferred because a note was missing is removed when that note arrives, so that
    the order of arrival does not matter.
    """
    view, best = work.view, dict[frozenset[str], Link]()
    # A private note is judged in its author's view, which must not move the links of others.
    shared = view.scope.viewer is None
    around, obsolete = relink_late_commits(view, batch) if shared else ([], {})
    for link in sorted([*links, *around], key=lambda k: (_weakness(k), k.key, k.reason)):
        best.setdefault(link.ends, link)
    stated = {link.key for link in best.values()}
    from_git = {note.id for note in batch if note.source == "git"}
    for old in [k for note in batch if note.version > 1 for k in work.links_at(note.id)]:
        # Other links survive an edit, but a supersession must end when its words are removed.
        claim = (old.type, old.origin) == ("supersedes", "reference")
        # So must a commit's place in a release, when the tag is moved.
        claim |= (old.type, old.origin) == ("deployed_in", "reference") and old.target in from_git
        if claim and old.key not in stated and all(map(work.note, old.ends)):
            work.drop_link(old)
    work.load_links(obsolete)
    for id, reasons in obsolete.items():
        _withdraw(work, (k for k in work.links_at(id) if k.source == id and k.reason in reasons))
    for link in best.values():
        _put_unless_outranked(work, link)
    if shared:
        _withdraw_co_citations(work, batch)
        _withdraw(work, links_to_stand_ins(work, batch))
        _put_shipments(work, deploy_links(view, batch))
    _put_suspicions(work, incident_links(view, batch), shared)


def _put_unless_outranked(work: UnitOfWork, link: Link) -> None:
    known = work.between(link.source, link.target)
    if not any(_outranks(old, link) for old in known):
        for old in known:
            beside = _is_suspicion(old) and link.type != "caused_by"
            if old.type != "conflicts_with" and not beside:
                work.drop_link(old)
        work.put_link(link)


def _withdraw(work: UnitOfWork, links: Iterable[Link]) -> None:
    for link in list(links):
        if link.origin == "reference" and all(map(work.note, link.ends)):
            work.drop_link(link)


def _withdraw_co_citations(work: UnitOfWork, batch: list[Note]) -> None:
    """Unlink notes that were linked for citing the same ticket, once the ticket itself arrives."""
    for note in batch:
        if note.ref and note.kind != "commit" and is_reported(note):
            citers = [k.other(note.id) for k in work.links_at(note.id) if k.origin == "reference"]
            work.load_links(citers)
            reason = f"both cite {note.ref.upper()}"
            _withdraw(work, {k for id in citers for k in work.links_at(id) if k.reason == reason})


def _put_shipments(work: UnitOfWork, found: Mapping[str, list[Link]]) -> None:
    work.load_links(found)
    for deploy, links in found.items():
        _withdraw(work, (k for k in work.links_at(deploy) if k.reason.startswith(SHIPPED)))
        for link in links:
            _put_unless_outranked(work, link)


def _put_suspicions(work: UnitOfWork, found: Mapping[str, list[Link]], shared: bool) -> None:
    """Replace each incident's suspected causes, since a change may have been reported late."""
    work.load_links(found)
    for id, links in found.items():
        incident = work.view.notes([id])[id]
        for old in filter(_is_suspicion, work.links_at(id)):
            blamed = work.note(old.target)
            if old.source == id and blamed and (shared or incident.private or blamed.private):
                work.drop_link(old)
        for link in links:
            known, suspect = work.between(*link.ends), work.view.notes(link.ends)[link.target]
            has_verdict = any(
                k.type == "caused_by" or k.origin not in _UNREAD_ORIGINS for k in known
            )
            if not has_verdict and (shared or incident.private or suspect.private):
                for alike in filter(is_similarity_link, known if suspect.kind == "deploy" else ()):
                    work.drop_link(alike)
                work.put_link(link)


def _is_suspicion(link: Link) -> bool:
    return (link.type, link.origin) == ("caused_by", "local")


def _weakness(link: Link) -> tuple[bool, bool, bool, float]:
    """Return a sort key that puts the strongest link first."""
    unsure = link.state != "accepted"
    return unsure, link.type != "supersedes", link.type == "relates_to", -link.confidence


def _outranks(old: Link, new: Link) -> bool:
    if old.type == "conflicts_with" and old.state == "accepted":
        return False
    if old.origin != new.origin:
        return AUTHORITY[old.origin] > AUTHORITY[new.origin]
    if old.reason.startswith(SHIPPED):
        # An inferred link may be withdrawn later, so a link that a note states must replace it.
        return False
    return old.origin == "reference" and _weakness(old)[:3] <= _weakness(new)[:3]
