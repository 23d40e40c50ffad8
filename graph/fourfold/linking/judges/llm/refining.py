"""Runs the LLM judge on the queued `refine` jobs."""

import logging
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress

from fourfold.errors import StoreError
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.inference.llm.backends import open_chat
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import Chat
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges.llm import backlog, prompts
from fourfold.linking.judges.llm.judge import JudgingFailure, LLMJudge
from fourfold.model.scope import Scope
from fourfold.model.times import Clock
from fourfold.rules import consequences
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Lease, StaleError
from fourfold.stores.retrying import retry_on_conflict

log = logging.getLogger(__name__)

#: A lease is renewed before each call, and outlasts its time-out by enough to commit.
_LEASE_MARGIN = 45
#: A note that fails alone will probably fail again: it waits a minute, then eight times as long
#: each time, so that it costs a handful of calls in its first month and one a month after that.
_FIRST_DELAY, _DELAY_GROWTH, _LONGEST_DELAY = 60.0, 8, 30 * 86_400.0
#: An internal error counts as this many failures, which makes the note wait an hour.
_FAILURES_FOR_A_BUG = 3
#: Rate limits are mostly by the minute. A longer one is not worth keeping a person waiting for.
_LONGEST_WAIT_SECONDS = 60.0


class Refiner:
    def __init__(self, store: Store, project: str, options: LLM, clock: Clock) -> None:
        self._store, self._project, self._options, self._clock = store, project, options, clock
        self._ledger = Ledger(store, project, clock)

    def start_over(self) -> None:
        """Queue every note, and forget what the model's server could not do."""
        self._ledger.clear_no_schema()
        backlog.queue_everything(self._store, self._project)

    def drain(self, progress: Callable[[str, int, int], None] | None, wait: bool) -> list[str]:
        """Judge batches until the queue is empty or a fault stops it, and return notices for the
        user.
        """
        total = self._waiting()
        if not total or (not wait and self._ledger.pause_left()):
            return []
        try:
            client, texts = open_chat(self._options), prompts.load(self._options.prompts)
        except Fault as fault:
            self._ledger.failed(fault)
            return self._notices(fault)
        lease = Lease(uuid.uuid4().hex, self._options.timeout + _LEASE_MARGIN)
        last: Fault | None = None
        while True:
            if progress:
                progress("asking the LLM", max(0, total - self._waiting()), total)
            ids = self._store.take(self._project, "refine", lease, self._options.batch)
            if not ids:
                return self._notices(last) if last else []
            judge = self._run(ids, lease, client, texts)
            last = next((failure.fault for failure in judge.failures.values()), last)
            if judge.halt and not (wait and self._wait_out_rate_limit(judge.halt)):
                return self._notices(judge.halt)

    def _waiting(self) -> int:
        return sum(r.waiting for r in self._store.backlog(self._project) if r.stage == "refine")

    def _notices(self, fault: Fault) -> list[str]:
        left = self._waiting()
        notes = "1 note" if left == 1 else f"{left:,} notes"
        said = f"The LLM judge has left {notes} for later, as the local judge had it ({fault})."
        return [said] if left else []

    def _wait_out_rate_limit(self, halt: Fault) -> bool:
        """Sleep through a short rate limit, and return whether it did."""
        pause = self._ledger.pause_left()
        if halt.kind != "rate limit" or pause > _LONGEST_WAIT_SECONDS:
            return False
        time.sleep(pause)
        return True

    def _run(
        self, ids: list[str], lease: Lease, client: Chat, texts: Mapping[str, str]
    ) -> LLMJudge:
        def hold(ids: list[str]) -> list[str]:
            return self._store.take(self._project, "refine", lease, len(ids), ids)

        def renew(ids: list[str]) -> None:
            if len(hold(ids)) < len(ids):
                raise StaleError("a lease was lost")

        judge = LLMJudge(self._options, client, texts, self._ledger, self._clock, renew)
        try:
            retry_on_conflict(lambda: self._attempt(judge, hold(ids), lease))
        except StoreError:
            raise
        except Exception as error:
            log.debug("refining failed for notes %s", ids, exc_info=True)
            if len(ids) > 1:  # Find the one note at fault, so that it holds up no other.
                return [self._run([id], lease, client, texts) for id in ids][-1]
            fault = Fault("internal", f"note {ids[0]}: {error!r:.200}")
            judge.failures = {ids[0]: JudgingFailure(fault, failures=_FAILURES_FOR_A_BUG)}
        except BaseException:
            self._store.release(self._project, lease.holder, _jobs(ids))
            raise
        for id, failure in judge.failures.items():
            self._requeue(id, failure, lease)
        return judge

    def _attempt(self, judge: LLMJudge, ids: list[str], lease: Lease) -> None:
        if not ids:
            return
        work = UnitOfWork(View(self._store, Scope(self._project)))
        judge.rule(work, ids)
        consequences.apply_consequences(
            work, (), self._clock()
        )  # Only from what the judge has changed.
        change = work.change(ids)
        change.lease, change.held = lease, _jobs(ids)
        change.finished = _jobs([id for id in ids if id not in judge.failures])
        self._store.commit(self._project, change)

    def _requeue(self, id: str, failure: JudgingFailure, lease: Lease) -> None:
        """Move a failed job to the end of the queue, where it holds up no other note."""
        jobs, delay = _jobs([id]), 0.0
        if failure.failures:
            growth = _DELAY_GROWTH ** min(failure.failures - 1, 20)
            delay = min(_LONGEST_DELAY, _FIRST_DELAY * growth)
        error = None if failure.fault.kind == "budget" else str(failure.fault)
        with suppress(StaleError):  # Another process has the job now.
            self._store.commit(self._project, Change(lease=lease, held=jobs, claimed=jobs))
            self._store.release(self._project, lease.holder, jobs, error, delay)


def _jobs(ids: list[str]) -> list[Job]:
    return [Job(id, "refine") for id in ids]
