"""`Memory`, the library's entry point.

The class documents each method and delegates it to the module that its section names. The
functions of those modules take a `MemoryContext`, which holds all the state.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self

from pydantic import JsonValue

from fourfold.errors import InputError
from fourfold.graph.view import View
from fourfold.inference.embedding.embedder import AUTO, ProjectEmbedder
from fourfold.inference.llm.options import LLM
from fourfold.memory import (
    captures,
    deliveries,
    file_notes,
    judging,
    reads,
    repositories,
    review,
    sharing,
    subjects,
    suggestions,
    surveys,
    upkeep,
    writes,
)
from fourfold.memory.context import MemoryContext, Progress, When
from fourfold.memory.personal import PersonalNotes, PersonalStore
from fourfold.memory.protocol import MemoryAPI
from fourfold.model import times
from fourfold.model.access import Access
from fourfold.model.backgrounds import Background, Source
from fourfold.model.captures import Atom, Captured, CaptureScope, Subject, SubjectType
from fourfold.model.changes import ChangedCode, ChangedFile, Checked, RelevantNote, Ruling
from fourfold.model.deliveries import Delivery, InboxStatus, ParsedDelivery, Receipt
from fourfold.model.drafts import Draft
from fourfold.model.records import Finding, Link, NoteStage, Revision
from fourfold.model.replies import (
    Added,
    Answer,
    Brief,
    Detail,
    Estimate,
    Health,
    Pack,
    Recorded,
    Records,
    Tuning,
)
from fourfold.model.repositories import Repository
from fourfold.model.verdicts import Choice, Given, History, Reviewer
from fourfold.model.vocabulary import DomainName, FindingState, Layer, LinkType
from fourfold.retention.reports import Dream, Purge, RetentionStatus
from fourfold.retrieval.surveys.coverage import Coverage
from fourfold.retrieval.surveys.link_effects import Effect
from fourfold.retrieval.surveys.note_report import NoteReport
from fourfold.retrieval.surveys.review_queue import QueueFilter, ReviewQueue
from fourfold.retrieval.surveys.review_ranking import Topic
from fourfold.retrieval.surveys.timeline import Timeline
from fourfold.schema.retention_policy import Forgetting
from fourfold.stores.interface import Store
from fourfold.stores.opening import Neo4jAccess, open_store
from fourfold.transfer.sync.format import Exchanged
from fourfold.upgrades.running import upgrade_store


class Memory:
    """One project in one store, as one viewer sees it. It is synchronous and thread-safe.

    Wherever a method takes a note, it accepts an id, a unique prefix of one, a ref or a file's
    path. Besides the errors that it lists, any method may raise `StoreError` if the store fails,
    `InputError` for a bad argument or an ambiguous name, and `AccessError` (a kind of
    `InputError`) if the caller's token does not allow it.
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
        forgetting: Forgetting | None = None,
        personal: PersonalNotes | None = None,
        clock: times.Clock = times.now,
    ) -> None:
        """Open a project, creating or upgrading its store if need be.

        Args:
            store: The path of a SQLite file, or a neo4j:// or bolt:// URL.
            project: The project's name. One store can hold many projects.
            model: The embedding model: a Hugging Face name, a folder, or None to search by words
                alone. The default is the model that the project already uses.
            viewer: Who is reading. They see their own private notes, and nobody else's.
            repo: The caller's repository. It decides between notes of several repositories that
                have the same name.
            neo4j: The login and database, for a Neo4j store.
            llm: The language model for `refine`. Without one, no text leaves the machine.
            forgetting: How quickly unused notes fade.
            personal: A file for the viewer's personal notes, which otherwise go to `store`.
            clock: Returns the present time.

        Raises:
            InputError: The project's name is blank, or `store` is some other kind of URL.
            StoreError: The store cannot be opened.
        """
        if not project.strip():
            raise InputError("the project's name must not be blank")
        opened = open_store(store, neo4j)
        upgrade_store(opened, clock)
        self._context = MemoryContext(
            store=opened,
            project=project,
            viewer=viewer,
            given_repo=repo,
            embedder=ProjectEmbedder(opened, project, model),
            llm=llm,
            forgetting=forgetting or Forgetting(),
            personal_store=PersonalStore(personal, clock, store) if personal else None,
            clock=clock,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store. Leaving a `with` block does the same."""
        self._context.close()

    # Writing, importing and exporting

    def add(self, draft: Draft) -> Added:
        """Store one note and link it.

        The note is stored before it is linked, so a later failure never loses it.

        Args:
            draft: The note to store. Reusing a ref updates that note.

        Returns:
            The stored note, with the links, revisions and findings that followed from it.

        Raises:
            InputError: The draft is not valid, or its note was purged.
        """
        return writes.add(self._context, draft)

    def record(self, drafts: Iterable[Draft]) -> Recorded:
        """Store many notes, and queue their embedding and linking for `catch_up`.

        Args:
            drafts: The notes to store.

        Returns:
            Their ids, and how many were new, changed and unchanged.

        Raises:
            InputError: A draft is not valid. Earlier batches of drafts may have been stored.
        """
        return writes.record(self._context, drafts)

    def retire(self, ids: Collection[str], at: datetime | None = None) -> int:
        """Mark notes whose source is gone. Writing the source again revives its note.

        Args:
            ids: The full ids of the notes.
            at: When the source disappeared. The default is now.

        Returns:
            How many notes were retired.
        """
        return writes.retire(self._context, ids, at)

    def catch_up(self, progress: Progress | None = None, *, wait: bool = True) -> list[str]:
        """Embed and link every note that is queued.

        Args:
            progress: Called with the name of the step, the amount done and the total.
            wait: Also wait for jobs that another process holds, or held when it died.

        Returns:
            Notices for the user, such as that the embedding model is missing.
        """
        return writes.catch_up(self._context, progress, wait=wait)

    def reindex(self, model: str | None = None, progress: Progress | None = None) -> list[str]:
        """Compute every vector again. Notes, links and verdicts stay as they are.

        Args:
            model: The embedding model to change to. The default is the present one.
            progress: Called with the name of the step, the amount done and the total.

        Returns:
            Notices for the user.

        Raises:
            ModelError: The model cannot be loaded. The old vectors are kept.
        """
        return writes.reindex(self._context, model, progress)

    def export(self, *, all_private: bool = False) -> Iterator[dict[str, JsonValue]]:
        """Export the shared notes and the viewer's own as JSON records that `load` restores.

        Args:
            all_private: Include other people's private notes.

        Returns:
            The records, starting with a header whose `withheld` counts the notes left out.

        Raises:
            AccessError: `all_private` was asked for with a token.
        """
        return writes.export(self._context, all_private=all_private)

    def load(self, file: str | Path) -> Recorded:
        """Import a JSON Lines file. Follow it with `catch_up`.

        Args:
            file: An export, or a file with one draft on each line.

        Returns:
            The notes' ids, and how many were new, changed and unchanged.

        Raises:
            InputError: The file cannot be read, or has a bad line. Nothing was stored.
        """
        return writes.load(self._context, file)

    def bookmarks(self, prefix: str = "") -> dict[str, str]:
        """Read the small named strings in which an importer records how far it has read.

        Args:
            prefix: Only bookmarks whose name starts with this.

        Returns:
            The values by name.
        """
        return writes.read_bookmarks(self._context, prefix)

    def set_bookmarks(self, values: Mapping[str, str | None]) -> None:
        """Write bookmarks, all in one transaction.

        Args:
            values: The values by name. None removes a bookmark.
        """
        writes.set_bookmarks(self._context, values)

    # Reading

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
        """Find notes by their words and meaning, ranked in each domain's own way.

        Args:
            query: The text to search for.
            domain: Only notes of this domain.
            limit: The most results to return.
            as_of: Read the project as it was at this date or time. A date means the end of that
                day.
            kinds: Only notes of these kinds.
            tags: Only notes with these tags.
            repo: Only notes of this repository.
            path: Only notes about this file or folder.
            service: Only notes about this service.
            after: Only what is dated from this date or time on.
            before: Only what is dated up to this date or time.

        Returns:
            The best notes, followed by the best of the viewer's personal notes.

        Raises:
            InputError: The query or a filter is not valid.
        """
        return reads.search_notes(
            self._context,
            query,
            domain,
            limit=limit,
            as_of=as_of,
            kinds=kinds,
            tags=tags,
            repo=repo,
            path=path,
            service=service,
            after=after,
            before=before,
        )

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
        """Follow links to find the notes that answer a question, or that surround a note.

        Args:
            question: The question, in plain words.
            start: The note to start from.
            limit: The most results to return.
            depth: The most links to follow in a row.
            domains: Only notes of these domains.
            layers: Only links of these layers.
            types: Only links of these types.
            as_of: Read the project as it was at this date or time. A date means the end of that
                day.

        Returns:
            The notes, with the links between them.

        Raises:
            NotFoundError: No note has that name.
        """
        return reads.traverse(
            self._context,
            question,
            start=start,
            limit=limit,
            depth=depth,
            domains=domains,
            layers=layers,
            types=types,
            as_of=as_of,
        )

    def context(
        self, task: str, *, paths: Sequence[str] = (), budget: int = 1500, thread: str | None = None
    ) -> Pack:
        """Write a summary of what to know before starting a task.

        With neither a task nor paths, it has the holds and whatever applies to every task.

        Args:
            task: The task, in plain words.
            paths: The files that the task concerns.
            budget: The most tokens that the text may take.
            thread: The name of the thread of work, such as its branch.

        Returns:
            The text, and the notes that it was made from.

        Raises:
            InputError: The budget is out of range.
        """
        return reads.context_pack(self._context, task, paths=paths, budget=budget, thread=thread)

    def governing(
        self, path: str, *, thread: str | None = None, limit: int = 5
    ) -> list[RelevantNote]:
        """Return the rules, facts, decisions and incidents that concern one file.

        Args:
            path: The file, relative to the repository's root.
            thread: The current branch or task, for the notes that hold only there.
            limit: The most notes to return.

        Returns:
            The notes, the most closely tied to the file first.
        """
        return file_notes.governing(self._context, path, thread, limit)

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
        """List notes. Holds, suggestions and traces are listed only if `kinds` names them.

        Args:
            domain: Only notes of this domain.
            kinds: Only notes of these kinds.
            tags: Only notes with these tags.
            subject: Only notes about this subject.
            scope: Only notes that were captured with this scope.
            after: Only what is dated from this date or time on.
            before: Only what is dated up to this date or time.
            limit: The most results to return.

        Returns:
            The notes, newest first.

        Raises:
            InputError: A filter is not valid.
        """
        return reads.list_notes(
            self._context,
            domain,
            kinds=kinds,
            tags=tags,
            subject=subject,
            scope=scope,
            after=after,
            before=before,
            limit=limit,
        )

    def get(self, ids: Iterable[str], *, as_of: When = None) -> list[Detail]:
        """Read notes in full.

        Args:
            ids: The notes.
            as_of: Read the project as it was at this date or time. A date means the end of that
                day.

        Returns:
            Each note with its links, revisions and findings, in the order asked.

        Raises:
            NotFoundError: No note has that name.
        """
        return reads.get(self._context, ids, as_of=as_of)

    def findings(self, state: FindingState | None = "open", *, as_of: When = None) -> list[Finding]:
        """List findings, such as conflicts and stale code.

        Args:
            state: Only findings in this state. None lists them all.
            as_of: Read the project as it was at this date or time. A date means the end of that
                day.

        Returns:
            The findings, newest first.
        """
        return reads.list_findings(self._context, state, as_of=as_of)

    def revisions(self, note: str | None = None, *, limit: int = 50) -> list[Revision]:
        """List revisions, including those that were undone.

        Args:
            note: Only the revisions of this note.
            limit: The most results to return.

        Returns:
            The revisions, newest first.

        Raises:
            NotFoundError: No note has that name.
        """
        return reads.list_revisions(self._context, note, limit=limit)

    def status(self) -> Health:
        """Report on the project as a whole.

        Returns:
            Counts of notes, links and queued jobs, the embedding model, and the LLM's usage.
        """
        return reads.status(self._context)

    # Reports on the whole project

    def coverage(self, *, as_of: When = None) -> Coverage:
        """Build the traceability matrix.

        Args:
            as_of: Read the project as it was at this date or time. A date means the end of that
                day.

        Returns:
            The matrix, and the requirements, decisions and incidents that lack links in it.
        """
        return surveys.coverage_matrix(self._context, as_of=as_of)

    def timeline(
        self,
        service: str | None = None,
        *,
        after: When = None,
        before: When = None,
        limit: int = 2000,
    ) -> Timeline:
        """List the newest deploys, incidents and decisions.

        Args:
            service: Only those of this service.
            after: Only what is dated from this date or time on.
            before: Only what is dated up to this date or time.
            limit: The most results to return.

        Returns:
            The events, each with its services.
        """
        return surveys.list_events(self._context, service, after=after, before=before, limit=limit)

    def agenda(
        self,
        topic: Topic | None = None,
        *,
        limit: int = 50,
        skip: int = 0,
        effect: Effect | None = None,
        type: str | None = None,
        words: str = "",
        group: str | None = None,
        also: Sequence[str] = (),
    ) -> ReviewQueue:
        """List what awaits review: findings, disputes, suggestions, links and mentions of subjects.

        Args:
            topic: Only items of this topic.
            limit: The most results to return.
            skip: How many of the first to leave out.
            effect: Only items that would change a "warning" or an "answer", or are "minor".
            type: Only links or findings of this type.
            words: Only items that have each of these in a note's title, path, ref or id.
            group: Only the items of this group, whose id another item gave.
            also: The ids of further items to return after the others, if they are still waiting.

        Returns:
            The review queue, with what would change most first.
        """
        wanted = QueueFilter(topic, effect, type, words, group)
        return surveys.list_for_review(self._context, wanted, limit=limit, skip=skip, also=also)

    def dossier(self, note: str, *, as_of: When = None) -> NoteReport:
        """Read one note in more detail than `get` does.

        Args:
            note: The note.
            as_of: Read the project as it was at this date or time. A date means the end of that
                day.

        Returns:
            The note, the notes that it names, and each revision as before and after.

        Raises:
            NotFoundError: No note has that name.
        """
        return surveys.report_on_note(self._context, note, as_of=as_of)

    # Sharing with pull requests and other clones

    def check(self, files: Sequence[ChangedFile], *, limit: int = 30) -> Checked:
        """Find the shared notes and open findings that bear on a change to the code.

        Args:
            files: The files that the change touches.
            limit: The most results to return.

        Returns:
            The notes and findings. Private notes are never among them.

        Raises:
            InputError: There are too many files.
        """
        return sharing.check(self._context, files, limit=limit)

    def backgrounds(
        self,
        sources: Sequence[Source],
        *,
        depth: int = 3,
        layers: Collection[Layer] = (),
        as_of: When = None,
        shared: bool = False,
    ) -> list[Background]:
        """Find the requests, incidents and decisions behind commits and files of a checkout.

        Args:
            sources: The commits and files. They need not be ingested.
            depth: The most links to follow in a row.
            layers: Only links of these layers.
            as_of: Read the project as it was at this date or time.
            shared: Leave out the viewer's private notes.

        Returns:
            One background for each source, which also says whether its words may be shown.

        Raises:
            InputError: There are too many sources, or an argument is bad.
        """
        return sharing.backgrounds(
            self._context, sources, depth=depth, layers=layers, as_of=as_of, shared=shared
        )

    def rulings(self, changes: Sequence[ChangedCode], *, shared: bool = False) -> list[Ruling]:
        """Find the decisions, rules, incidents and rejected requests that speak against some code.

        Args:
            changes: The hunks of a diff.
            shared: Leave out the viewer's private notes.

        Returns:
            Each such note once, with the words that rule the code out or insist on it.

        Raises:
            InputError: There are too many hunks.
        """
        return sharing.rulings(self._context, changes, shared=shared)

    def exchange(self, pages: Mapping[str, str]) -> Exchanged:
        """Merge what other clones have shared into this project. Follow it with `catch_up`.

        Args:
            pages: The shared pages of JSON Lines, by name.

        Returns:
            The pages with this project's shared notes added, and what was taken in.

        Raises:
            InputError: A line is bad, or this is a personal project. Nothing was stored.
        """
        return sharing.exchange(self._context, pages)

    # Capturing what was learned

    def capture(
        self,
        text: str,
        notes: Sequence[Atom],
        *,
        scope: CaptureScope = "project",
        thread: str | None = None,
        private: bool = False,
        by: Reviewer = "agent",
        commit: str | None = None,
        overheard: bool = False,
        llm: bool = True,
        at: datetime | None = None,
    ) -> Captured:
        """Store the notes that were drawn from a raw text, and the text as their trace.

        Either all of it is stored or nothing is.

        Args:
            text: The raw text.
            notes: The separate statements that it makes.
            scope: How widely the notes apply. Personal ones go to the viewer's personal project.
            thread: The task that the notes belong to, if `scope` is "task".
            private: Show the notes to their author alone.
            by: Who stated the notes: "agent" or "person".
            commit: The commit that was checked out.
            overheard: The text comes from a prompt or a transcript. Its notes are private, are only
                queued for linking, and are stored once however often they are seen.
            llm: False keeps the notes from ever going to an LLM, even once they are shared.
            at: When an overheard text was said. A known note counts as stated again only if this is
                later than the note.

        Returns:
            The trace and the new notes, with a notice for each note that was known already.

        Raises:
            InputError: An argument is not valid, or a private note has no author.
        """
        return captures.capture(
            self._context,
            text,
            notes,
            scope=scope,
            thread=thread,
            private=private,
            by=by,
            commit=commit,
            overheard=overheard,
            llm=llm,
            at=at,
        )

    def hold(self, text: str, thread: str | None = None) -> Brief | None:
        """Record where a thread of work stands, replacing its previous hold.

        Args:
            text: The state of the work. An empty text ends the hold.
            thread: The name of the thread. The default is "main".

        Returns:
            The hold, or None if it was ended.

        Raises:
            InputError: The text is too long.
        """
        return captures.hold(self._context, text, thread)

    def resolve(
        self, blocker: str, evidence: str | None = None, *, by: Reviewer = "person"
    ) -> Revision:
        """End a blocker.

        Args:
            blocker: The blocker.
            evidence: The note that resolved it, which the blocker is then linked to.
            by: Who is deciding: "agent" or "person".

        Returns:
            The revision that ends the blocker.

        Raises:
            NotFoundError: No note has that name.
        """
        return captures.resolve_blocker(self._context, blocker, evidence, by=by)

    def keep(self, suggestion: str) -> Brief:
        """Turn a suggestion into a private note.

        Args:
            suggestion: The suggestion.

        Returns:
            The new note.

        Raises:
            InputError: The note is not a suggestion.
        """
        return suggestions.keep(self._context, suggestion).note

    def discard(self, suggestion: str) -> None:
        """Reject a suggestion or a private note that a hook took, so that it does not return.

        Args:
            suggestion: The suggestion.

        Raises:
            InputError: The note is neither of those.
        """
        suggestions.discard(self._context, suggestion)

    def share(self, note: str) -> Brief:
        """Replace a private note or a suggestion with a shared note. Its trace stays private.

        Args:
            note: The note.

        Returns:
            The shared note, which has a new id.

        Raises:
            InputError: The note is not private, or is a trace or a hold.
        """
        return suggestions.share(self._context, note).note

    # Subjects

    def subjects(self) -> list[Subject]:
        """List the people, teams and services that notes are about.

        Returns:
            The subjects, in order of name.
        """
        return subjects.list_subjects(self._context)

    def subject(self, name: str) -> Subject:
        """Find one subject.

        Args:
            name: Its name, one of its aliases, or its id.

        Returns:
            The subject.

        Raises:
            InputError: No subject has that name, or several have.
        """
        return subjects.find_subject(self._context, name)

    def mentions(self) -> list[Link]:
        """List the unconfirmed links from notes to subjects. `link` accepts or rejects them.

        Returns:
            The links, newest first.
        """
        return subjects.list_mentions(self._context)

    def name_subject(
        self, name: str, type: SubjectType | None = None, aliases: Sequence[str] = ()
    ) -> Subject:
        """Create a subject, or add aliases to one. Older notes that name it are linked to it.

        Args:
            name: The subject's name.
            type: What sort of subject it is. The default keeps the present type.
            aliases: Other names for it.

        Returns:
            The subject as it now is.

        Raises:
            InputError: The name or an alias is not valid.
        """
        return subjects.name_subject(self._context, name, type, aliases)

    def merge_subjects(self, name: str, into: str) -> Subject:
        """Make one subject an alias of another.

        Args:
            name: The subject to merge. Its id then stands for the other one.
            into: The subject to keep.

        Returns:
            The subject that was kept.

        Raises:
            InputError: A subject is unknown, or the two are the same.
        """
        return subjects.merge_subjects(self._context, name, into)

    def split_subject(
        self, name: str, new: str, aliases: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> Subject:
        """Split a new subject off an existing one.

        Args:
            name: The existing subject.
            new: The name of the new subject.
            aliases: The aliases that move to the new subject.
            notes: The notes that move to the new subject.

        Returns:
            The new subject.

        Raises:
            InputError: A subject has the new name already.
        """
        return subjects.split_subject(self._context, name, new, aliases, notes)

    # Correcting links and findings

    def give_verdict(self, choices: Sequence[Choice], *, by: Reviewer = "person") -> Given:
        """Give one verdict on a link, a finding or a suggestion, or on a group of the first two.

        All of its choices are applied, or none.

        Args:
            choices: What to do with each, and the state in which it was seen.
            by: Who is deciding: "agent" or "person".

        Returns:
            The verdict's id, the records that it named, and what followed from it.

        Raises:
            StaleVerdictError: Something is no longer in the state in which it was seen.
        """
        return review.give_verdict(self._context, choices, by=by)

    def verdicts(self, *, limit: int = 50, skip: int = 0) -> History:
        """List the verdicts that were given in this store, on notes that the caller may see.

        Args:
            limit: The most results to return.
            skip: How many of the newest to leave out.

        Returns:
            The verdicts, newest first, and their number.
        """
        return review.history(self._context, limit=limit, skip=skip)

    def undo(self, revision: str) -> Revision:
        """Undo a revision. No judge will make it again.

        Args:
            revision: The revision's id, or a prefix of it.

        Returns:
            The revision, marked as undone.

        Raises:
            NotFoundError: No revision has that id.
        """
        return review.undo(self._context, revision)

    def take_back(self, name: str, other: str | None = None) -> Records:
        """Take back a verdict: by its id, or the last on two notes, a finding, blocker or revision.

        The links, revisions, findings and statuses that followed from it return to what they were.

        Args:
            name: The verdict, finding, blocker or revision, or the first of the two notes.
            other: The second note.

        Returns:
            The records that were restored.

        Raises:
            InputError: There is no such verdict.
            StaleVerdictError: It was taken back already, or a later one has replaced it.
        """
        return review.take_back(self._context, name, other)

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
        """Accept, add, retype or reject the link between two notes. No judge overrules this.

        Args:
            source: The note that the link starts at.
            target: The note that it points to.
            accept: False rejects the link.
            type: The type of the link. The default follows from the two notes.
            reason: Why they are, or are not, linked.
            by: Who is deciding: "agent" or "person".

        Returns:
            The link.

        Raises:
            NotFoundError: No note has that name.
        """
        return review.link(
            self._context, source, target, accept=accept, type=type, reason=reason, by=by
        )

    def revise(
        self, note: str, context: str, *, evidence: Sequence[str] = (), by: Reviewer = "person"
    ) -> Revision:
        """Add a line to a note's context.

        Args:
            note: The note.
            context: The line.
            evidence: The notes that the line rests on.
            by: Who is deciding: "agent" or "person".

        Returns:
            The new revision.

        Raises:
            NotFoundError: No note has that name.
        """
        return review.revise(self._context, note, context, evidence=evidence, by=by)

    def settle(self, finding: str, state: FindingState, *, by: Reviewer = "person") -> Finding:
        """Resolve, dismiss or reopen a finding.

        Reopening takes back what settled it, so it stays open only while its cause does. One that
        had resolved itself is judged again when one of its notes changes.

        Args:
            finding: The finding's id, or a prefix of it.
            state: Its new state.
            by: Who is deciding: "agent" or "person".

        Returns:
            The finding.

        Raises:
            NotFoundError: No finding has that id.
        """
        return review.settle(self._context, finding, state, by=by)

    def tune(self, *, apply: bool = True) -> Tuning:
        """Fit the threshold for accepting a link to this project's verdicts, if that helps.

        Follow it with `catch_up`.

        Args:
            apply: False only reports what would be done.

        Returns:
            The threshold, and how well it fits the verdicts.
        """
        return judging.tune(self._context, apply=apply)

    def untune(self) -> float | None:
        """Undo the last `tune`. Follow it with `catch_up`.

        Returns:
            The threshold that was restored.
        """
        return judging.untune(self._context)

    def refine(
        self, progress: Progress | None = None, *, everything: bool = False, wait: bool = True
    ) -> list[str]:
        """Have the LLM judge the notes that are queued for it.

        Args:
            progress: Called with the name of the step, the amount done and the total.
            everything: First queue every note, such as those from before an LLM was set.
            wait: Try at once, and wait out a short rate limit. False suits a server's loop: it does
                nothing while the judge is backing off.

        Returns:
            Notices for the user, such as why notes were left for later.

        Raises:
            InputError: No LLM is set.
        """
        return judging.refine(self._context, progress, everything=everything, wait=wait)

    def estimate(self, *, everything: bool = False) -> Estimate:
        """Estimate what `refine` would spend, without calling the model.

        Args:
            everything: Count every note, not only those that are queued.

        Returns:
            The number of notes, calls and tokens, and the cost if the model has a price.

        Raises:
            InputError: No LLM is set.
            ModelError: The LLM's client or prompts cannot be loaded.
        """
        return judging.estimate(self._context, everything=everything)

    # Fading, consolidating and purging

    def use(self, ids: Sequence[str], context: str = "") -> list[RetentionStatus]:
        """Report that notes were useful, which slows their fading.

        An archived note comes back. A merged note passes the use on to the note that was kept.

        Args:
            ids: The notes.
            context: The task in which they were useful.

        Returns:
            The retention status of each note.

        Raises:
            NotFoundError: No note has that name.
        """
        return upkeep.use(self._context, ids, context)

    def pin(self, ids: Sequence[str], *, pinned: bool = True) -> list[RetentionStatus]:
        """Keep notes from fading.

        Args:
            ids: The notes.
            pinned: False lets them fade again.

        Returns:
            The retention status of each note.

        Raises:
            NotFoundError: No note has that name.
        """
        return upkeep.pin(self._context, ids, pinned=pinned)

    def suppress(self, ids: Sequence[str]) -> list[RetentionStatus]:
        """Keep notes out of every search, traversal and context until they are restored.

        Args:
            ids: The notes.

        Returns:
            The retention status of each note.

        Raises:
            NotFoundError: No note has that name.
        """
        return upkeep.suppress(self._context, ids)

    def mark_outdated(self, causes: Mapping[str, str]) -> int:
        """Mark remarks whose file or symbol is gone or rewritten, so that they rank last.

        Args:
            causes: What became of the code, by the id of the note. An empty cause ends a mark.
                An id of anything but a remark is skipped.

        Returns:
            How many notes changed.
        """
        return upkeep.mark_outdated(self._context, causes)

    def restore(self, ids: Sequence[str]) -> list[RetentionStatus]:
        """Bring back notes that are suppressed, archived or fading. This does not count as a use.

        Args:
            ids: The notes.

        Returns:
            The retention status of each note.

        Raises:
            NotFoundError: No note has that name.
        """
        return upkeep.restore(self._context, ids)

    def standings(self, stages: Sequence[NoteStage] = ("stale", "review")) -> list[RetentionStatus]:
        """List notes by how far they have faded.

        Args:
            stages: Only notes that are now in these stages.

        Returns:
            The retention status of each note, the longest idle first.
        """
        return upkeep.list_by_stage(self._context, stages)

    def dream(self, *, apply: bool = True) -> Dream:
        """Consolidate notes: merge duplicates, settle contradictions, promote and archive.

        Args:
            apply: False only reports what would be done.

        Returns:
            The steps taken, the contradictions queued for review, and an id for `undream`.
        """
        return upkeep.dream(self._context, apply=apply)

    def undream(self, id: str | None = None) -> Dream:
        """Undo one of the viewer's dreams.

        Args:
            id: The dream's id. The default is the last dream.

        Returns:
            The steps that were undone.

        Raises:
            NotFoundError: The viewer has no such dream.
        """
        return upkeep.undream(self._context, id)

    def purge(self, ids: Sequence[str], *, apply: bool = True) -> Purge:
        """Erase notes permanently. Follow it with `catch_up`.

        Args:
            ids: The notes. A full id need not be stored yet: its tombstone then keeps it out.
            apply: False only reports what would be done.

        Returns:
            What was erased, and where copies may remain.

        Raises:
            NotFoundError: No note has that name.
        """
        return upkeep.purge(self._context, ids, apply=apply)

    def purged(self) -> list[str]:
        """List the notes that were purged.

        Returns:
            The ids that have a tombstone in this project, in order.
        """
        return upkeep.list_purged(self._context)

    # Webhook deliveries

    def deliver(
        self,
        provider: str,
        event: str,
        body: str,
        *,
        key: str = "",
        domains: Collection[DomainName] = (),
    ) -> Receipt:
        """Store a webhook's event, for a server to read later.

        Args:
            provider: The service that sent it, such as "github".
            event: The provider's name for the type of event.
            body: The event's JSON.
            key: The sender's id for it. The same key and body again are a duplicate.
            domains: The domains that it will write to.

        Returns:
            The delivery's id, and whether it was a duplicate.
        """
        return deliveries.deliver(self._context, provider, event, body, key=key, domains=domains)

    def take_deliveries(self, limit: int, ids: Collection[str] = ()) -> list[Delivery]:
        """Lease waiting deliveries. Unless they are filed soon, another process may take them.

        Args:
            limit: The most results to return.
            ids: Only these deliveries.

        Returns:
            The deliveries, oldest first.
        """
        return deliveries.take_deliveries(self._context, limit, ids)

    def file_deliveries(self, readings: Sequence[ParsedDelivery]) -> list[ParsedDelivery]:
        """Store the notes that were read from deliveries. Follow it with `catch_up`.

        Args:
            readings: The leased deliveries, each with its drafts.

        Returns:
            The outcome of each. One that fails does not hold up the others.
        """
        return deliveries.file_deliveries(self._context, readings)

    def deliveries(self) -> InboxStatus:
        """Report on the webhook inbox.

        Returns:
            What has been delivered, what is waiting and what has failed.
        """
        return deliveries.inbox_status(self._context)

    def replay(self, ids: Collection[str] = (), *, discard: bool = False) -> list[str]:
        """Queue failed deliveries again.

        Args:
            ids: Their ids, or prefixes of them. The default is every failed delivery.
            discard: Discard them instead.

        Returns:
            The ids of the deliveries.
        """
        return deliveries.replay(self._context, ids, discard=discard)

    def withdrawn(self) -> list[str]:
        """List the notes that were erased because their tracker restricts them.

        Returns:
            Their ids, in order.
        """
        return deliveries.list_withdrawn(self._context)

    def claim_findings(self, project: str) -> list[Finding]:
        """Claim new findings in order to announce them. Each goes to one caller only.

        Args:
            project: The project whose people will be told. A memory of any other returns none.

        Returns:
            The findings. None of them involves a private note.
        """
        return deliveries.claim_findings(self._context, project)

    def unclaim_findings(self, ids: Collection[str], seconds: float) -> None:
        """Give back findings that could not be announced.

        Args:
            ids: The findings' ids.
            seconds: For how long no finding can be claimed.
        """
        deliveries.unclaim_findings(self._context, ids, seconds)

    # Repositories

    def repositories(self) -> list[Repository]:
        """List the project's repositories.

        Returns:
            Each repository with its aliases and checkouts.
        """
        return repositories.list_repositories(self._context)

    def register(self, repository: Repository) -> Repository:
        """Add to what is known of a repository.

        From now on its aliases refer to it, and notes stored under one of them belong to it.

        Args:
            repository: The repository.

        Returns:
            The repository as it is now stored.
        """
        return repositories.register_repository(self._context, repository)

    def work_in(self, repo: str | None) -> None:
        """Change the `repo` that this memory was opened with.

        Args:
            repo: The repository's name, or None for no repository.
        """
        self._context.given_repo = repo

    def merged_commits(self, repo: str) -> dict[str, str]:
        """List the commits that were ingested from a default branch and are not retired.

        Args:
            repo: The repository's name.

        Returns:
            The notes' ids, by sha.
        """
        return repositories.merged_commits(self._context, repo)

    # Shortcuts for tests and benchmarks. Other code uses `context_of`.

    @property
    def _store(self) -> Store:
        return self._context.store

    @property
    def _project(self) -> str:
        return self._context.project

    @property
    def _embedder(self) -> ProjectEmbedder:
        return self._context.embedder

    def _clock(self) -> datetime:
        return self._context.clock()

    def _view(self) -> View:
        return self._context.view()

    def _for_project(self, project: str) -> "Memory":
        return memory_of(self._context.for_project(project))

    def _for_caller(self, viewer: str | None, access: Access, repo: str | None) -> "Memory":
        return memory_of(self._context.for_caller(viewer, access, repo))


def context_of(memory: MemoryAPI) -> MemoryContext:
    """Return the state behind a memory, for administration that needs the store itself.

    Raises:
        InputError: The memory is a client of a service, and so has no store.
    """
    if not isinstance(memory, Memory):
        raise InputError("this needs the store itself: run it where the service runs")
    return memory._context


def memory_of(context: MemoryContext) -> Memory:
    """Return a memory on a context that is already open."""
    memory = Memory.__new__(Memory)
    memory._context = context
    return memory
