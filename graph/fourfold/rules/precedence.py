"""Decides which links, revisions and findings of an export may replace a project's own."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from fourfold.model.records import Finding, Link, Revision
from fourfold.model.vocabulary import AUTHORITY, Origin

#: Records of these origins are derived from the notes alone, so the project's own are fresher.
_DERIVED: tuple[Origin, ...] = ("local", "reference")


class Precedence:
    """Keeps the project's own records, unless those of the export have higher authority."""

    def __init__(
        self, familiar: Collection[str], links: Iterable[Link], findings: Iterable[Finding]
    ) -> None:
        """`familiar` holds the notes that have already been judged here."""
        self._familiar = set(familiar)
        self._findings = {finding.id: finding for finding in findings}
        self._links: dict[frozenset[str], list[Link]] = defaultdict(list)
        for link in links:
            self._links[link.ends].append(link)

    def knows(self, ids: Iterable[str]) -> bool:
        return self._familiar.issuperset(ids)

    def rivals(self, link: Link) -> list[Link]:
        """Return the project's links that an imported link would replace.

        A pair of notes has one link, and may have a conflict beside it. A rejection covers both.
        """
        return [
            own
            for own in self._links.get(link.ends, [])
            if own.state == "rejected"
            or (own.type == "conflicts_with") == (link.type == "conflicts_with")
        ]

    def takes_link(self, link: Link) -> bool:
        if link.origin in _DERIVED and self.knows(link.ends):
            return False
        return all(AUTHORITY[link.origin] > AUTHORITY[own.origin] for own in self.rivals(link))

    def takes_revision(self, revision: Revision) -> bool:
        if revision.undone or revision.judge in ("agent", "person"):
            return True
        if revision.judge in _DERIVED and self.knows([revision.note, *revision.evidence]):
            return False
        pairs = (frozenset((revision.note, id)) for id in revision.evidence)
        return not any(k.state == "rejected" for ends in pairs for k in self._links.get(ends, []))

    def takes_finding(self, finding: Finding) -> bool:
        if own := self._findings.get(finding.id):
            return AUTHORITY[finding.origin] > AUTHORITY[own.origin]
        return not (finding.origin in _DERIVED and self.knows([finding.note, *finding.against]))
