"""Runs the jobs that follow a write: embedding a note, then linking it."""

import logging
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext

from fourfold.errors import ModelError, StoreError
from fourfold.graph.cache import cache_of
from fourfold.graph.indexing import embedding_text, needs_vector, versions_of
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.inference.embedding.embedder import (
    RETRY_SECONDS,
    SWITCHED_OFF,
    ProjectEmbedder,
    words_only_notice,
)
from fourfold.linking.expected_reads import expected_reads
from fourfold.linking.judges.interface import Judge
from fourfold.linking.judges.llm.discussions import ids_to_judge
from fourfold.linking.judges.local import LocalJudge
from fourfold.model.entries import Passage
from fourfold.model.records import Version
from fourfold.model.replies import Outcome
from fourfold.model.scope import Scope
from fourfold.model.times import Clock
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.rules import closing, consequences, subjects
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Lease, Stage
from fourfold.stores.remote import Wanted, as_remote
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing import intake, restating
from fourfold.writing.heartbeat import heartbeat
from fourfold.writing.validation import ValidDraft

log = logging.getLogger(__name__)

#: The lease is renewed while the work goes on. After a crash, its jobs wait this long.
LEASE_SECONDS = 45
_BATCH_SIZES: dict[Stage, int] = {"embed": 256, "index": 256, "link": 400}
_LABELS: dict[Stage, str] = {"embed": "embedding", "index": "embedding", "link": "linking"}
#: Passages embedded and committed at a time.
_PASSAGES_PER_COMMIT = 512
#: New notes with at most this many passages in all are embedded in the commit that stores them.
_MAX_INLINE_PASSAGES = 8
_POLL_SECONDS = 0.25


