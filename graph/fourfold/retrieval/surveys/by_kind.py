"""Listing notes by kind, and the accepted links around them."""

from collections import defaultdict
from collections.abc import Iterable

from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import DomainName
from fourfold.stores.records import ALL, Filter


def of_kind(view: View, domain: DomainName, kind: str) -> list[Note]:
    """Return the searchable notes of one kind, newest first."""
    ids = view.newest(Filter(domain, (kind,)), ALL)
    return [note for note in view.notes(ids).values() if note.recalled]


class Neighbours:
    """The accepted links of some notes, read in one query."""

    def __init__(self, view: View, notes: Iterable[Note]) -> None:
        stored = view.stored_links([note.id for note in notes])
        self._view = view
        self._links: dict[str, list[Link]] = defaultdict(list)
        accepted = view.visible(link for link in stored if link.state == "accepted")
        for link in sorted(accepted, key=lambda link: -link.confidence):
            for end in link.ends:
                self._links[end].append(link)

    def of(self, note: Note, *types: str) -> list[Note]:
        """Return the notes linked to a note, the most confident first, by these types of link or
        any."""
        return [other for other in self._ends(note, types) if other.recalled]

    def links(self, note: Note, *types: str) -> list[Link]:
        """Return a note's links of these types or of any, the most confident first."""
        return [link for link in self._links[note.id] if not types or link.type in types]

    def subjects(self, note: Note) -> list[Note]:
        return [one for one in self._ends(note, ()) if one.kind == "subject" and one.current]

    def _ends(self, note: Note, types: tuple[str, ...]) -> Iterable[Note]:
        return self._view.notes(link.other(note.id) for link in self.links(note, *types)).values()
