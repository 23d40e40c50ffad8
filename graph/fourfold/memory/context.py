"""What every part of `Memory` stands on: a project in a store, and who is looking."""

import copy
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Literal, Self

from fourfold.errors import AccessError, InputError
from fourfold.graph import repositories
from fourfold.graph.note_names import named, resolve
from fourfold.graph.view import View
from fourfold.inference.embedding.embedder import AUTO, Embedder
from fourfold.inference.llm.options import LLM
from fourfold.memory.personal import PERSONAL as PERSONAL
from fourfold.memory.personal import PersonalNotes, PersonalStore
from fourfold.model import times
from fourfold.model.access import Access
from fourfold.model.drafts import Draft
from fourfold.model.repositories import under_own_name
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.query import QueryContext, bound
from fourfold.schema.retention_policy import Forgetting
from fourfold.stores.interface import STORE_PROJECT, Store
from fourfold.stores.opening import Neo4jAccess, open_store
from fourfold.transfer.exports.merging import move_project
from fourfold.upgrades.running import upgrade_store
from fourfold.writing.masked_ids import under_stored_id
from fourfold.writing.pipeline import Pipeline
from fourfold.writing.validation import ValidDraft, validate_draft

When = str | date | datetime | None
Progress = Callable[[str, int, int], None]
Reviewer = Literal["agent", "person"]


class MemoryContext:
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
        forgetting: Forgetting | None = None,
        personal: PersonalNotes | None = None,
        clock: times.Clock = times.now,
    ) -> None:
        """`model` is a Hugging Face name, a folder, None for words only, or by default the one
        that the project already uses. `repo` settles names that several repositories share.
        Without `llm`, no text leaves the machine. With `personal`, the viewer's personal notes
        are written to that file, and not to `store`."""
        if not project.strip():
            raise InputError("the project's name must not be blank")
        self._store = open_store(store, neo4j)
        upgrade_store(self._store, clock)
        self._project, self._viewer, self._repo, self._clock = project, viewer, repo, clock
        self._embedder = Embedder(self._store, project, model)
        self._llm, self._forgetting = llm, forgetting or Forgetting()
        self._access: Access | None = None
        """None for whoever opened the store, and so could read all of it anyway."""
        self._borrowed = False
        self._personal_store = PersonalStore(personal, clock) if personal else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._borrowed:
            self._store.close()
            if self._personal_store:
                self._personal_store.close()

    def _beside(self, project: str, store: Store | None = None) -> Self:
        """Another project, on the same model, and by default in the same store."""
        other = copy.copy(self)
        other._store, other._project, other._borrowed = store or self._store, project, True
        other._embedder = self._embedder.beside(other._store, project)
        return other

    def _personal(self) -> Self:
        """Where the viewer's personal notes are written."""
        if not self._viewer:
            raise self._no_author("a personal note")
        store = self._personal_store.open() if self._personal_store else None
        return self._beside(PERSONAL + self._viewer, store)

    def _alongside(self) -> list[Self]:
        """The viewer's personal projects that have notes: in their own store, and in this one."""
        if not self._viewer or self._project.startswith(PERSONAL):
            return []
        homes = []
        if own := self._personal_store:
            for author in own.authors(self._viewer):
                homes.append(self._beside(PERSONAL + author, own.open()))
                homes[-1]._viewer = author
        if self._store.ids(PERSONAL + self._viewer, "", 1):
            homes.append(self._beside(PERSONAL + self._viewer))
        return homes

    def _move_personal_notes(self) -> None:
        """From this store to the viewer's own, unless they may be reading them through a token."""
        project = PERSONAL + (self._viewer or "")
        if self._personal_store is None or self._project.startswith(PERSONAL):
            return
        if self._store.ids(project, "", 1) and not self._store.state(STORE_PROJECT, ""):
            move_project(self._store, self._personal_store.open(), project, self._clock)

    def _no_author(self, what: str) -> InputError:
        if self._access:
            return AccessError(
                f"{what} needs a token, since this server cannot tell its callers apart: "
                "make one with `fourfold token create NAME`"
            )
        return InputError(f"{what} needs an author")

    def _home_of(self, name: str) -> Self:
        """The project that has this note. A name that none has is this one's to refuse."""
        for other in self._alongside():
            if named(other._view(), name, None) and not named(self._view(), name, self._repo):
                return other
        return self

    def _for_guest(self, viewer: str | None, access: Access, repo: str | None) -> Self:
        guest = copy.copy(self)
        guest._viewer, guest._access, guest._repo, guest._borrowed = viewer, access, repo, True
        guest._personal_store = None
        return guest

    @property
    def _repo(self) -> str | None:
        """The name that the notes of the caller's repository have."""
        return repositories.own_name(self._store, self._project, self._given_repo)

    @_repo.setter
    def _repo(self, repo: str | None) -> None:
        self._given_repo = repo

    @property
    def _pipeline(self) -> Pipeline:
        return Pipeline(
            self._store, self._project, self._embedder, self._clock, refining=bool(self._llm)
        )

    def _view(self, as_of: When = None, *, recall: bool = False) -> View:
        moment = bound("as_of", as_of, times.end_of)
        access = self._access or Access()
        scope = Scope(self._project, self._viewer, moment, access.domains, access.subjects, recall)
        return View(self._store, scope)

    def _asker(self, as_of: When) -> QueryContext:
        view = self._view(as_of, recall=True)
        now = view.scope.as_of or self._clock()
        return QueryContext(view, self._embedder, now, self._repo, self._forgetting, view.notices)

    def _admit(self, draft: Draft) -> ValidDraft:
        self._must_write(*[] if draft.kind == "subject" else [draft.domain])
        if draft.repo:
            draft = under_own_name(draft, repositories.names(self._store, self._project))
        if self._access and draft.private:
            if not self._viewer:
                raise self._no_author("a private note")
            draft = draft.model_copy(update={"author": self._viewer})
        admitted, view = validate_draft(draft), self._view()
        if view.scope.partial:
            if admitted.kind == "subject" and (draft.attributes or view.note(admitted.id)):
                self._must_see_all("changing a subject")
            resolved = draft.attributes.get("resolves") or []
            for name in resolved if isinstance(resolved, list) else [resolved]:
                resolve(view, str(name), draft.repo)  # Any domain's note can end a blocker.
        return under_stored_id(self._store, self._project, admitted)

    def _must_write(self, *domains: DomainName) -> None:
        """Every method that writes asks this first. Whatever it names, it finds in `_view`."""
        if self._access and (self._access.read_only or self._access.subjects):
            raise AccessError("this token can only read")
        for domain in domains:
            if self._access and domain not in self._access.domains:
                raise AccessError(f"this token is limited to {', '.join(self._access.domains)}")

    def _must_see_all(self, what: str) -> None:
        """For what acts on a project as a whole, or tells of it."""
        if self._view().scope.partial:
            raise AccessError(f"{what} needs a token that is limited to no domains or subjects")
