"""The library's one door."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import JsonValue

from fourfold.embedding.embedder import AUTO, Embedder
from fourfold.errors import InputError, StoreError
from fourfold.judges import tuning
from fourfold.judges.llm import backlog
from fourfold.judges.llm.ledger import Ledger
from fourfold.judges.llm.options import LLM
from fourfold.judges.llm.refining import Refiner
from fourfold.model import times
from fourfold.model.drafts import Draft
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.replies import (
    Added,
    Answer,
    Detail,
    Estimate,
    Health,
    Pack,
    Recorded,
    Tuning,
    Usage,
)
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName, FindingState, Layer, LinkType
from fourfold.retrieval import details, pack, search, traversal
from fourfold.retrieval.naming import resolve
from fourfold.retrieval.query import Asker, Narrowing
from fourfold.stores.interface import Change
from fourfold.stores.opening import Neo4jAccess, open_store
from fourfold.transfer import exporting, reading, restoring
from fourfold.view import View
from fourfold.writing import intake, verdicts
from fourfold.writing.admission import admit
from fourfold.writing.pipeline import Pipeline

When = str | date | datetime | None
Progress = Callable[[str, int, int], None]
Reviewer = Literal["agent", "person"]

_BOOKMARK = "bookmark "


class Memory:
    """One project in one store, as one viewer sees it. Synchronous and thread-safe.

    Wherever a method takes a note, it takes an id, a unique prefix of one, a ref or a file's path.
    """

    def __init__(
        self,
        store: str | Path,
        project: str = "default",
        *,
        model: str | None = AUTO,
        viewer: str | None = None,
        repo: str | None = None,
        neo4j: Neo4jAccess | None = None,
        llm: LLM | None = None,
        clock: times.Clock = times.now,
    ) -> None:
        """`model` is a Hugging Face name, a folder, None for words only, or by default the one
        that the project already uses. `repo` settles names that several repositories share.
        Without `llm`, no text leaves the machine."""
        if not project.strip():
            raise InputError("the project's name must not be blank")
        self._store = open_store(store, neo4j)
        self._project, self._viewer, self._repo, self._clock = project, viewer, repo, clock
        self._embedder = Embedder(self._store, project, model)
        self._llm = llm
        self._pipeline = Pipeline(self._store, project, self._embedder, clock, refining=bool(llm))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def add(self, draft: Draft) -> Added:
        """Store a note, link it, and say what followed. Once stored, it is never lost."""
        admitted = admit(draft)
        outcome, notices = self._pipeline.add(admitted)
        viewer = admitted.draft.author if draft.private else self._viewer
        view = View(self._store, Scope(self._project, viewer))
        try:
            return details.added(view, admitted.id, outcome, notices)
        except StoreError as error:
            raise StoreError(
                f"note {admitted.id} is stored and will be linked, but then: {error}"
            ) from error

    def record(self, drafts: Iterable[Draft]) -> Recorded:
        """Store many notes and queue their linking, for `catch_up`."""
        return intake.record(self._store, self._project, map(admit, drafts), self._clock)

    def retire(self, ids: Collection[str], at: datetime | None = None) -> int:
        """Mark the notes of sources that are gone. Writing the source again revives its note."""
        now = self._clock()
        return intake.retire(self._store, self._project, ids, times.moment(at or now), now)

    def catch_up(self, progress: Progress | None = None, *, wait: bool = True) -> list[str]:
        """Embed and link whatever is queued, and return what the user should be told.

        With `wait`, also see out the jobs that another process holds, or held when it died.
        """
        return self._pipeline.drain(progress, wait)

    def refine(
        self, progress: Progress | None = None, *, everything: bool = False, wait: bool = True
    ) -> list[str]:
        """Let the LLM judge the notes that await it, and return what the user should be told.

        `everything` first queues every note, such as those from before there was an LLM. With
        `wait` it tries at once, and sits out a short rate limit. Without, as suits a server's
        loop, it does nothing while the judge is backing off.
        """
        refiner = Refiner(self._store, self._project, self._chosen_llm(), self._clock)
        if everything:
            refiner.start_over()
        return refiner.drain(progress, wait)

    def estimate(self, *, everything: bool = False) -> Estimate:
        """What `refine` would spend. It calls no model."""
        return backlog.estimate(self._store, self._project, self._chosen_llm(), everything)

    def reindex(self, model: str | None = None, progress: Progress | None = None) -> list[str]:
        """Make every vector again, with this model. Notes, links and verdicts stay."""
        self._embedder.switch(model)
        return self.catch_up(progress)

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

    def undo(self, revision: str) -> Revision:
        """Take a revision back, by its id or a prefix of it. No judge will make it again."""
        return self._verdicts("person").undo(revision)

    def link(
        self,
        source: str,
        target: str,
        *,
        accept: bool = True,
        type: LinkType | None = None,
        reason: str = "",
        by: Reviewer = "person",
    ) -> Link:
        """Accept, add, retype or reject the link between two notes. No judge overrules this."""
        return self._verdicts(by).link(source, target, accept, type, reason)

    def revise(
        self, note: str, context: str, *, evidence: Sequence[str] = (), by: Reviewer = "person"
    ) -> Revision:
        """Add a line to a note's context."""
        return self._verdicts(by).revise(note, context, evidence)

    def settle(self, finding: str, state: FindingState, *, by: Reviewer = "person") -> Finding:
        """Resolve, dismiss or reopen a finding, by its id or a prefix of it."""
        return self._verdicts(by).settle(finding, state)

    def tune(self, *, apply: bool = True) -> Tuning:
        """Fit the threshold for accepting a link to this project's verdicts, if that helps.

        Follow it with `catch_up`.
        """
        return tuning.tune(self._view(), apply=apply)

    def untune(self) -> float | None:
        """Undo the last `tune`, and return the threshold restored. Follow it with `catch_up`."""
        return tuning.untune(self._view())

    def export(self) -> Iterator[dict[str, JsonValue]]:
        """The whole project, private notes too, as JSON records that `load` restores."""
        return exporting.export(self._store, self._project)

    def load(self, file: str | Path) -> Recorded:
        """Read JSON Lines: an export, or one draft a line. A bad line stores nothing at all.

        Follow it with `catch_up`.
        """
        contents = reading.read(Path(file))
        if isinstance(contents, list):
            return intake.record(self._store, self._project, contents, self._clock)
        return restoring.restore(self._store, self._project, contents)

    def status(self) -> Health:
        usage = Ledger(self._store, self._project, self._clock).read()
        health = details.health(self._view(), self._embedder.stored_model())
        return health.but(llm=usage) if self._llm or usage != Usage() else health

    def bookmarks(self, prefix: str = "") -> dict[str, str]:
        """Small named strings in which a reader keeps its place."""
        found = self._store.state(self._project, _BOOKMARK + prefix)
        return {key.removeprefix(_BOOKMARK): value for key, value in found.items()}

    def set_bookmarks(self, values: Mapping[str, str | None]) -> None:
        state = {_BOOKMARK + name: value for name, value in values.items()}
        self._store.commit(self._project, Change(state=state))

    def _chosen_llm(self) -> LLM:
        if self._llm is None:
            raise InputError("no LLM is set: name a litellm model in FOURFOLD_LLM, or pass `llm`")
        return self._llm

    def _view(self, as_of: When = None) -> View:
        try:
            moment = None if as_of is None else times.end_of(as_of)
        except ValueError as error:
            raise InputError(f"as_of: {error}") from None
        return View(self._store, Scope(self._project, self._viewer, moment))

    def _asker(self, as_of: When) -> Asker:
        view = self._view(as_of)
        return Asker(view, self._embedder, view.scope.as_of or self._clock(), self._repo)

    def _verdicts(self, by: Reviewer) -> verdicts.Verdicts:
        if by not in ("agent", "person"):
            raise InputError("by: give agent or person")
        return verdicts.Verdicts(self._view, by, self._clock(), self._repo)
