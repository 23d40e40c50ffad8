"""Asking a memory."""

from collections.abc import Collection, Iterable, Sequence

from fourfold.judges.llm.ledger import Ledger
from fourfold.memory.door import Door, When
from fourfold.model.records import Finding, Revision
from fourfold.model.replies import (
    Answer,
    Detail,
    Health,
    Pack,
    Usage,
)
from fourfold.model.vocabulary import DomainName, FindingState, Layer, LinkType
from fourfold.retrieval import details, pack, search, traversal
from fourfold.retrieval.naming import resolve
from fourfold.retrieval.query import Narrowing


class Reads(Door):
    def search(
        self,
        query: str,
        domain: DomainName | None = None,
        *,
        limit: int = 10,
        as_of: When = None,
        kinds: Collection[str] = (),
        tags: Collection[str] = (),
        repo: str | None = None,
        path: str | None = None,
        service: str | None = None,
        after: When = None,
        before: When = None,
    ) -> Answer:
        """Notes by words and meaning, ranked in each domain's own way."""
        narrowing = Narrowing.checked(domain, kinds, tags, repo, path, service, after, before)
        return search.search(self._asker(as_of), query, narrowing, limit)

    def traverse(
        self,
        question: str | None = None,
        *,
        start: str | None = None,
        limit: int = 8,
        depth: int = 3,
        domains: Collection[DomainName] = (),
        layers: Collection[Layer] = (),
        types: Collection[LinkType] = (),
        as_of: When = None,
    ) -> Answer:
        """The notes that answer a question, or surround a note, with the links between them."""
        route = traversal.Route.checked(limit, depth, domains, layers, types)
        return traversal.traverse(self._asker(as_of), question, start, route)

    def context(self, task: str, *, paths: Sequence[str] = (), budget: int = 1500) -> Pack:
        """What to know before a task, in at most `budget` tokens."""
        return pack.pack(self._asker(None), task, paths, budget)

    def get(self, ids: Iterable[str], *, as_of: When = None) -> list[Detail]:
        view = self._view(as_of)
        return [details.detail(view, resolve(view, name, self._repo)) for name in ids]

    def findings(self, state: FindingState | None = "open", *, as_of: When = None) -> list[Finding]:
        """Newest first. `state=None` lists them all."""
        found = [f for f in self._view(as_of).findings(None) if state in (None, f.state)]
        return sorted(found, key=lambda finding: finding.since, reverse=True)

    def revisions(self, note: str | None = None, *, limit: int = 50) -> list[Revision]:
        """Those of one note or of the project, newest first, with the undone ones."""
        view = self._view()
        return details.revisions(view, resolve(view, note, self._repo) if note else None, limit)

    def status(self) -> Health:
        usage = Ledger(self._store, self._project, self._clock).read()
        health = details.health(self._view(), self._embedder.stored_model())
        return health.but(llm=usage) if self._llm or usage != Usage() else health