class Pipeline:
    def __init__(
        self,
        store: Store,
        project: str,
        embedder: ProjectEmbedder,
        clock: Clock,
        *,
        refining: bool = False,
    ) -> None:
        """With `refining`, each note is queued for the LLM judge once it has been linked."""
        self._refining = refining
        self._store, self._project, self._embedder, self._clock = store, project, embedder, clock
        self._expected: Wanted | None = None
        """What linking will read, after an `add` to a remote store."""
        self.altered: set[str] = set()
        """The notes that linking has revised or touched in an `add`."""

    def add(self, batch: Sequence[ValidDraft]) -> tuple[list[Outcome], list[str]]:
        """Store, embed and link a batch now. Returns each draft's outcome, and notices.

        A failure after the notes are stored becomes a notice, and their jobs stay queued.
        """
        lease, ids = _new_lease(), list(dict.fromkeys(valid.id for valid in batch))
        attempts: list[Change] = []
        embedded: set[str] = set()

        def embed(change: Change) -> set[str]:
            embedded.clear()
            embedded.update(self._embed_in_change(change, recheck=bool(attempts)))
            attempts.append(change)
            return embedded

        store, project, now = self._store, self._project, self._clock()
        stored = store.entries(project, ids)
        again = [valid for valid in batch if valid.id in stored]
        amend = restating.revive_restated_notes(store, project, again, now)
        outcomes = intake.store_notes(
            store, project, batch, now, lease, embed, amend, all_new=not stored
        )
        self._expected = expected_reads(attempts[-1]) if as_remote(store) else None
        notices = []
        try:
            stage: Stage
            for stage in ("embed", "link"):
                # An unchanged note may be a retry, whose first attempt left its jobs undone.
                held = [id for id in ids if stage == "link" or id not in embedded]
                if "unchanged" in outcomes:
                    held = self._store.take(self._project, stage, lease, len(ids), ids)
                if held:
                    notices += self._run(stage, held, lease, LocalJudge(settled=True), inline=True)
        except StoreError as error:
            notices.append(f"The note is stored, and will be linked later: {error}")
        return outcomes, notices

    def link(self, ids: Collection[str]) -> None:
        """Run the queued linking jobs of these notes only."""
        lease = _new_lease()
        if ids and (held := self._store.take(self._project, "link", lease, len(ids), ids)):
            self._run("link", held, lease, LocalJudge(settled=True), inline=True)

    def drain(self, progress: Callable[[str, int, int], None] | None, wait: bool) -> list[str]:
        """Run all queued jobs, and return notices.

        With `wait`, also wait for those that other processes hold.
        """
        notices: list[str] = []
        lease, judge = _new_lease(), LocalJudge()
        stage: Stage
        for stage in ("index", "embed", "link"):
            done, total = 0, self._count_waiting(stage)
            if total and stage != "link" and (cause := self._model_error()):
                notices.append(words_only_notice(cause))
                continue
            bulk = stage == "link" and total > _BATCH_SIZES[stage]
            with cache_of(self._store, self._project).enlarged() if bulk else nullcontext():
                while total:
                    if progress:
                        progress(_LABELS[stage], done, max(done, total))
                    if ids := self._store.take(self._project, stage, lease, _BATCH_SIZES[stage]):
                        notices += self._run(stage, ids, lease, judge)
                        done += len(ids)
                    elif wait and self._count_waiting(stage, failed=False):
                        time.sleep(_POLL_SECONDS)
                    else:
                        break
        return list(dict.fromkeys(notices))

    def _count_waiting(self, stage: Stage, *, failed: bool = True) -> int:
        rows = (row for row in self._store.backlog(self._project) if row.stage == stage)
        return sum(row.waiting - (0 if failed else row.failed) for row in rows)

    def _model_error(self) -> str | None:
        try:
            self._embedder.embed([])
        except ModelError as error:
            return str(error)
        return None

    def _run(
        self, stage: Stage, ids: list[str], lease: Lease, judge: Judge, *, inline: bool = False
    ) -> list[str]:
        """Run one stage's jobs.

        If they fail, leave them queued with the cause, and return notices.
        """
        jobs = [Job(id, stage) for id in ids]
        try:
            self._attempt(stage, ids, lease, judge, inline)
        except ModelError as error:
            pause = 0 if inline else RETRY_SECONDS
            fault = None if str(error) == SWITCHED_OFF else str(error)
            self._store.release(self._project, lease.holder, jobs, fault, pause)
            return [words_only_notice(str(error))]
        except StoreError:
            raise
        except Exception as error:
            if len(ids) > 1:  # Bisect to find the note at fault, so that it holds up no other.
                halves = ids[: len(ids) // 2], ids[len(ids) // 2 :]
                return [n for half in halves for n in self._run(stage, half, lease, judge)]
            log.debug("%s failed for note %s", stage, ids[0], exc_info=True)
            cause = f"{_LABELS[stage]} failed for note {ids[0]}: {error!r:.200}"
            self._store.release(self._project, lease.holder, jobs, cause, RETRY_SECONDS)
            return [f"Stored, but {cause}. It will be tried again."]
        except BaseException:
            self._store.release(self._project, lease.holder, jobs)
            raise
        return []

    def _attempt(
        self, stage: Stage, ids: list[str], lease: Lease, judge: Judge, inline: bool
    ) -> None:
        first = True

        def attempt() -> None:
            nonlocal first
            held = ids if first else self._store.take(self._project, stage, lease, len(ids), ids)
            first = False
            # An inline add needs no heartbeat: one lease is long enough, and a thread would cost it
            # a millisecond.
            jobs = [Job(id, stage) for id in held]
            with nullcontext() if inline else heartbeat(self._store, self._project, lease, jobs):
                if held and stage == "link":
                    self._link(held, lease, judge)
                elif held:
                    self._embed(held, stage, lease, inline)

        retry_on_conflict(attempt)

    def _embed_in_change(self, change: Change, *, recheck: bool) -> list[str]:
        """Add the vectors of short new notes to the change that stores them, which saves a commit.

        This never waits for a model to load. After a failure, the notes' jobs embed them instead.
        """
        new = [write for write in change.notes if len(write.entry.editions) == 1]
        pieces = [(w.entry.latest, p) for w in new for p in w.passages]
        pieces = [piece for piece in pieces if needs_vector(*piece)]
        if not (self._embedder.is_loaded and 0 < len(pieces) <= _MAX_INLINE_PASSAGES):
            return []
        try:
            self._put_vectors(change, pieces, recheck=recheck)
        except Exception:
            return []
        return [write.entry.id for write in new]

    def _put_vectors(
        self, change: Change, pieces: Sequence[tuple[Version, Passage]], *, recheck: bool = True
    ) -> None:
        embedded = self._embedder.embed(
            [embedding_text(*piece) for piece in pieces], recheck=recheck
        )
        embedded.guard(change)
        change.vectors = {
            (passage.note, passage.id): vector.astype("<f4").tobytes()
            for (_, passage), vector in zip(pieces, embedded.vectors, strict=True)
        }

    def _embed(self, ids: list[str], stage: Stage, lease: Lease, inline: bool) -> None:
        store, project = self._store, self._project
        unembedded = [
            p for p in store.passages(project, ids, None) if p.position >= 0 and not p.vector
        ]
        versions = versions_of(store, project, unembedded)
        unembedded = [p for p in unembedded if needs_vector(versions[p.note, p.id], p)]
        jobs = [Job(id, stage) for id in ids]
        for start in range(0, max(1, len(unembedded)), _PASSAGES_PER_COMMIT):
            change = Change(lease=lease, held=jobs, repeatable=True)
            if passages := unembedded[start : start + _PASSAGES_PER_COMMIT]:
                self._put_vectors(change, [(versions[p.note, p.id], p) for p in passages])
            if start + _PASSAGES_PER_COMMIT >= len(unembedded):
                change.finished = jobs
                # Link the note again: it may have been linked without its vectors meanwhile.
                linking = [Job(id, "link") for id in ids if stage == "embed"]
                change.claimed, change.queued = (linking, ()) if inline else ((), linking)
            store.commit(project, change)

    def _link(self, ids: Sequence[str], lease: Lease, judge: Judge) -> None:
        """Link notes: a shared one among shared notes only, a private one as its author sees it."""
        shared = View(self._store, Scope(self._project))
        if self._expected:
            shared.read_ahead(self._expected)
        by_owner: dict[str | None, list[str]] = defaultdict(list)
        by_owner[None] = list(shared.notes(ids))
        if hidden := set(ids) - set(by_owner[None]):
            for id, stamped in self._store.entries(self._project, hidden).items():
                by_owner[stamped.entry.owner].append(id)
        for owner, own in by_owner.items():
            if not own:
                continue
            work = UnitOfWork(View(self._store, Scope(self._project, owner)) if owner else shared)
            notes = [n for n in work.view.notes(own).values() if n.kind not in ASIDE_KINDS]
            if notes:
                judge.rule(work, [note.id for note in notes])
                closing.end_named_notes(work, notes)
            subjects.link_mentions(work, own, renamed=True)
            consequences.apply_consequences(work, [note.id for note in notes], self._clock())
            change = work.change(own)
            change.lease, change.repeatable = lease, True
            change.held = change.finished = [Job(id, "link") for id in own]
            if self._refining:
                change.queued = [Job(id, "refine") for id in ids_to_judge(work.view, notes)]
            self._store.commit(self._project, change)
            if self._expected:
                self.altered |= change.touched | work.revised()


def _new_lease() -> Lease:
    return Lease(uuid.uuid4().hex, LEASE_SECONDS)
