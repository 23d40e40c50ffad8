"""Leaving behind what was learned, and where the work stands."""

from collections.abc import Sequence
from datetime import datetime
from typing import get_args

from fourfold.errors import InputError, validating
from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext, Reviewer
from fourfold.model.captures import CAPTURE, Atom, Captured, CaptureScope, Subject
from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold.model.records import Note, Revision
from fourfold.model.replies import Brief
from fourfold.model.times import moment
from fourfold.retrieval import details
from fourfold.retrieval.query import check_among, check_range
from fourfold.retrieval.scoring import brief
from fourfold.rules import subjects
from fourfold.schema.retention_score import FADED, retention_score
from fourfold.text.words import composed
from fourfold.writing import capturing, intake, restating
from fourfold.writing.validation import ValidDraft
from fourfold.writing.verdicts import Verdicts

#: A hold is read at every start.
MAX_HOLD = 4_000
_MAIN_THREAD = "main"


class Day(MemoryContext):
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
        """Store the atoms of a raw text, and the text as their trace: all of it, or nothing.

        `thread` names the task of a note with that scope. What is `overheard`, from a prompt or a
        transcript, is private, is only queued for linking, and is stored once however often it
        is heard: it counts as stated again only if `at`, the time when it was said, is later.
        Without `llm`, the notes never go to one, even when they are shared.
        """
        self._must_write()
        check_among("scope", [scope], get_args(CaptureScope))
        check_range("notes", len(notes), 1, capturing.MAX_ATOMS)
        if scope == "task" and not thread:
            raise InputError("thread: name the task that these notes belong to")
        home = self._personal() if scope == "personal" else self
        hidden = private or overheard or scope == "personal" or any(a.suggested for a in notes)
        if hidden and not self._viewer:
            raise self._no_author("a private note")
        occasion = capturing.CaptureContext(
            scope, thread, by, self._viewer, self._repo, commit, hidden, llm
        )
        return home._capture(text, notes, occasion, overheard, at and moment(at))

    def hold(self, text: str, thread: str | None = None) -> Brief | None:
        """Say where a thread of work stands, in place of its last hold. No text ends the hold."""
        if len(text) > MAX_HOLD:
            raise InputError(f"text: a hold has at most {MAX_HOLD:,} characters")
        thread = (thread or "").strip()[:200] or _MAIN_THREAD
        domains = self._view().scope.domains
        admitted = self._admit(
            Draft(
                domain="code" if "code" in domains else domains[0],
                kind="hold",
                ref=f"hold-{digest(self._repo, thread)}",
                title=thread,
                content=text.strip() or thread,
                at=self._clock(),
                repo=self._repo,
                source=CAPTURE,
                author=self._viewer,
                private=self._viewer is not None,
            )
        )
        if not text.strip():
            self._retire(admitted.id)
            return None
        self._pipeline.add([admitted])
        return brief(self._view().notes([admitted.id])[admitted.id])

    def resolve(
        self, blocker: str, evidence: str | None = None, *, by: Reviewer = "person"
    ) -> Revision:
        """End a blocker, and link it to the note that resolved it."""
        self._must_write()
        home = self._home_of(blocker)
        return Verdicts(home._view, by, self._clock(), self._repo).resolve(blocker, evidence)

    def keep(self, suggestion: str) -> Brief:
        """Turn a suggestion into a note, which is as private as the suggestion was."""
        return self._remake(self._suggestion(suggestion), private=True)

    def discard(self, suggestion: str) -> None:
        """It will not be suggested again."""
        self._retire(self._suggestion(suggestion).id)

    def share(self, note: str) -> Brief:
        """Put a shared note in the place of a private one, or of a suggestion. It has a new id,
        and its trace stays private."""
        self._must_write()
        home = self._home_of(note)
        found = resolve(home._view(), note, self._repo)
        if not found.private or found.kind in ("trace", "hold"):
            raise InputError(f"{found.name} is not a private note that can be shared")
        return self._remake(found, private=False, home=home)

    def _capture(
        self,
        text: str,
        atoms: Sequence[Atom],
        occasion: capturing.CaptureContext,
        overheard: bool,
        at: datetime | None,
    ) -> Captured:
        view = self._view()
        drafts = [capturing.atom_draft(view, atom, occasion) for atom in atoms]
        fresh, again, notices = self._sorted(drafts)
        if overheard:
            fresh, again = self._unheard(fresh, at), self._unheard(again, at)
        if not fresh and not again:
            return Captured(trace=None, notes=(), notices=tuple(notices))
        trace = self._admit(capturing.trace_draft(text, [*fresh, *again], occasion))
        notes = [
            self._admit(d.model_copy(update={"attributes": d.attributes | {"trace": trace.id}}))
            for d in (*fresh, *again)
        ]
        batch = [trace, *self._new_subjects([*fresh, *again]), *notes]
        if overheard:
            now = self._clock()
            amend = restating.amender(self._store, self._project, batch, now)
            intake.store_notes(self._store, self._project, batch, now, amend=amend)
        else:
            _, trouble = self._pipeline.add(batch)
            notices += trouble if fresh else []
        if not fresh:
            return Captured(trace=None, notes=(), notices=tuple(notices))
        ids = [note.id for note in notes[: len(fresh)]]
        hidden = (note for note in self._view().notes(ids).values() if note.stage == "suppressed")
        notices += [f"{note.id} is suppressed, until `tend restore`." for note in hidden]
        closing = [d for d in fresh if d.private and d.attributes.keys() & {"corrects", "resolves"}]
        notices += ["A private note ends no shared one until it is shared."] * bool(closing)
        return details.captured(self._view(), trace.id, ids, notices)

    def _sorted(self, drafts: Sequence[Draft]) -> tuple[list[Draft], list[Draft], list[str]]:
        """Those to store; those that state a captured note again in another spelling, now in its
        words; and a notice for each that is no new note."""
        view, fresh, again, notices = self._view(recall=True), [], [], []
        for draft, known in zip(drafts, capturing.already_known(view, drafts), strict=True):
            if self._admit(draft).id in (note.id for note in known):
                known = []
            for note in known:
                same = [
                    d
                    for d in capturing.with_wording_of(draft, note)
                    if self._admit(d).id == note.id
                ]
                alive = (
                    retention_score(view.stamped[note.id].entry, self._forgetting, self._clock())
                    >= FADED
                )
                if same or (alive and capturing.adds_nothing(draft, note)):
                    again += same[:1]
                    notices.append(f"Known already, so not stored again: {note.id} {note.name}")
                    break
            else:
                fresh.append(draft)
        return fresh, again, notices

    def _unheard(self, drafts: Sequence[Draft], at: datetime | None) -> list[Draft]:
        """A transcript repeats the prompts, and a settled suggestion never returns."""
        view, found = self._view(), []
        for draft in drafts:
            if (note := view.note(self._admit(draft).id)) is None:
                found.append(draft)
            elif at and at > max(note.at, note.changed) and note.kind != "suggestion":
                found.append(draft.model_copy(update={"at": at}))
        return found

    def _new_subjects(self, drafts: Sequence[Draft]) -> list[ValidDraft]:
        """Everyone sees a subject, so a private note makes none."""
        lists = [draft.attributes.get("subjects") for draft in drafts if not draft.private]
        given = sorted(str(name) for found in lists if isinstance(found, list) for name in found)
        names = {subjects.normalised_name(name): composed(name).strip() for name in given}.values()
        directory = subjects.SubjectDirectory(self._view()) if names else None
        new = [n for n in sorted(names) if n and directory and not directory.answering(n)]
        return [self._admit(subjects.draft(Subject(id="", name=name))) for name in new]

    def _suggestion(self, name: str) -> Note:
        self._must_write()
        found = resolve(self._view(), name, self._repo)
        if found.kind != "suggestion":
            raise InputError(f"{found.name} is a {found.kind}, not a suggestion")
        return found

    def _remake(self, note: Note, *, private: bool, home: "Day | None" = None) -> Brief:
        attributes = {k: v for k, v in note.attributes.items() if k != "suggests"}
        if attributes.get("scope") == "personal":
            attributes["scope"] = "project"
        kept = {name: getattr(note, name) for name in Draft.model_fields if hasattr(note, name)}
        kind = (
            next(iter(note.strings("suggests")), "fact") if note.kind == "suggestion" else note.kind
        )
        changes = {"kind": kind, "attributes": attributes, "private": private, "changed": None}
        if home is not None and home is not self:
            changes["author"] = self._viewer
        with validating():
            draft = Draft.model_validate(
                kept | changes | {"status": "active" if note.status == "retired" else note.status}
            )
        batch = [*self._new_subjects([draft]), self._admit(draft)]
        self._pipeline.add(batch)
        (home or self)._retire(note.id)
        return brief(resolve(self._view(), batch[-1].id, None))

    def _retire(self, id: str) -> None:
        now = self._clock()
        intake.retire(self._store, self._project, [id], now, now)
