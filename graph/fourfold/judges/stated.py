"""Putting the links that references and circumstances give, beside those already there."""

from collections.abc import Iterable

from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import AUTHORITY
from fourfold.writing.workspace import Workspace


def put_stated(space: Workspace, batch: list[Note], links: Iterable[Link]) -> None:
    """One link a pair: the most telling of those stated."""
    best: dict[frozenset[str], Link] = {}
    for link in sorted(links, key=lambda link: (_weakness(link), link.key, link.reason)):
        best.setdefault(link.ends, link)
    stated = {link.key for link in best.values()}
    for old in [k for note in batch if note.version > 1 for k in space.links_at(note.id)]:
        # Links outlive an edit, but a status cannot rest on words that are gone.
        claim = (old.type, old.origin) == ("supersedes", "reference")
        if claim and old.key not in stated and all(map(space.note, old.ends)):
            space.drop_link(old)
    for link in best.values():
        known = space.between(link.source, link.target)
        if not any(_outranks(old, link) for old in known):
            for old in known:
                if old.type != "conflicts_with":
                    space.drop_link(old)
            space.put_link(link)
            _withdraw_other_suspects(space, link)


def _withdraw_other_suspects(space: Workspace, link: Link) -> None:
    """An incident suspects the last deploy before it, which may have been reported late."""
    if (link.type, link.origin) == ("caused_by", "local"):
        for old in space.links_at(link.source):
            same_kind = (old.source, old.type, old.origin) == (link.source, "caused_by", "local")
            if same_kind and old.target != link.target and space.note(old.target):
                space.drop_link(old)


def _weakness(link: Link) -> tuple[bool, bool, bool, float]:
    unsure = link.state != "accepted"
    return unsure, link.type != "supersedes", link.type == "relates_to", -link.confidence


def _outranks(old: Link, new: Link) -> bool:
    if old.type == "conflicts_with" and old.state == "accepted":
        return False
    if old.origin != new.origin:
        return AUTHORITY[old.origin] > AUTHORITY[new.origin]
    return old.origin == "reference" and _weakness(old)[:3] <= _weakness(new)[:3]
