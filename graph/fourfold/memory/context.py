"""The state behind a `Memory`: a project in a store, who is asking, and what they may do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Self

from fourfold.errors import AccessError, InputError
from fourfold.graph import repositories
from fourfold.graph.note_names import find_notes, resolve
from fourfold.graph.view import View
from fourfold.inference.embedding.embedder import ProjectEmbedder
from fourfold.inference.llm.options import LLM
from fourfold.memory.personal import PERSONAL, PersonalStore
from fourfold.model import times
from fourfold.model.access import Access
from fourfold.model.drafts import Draft
from fourfold.model.repositories import with_main_repo_name
from fourfold.model.scope import Scope
from fourfold.model.verdicts import Reviewer
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.query import QueryContext, parse_time_bound
from fourfold.schema.retention_policy import Forgetting
from fourfold.stores.interface import Store
from fourfold.stores.records import STORE_PROJECT
from fourfold.transfer.exports.merging import move_project
from fourfold.writing.masked_ids import with_stored_id
from fourfold.writing.pipeline import Pipeline
from fourfold.writing.validation import ValidDraft, validate_draft
from fourfold.writing.verdict_commits import VerdictWriter

When = str | date | datetime | None
Progress = Callable[[str, int, int], None]


@dataclass(kw_only=True, eq=False)
class MemoryContext:
    store: Store
    project: str
    viewer: str | None
    given_repo: str | None
    """The caller's repository as they named it, which may be an alias."""
    embedder: ProjectEmbedder
    llm: LLM | None
    forgetting: Forgetting
    personal_store: PersonalStore | None
    clock: times.Clock
    access: Access | None = None
    """What a server's caller may do. None for whoever opened the store, who can read all of it."""
    owns_store: bool = True
    """False for a context derived from another, which must not close their store."""

    def close(self) -> None:
        if self.owns_store:
            self.store.close()
            if self.personal_store:
                self.personal_store.close()

    @property
    def repo(self) -> str | None:
        """The name under which notes of the caller's repository are stored."""
        return repositories.resolve_alias(self.store, self.project, self.given_repo)

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline(
            self.store, self.project, self.embedder, self.clock, refining=bool(self.llm)
        )

    def view(self, as_of: When = None, *, recall: bool = False) -> View:
        """Return a new view of what the viewer may see. `recall` hides notes that a search must
        not return, such as suppressed ones."""
        moment = parse_time_bound("as_of", as_of, times.end_of)
        access = self.access or Access()
        scope = Scope(self.project, self.viewer, moment, access.domains, access.subjects, recall)
        return View(self.store, scope)

    def query_context(self, as_of: When) -> QueryContext:
        view = self.view(as_of, recall=True)
        now = view.scope.as_of or self.clock()
        return QueryContext(view, self.embedder, now, self.repo, self.forgetting, view.notices)

    def verdict_writer(self, by: Reviewer, target: "MemoryContext | None" = None) -> VerdictWriter:
        """Return what commits the caller's verdicts, here or in one of their personal contexts."""
        if by not in ("agent", "person"):
            raise InputError("by: give agent or person")
        self.require_write()
        return VerdictWriter((target or self).view, by, self.clock(), self.repo, self.viewer)

    def for_project(self, project: str, store: Store | None = None) -> Self:
        """Return a context for another project, by default in the same store."""
        store = store or self.store
        embedder = self.embedder.for_project(store, project)
        return replace(self, store=store, project=project, embedder=embedder, owns_store=False)

    def for_caller(self, viewer: str | None, access: Access, repo: str | None) -> Self:
        """Return a context for a server's caller, who cannot read the personal store."""
        return replace(
            self,
            viewer=viewer,
            access=access,
            given_repo=repo,
            personal_store=None,
            owns_store=False,
        )

    def personal_for_writing(self) -> Self:
        """Return the context in which the viewer's personal notes are written."""
        if not self.viewer:
            raise self.no_author_error("a personal note")
        store = self.personal_store.open() if self.personal_store else None
        return self.for_project(PERSONAL + self.viewer, store)

    def personal_contexts(self) -> list[Self]:
        """List the viewer's personal projects that have notes, in their own store or this one."""
        if not self.viewer or self.project.startswith(PERSONAL):
            return []
        contexts = []
        if own := self.personal_store:
            for author in own.authors(self.viewer):
                contexts.append(self.for_project(PERSONAL + author, own.open()))
                contexts[-1].viewer = author
        if not (own and own.is_main_store) and self.store.ids(PERSONAL + self.viewer, "", 1):
            contexts.append(self.for_project(PERSONAL + self.viewer))
        return contexts

    def with_personal(self) -> list[Self]:
        """List this context, followed by `personal_contexts`."""
        return [self, *self.personal_contexts()]

    def holding(self, name: str) -> Self:
        """Return the personal context that has this note if this one does not, else this one."""
        for other in self.personal_contexts():
            if find_notes(other.view(), name, None) and not find_notes(
                self.view(), name, self.repo
            ):
                return other
        return self

    def move_personal_notes(self) -> None:
        """Move the viewer's personal notes from this store to their personal store.

        A store that has tokens keeps them, since the viewer may be reading them through one.
        """
        project = PERSONAL + (self.viewer or "")
        if self.personal_store is None or self.project.startswith(PERSONAL):
            return
        if self.store.ids(project, "", 1) and not self.store.state(STORE_PROJECT, ""):
            move_project(self.store, self.personal_store.open(), project, self.clock)

    def validate(self, draft: Draft) -> ValidDraft:
        """Check that a draft is valid and that the caller may write it, and give it its id."""
        self.require_write(*[] if draft.kind == "subject" else [draft.domain])
        if draft.repo:
            draft = with_main_repo_name(
                draft, repositories.names_by_alias(self.store, self.project)
            )
        if self.access and draft.private:
            if not self.viewer:
                raise self.no_author_error("a private note")
            draft = draft.model_copy(update={"author": self.viewer})
        valid, view = validate_draft(draft), self.view()
        if view.scope.partial:
            if valid.kind == "subject" and (draft.attributes or view.note(valid.id)):
                self.require_full_access("changing a subject")
            resolved = draft.attributes.get("resolves") or []
            for name in resolved if isinstance(resolved, list) else [resolved]:
                # A note of any domain can end a blocker, so the caller must be able to see it.
                resolve(view, str(name), draft.repo)
        return with_stored_id(self.store, self.project, valid)

    def require_write(self, *domains: DomainName) -> None:
        """Raise AccessError unless the caller may write, and may write to these domains.

        Every method that writes calls this first, and finds the notes to change through `view`.
        """
        if self.access and (self.access.read_only or self.access.subjects):
            raise AccessError("this token can only read")
        for domain in domains:
            if self.access and domain not in self.access.domains:
                raise AccessError(f"this token is limited to {', '.join(self.access.domains)}")

    def require_full_access(self, what: str) -> None:
        """Raise AccessError if the caller's token is limited to some domains or subjects."""
        if self.view().scope.partial:
            raise AccessError(f"{what} needs a token that is limited to no domains or subjects")

    def no_author_error(self, what: str) -> InputError:
        if self.access:
            return AccessError(
                f"{what} needs a token, since this server cannot tell its callers apart: "
                "make one with `fourfold token create NAME`"
            )
        return InputError(f"{what} needs an author")
