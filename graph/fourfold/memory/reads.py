"""Asking a memory."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import get_args

from fourfold.graph.note_names import named, resolve
from fourfold.inference.llm.ledger import Ledger
from fourfold.memory.context import MemoryContext, When
from fourfold.memory.personal import with_personal
from fourfold.model.captures import CaptureScope
from fourfold.model.records import Finding, Revision
from fourfold.model.replies import (
    Answer,
    Brief,
    Detail,
    Health,
    Pack,
    Usage,
)
from fourfold.model.vocabulary import DomainName, FindingState, Layer, LinkType
from fourfold.retrieval import details, listing, pack, relevance, search, traversal
from fourfold.retrieval.query import SearchFilters, check_among, check_range
from fourfold.retrieval.scoring import brief
from fourfold.schema.keys import attribute_key


class Reads(MemoryContext):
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
        repo = self._view().repository(repo)
        narrowing = SearchFilters.checked(domain, kinds, tags, repo, path, service, after, before)
        answer = search.search(self._asker(as_of), query, narrowing, limit)
        for other in self._alongside():
            own = search.search(other._asker(as_of), query, narrowing, limit)
            answer = with_personal(answer, own, limit)
        return answer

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
        route = traversal.TraversalOptions.checked(limit, depth, domains, layers, types)
        return traversal.traverse(self._asker(as_of), question, start, route)

    def context(
        self, task: str, *, paths: Sequence[str] = (), budget: int = 1500, thread: str | None = None
    ) -> Pack:
        """What to know before a task, in at most `budget` tokens. `thread` names the work.

        With neither task nor paths: the holds, and what applies whatever the task.
        """
        check_range("budget", budget, 1, pack.MAX_BUDGET)
        found, notices = [], []
        for home in (self, *self._alongside()):
            asker = home._asker(None)
            if task.strip() or paths:
                found.append(relevance.on_task(asker, task, paths, thread))
            else:
                found.append(relevance.on_starting(asker, home._view(), thread))
            notices += asker.notices if home is self else []
        return pack.pack(found, budget, notices)

    def notes(
        self,
        domain: DomainName | None = None,
        *,
        kinds: Collection[str] = (),
        tags: Collection[str] = (),
        subject: str | None = None,
        scope: CaptureScope | None = None,
        after: When = None,
        before: When = None,
        limit: int = 100,
    ) -> list[Brief]:
        """Newest first. Holds, suggestions and traces come only when their kind is named."""
        check_range("limit", limit, 1, listing.MAX_LISTED)
        check_among("scope", [scope] if scope else [], get_args(CaptureScope))
        narrowing = SearchFilters.checked(domain, kinds, tags, None, None, None, after, before)
        if scope:
            narrowing = replace(
                narrowing, labels=(*narrowing.labels, attribute_key("scope", scope))
            )
        found = [
            note
            for home in (self, *([] if subject else self._alongside()))
            for note in listing.listed(home._view(), narrowing, subject, limit)
        ]
        return [brief(note) for note in sorted(found, key=lambda n: n.at, reverse=True)[:limit]]

    def get(self, ids: Iterable[str], *, as_of: When = None) -> list[Detail]:
        views, found = [home._view(as_of) for home in (self, *self._alongside())], []
        for name in ids:
            view = next(
                (v for v in views if len(views) > 1 and named(v, name, self._repo)), views[0]
            )
            found.append(details.detail(view, resolve(view, name, self._repo)))
        return found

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
        spends = (self._llm or usage != Usage()) and not self._view().scope.partial
        return health.but(llm=usage) if spends else health
