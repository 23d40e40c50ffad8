"""Implements the methods of `Memory` for verdicts, tuning and the LLM judge."""

from collections.abc import Sequence

from fourfold.errors import InputError
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges import tuning
from fourfold.linking.judges.llm import backlog, doubts
from fourfold.linking.judges.llm.refining import Refiner
from fourfold.memory.context import MemoryContext, Progress, Reviewer
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.replies import (
    Estimate,
    Records,
    Tuning,
)
from fourfold.model.vocabulary import FindingState, LinkType
from fourfold.retrieval import details
from fourfold.stores.records import ALL
from fourfold.writing import verdicts


def undo(ctx: MemoryContext, revision: str) -> Revision:
    return _verdicts(ctx, "person", _context_with_revision(ctx, revision)).undo(revision)


def take_back(ctx: MemoryContext, name: str, other: str | None) -> Records:
    target = _context_with_revision(ctx, name) if other is None else ctx.holding(name)
    judge = _verdicts(ctx, "person", target)
    restored = judge.take_back(name, other)
    target.pipeline.link(judge.queued)
    return restored


def link(
    ctx: MemoryContext,
    source: str,
    target: str,
    *,
    accept: bool,
    type: LinkType | None,
    reason: str,
    by: Reviewer,
) -> Link:
    return _verdicts(ctx, by, ctx.holding(source)).link(source, target, accept, type, reason)


def revise(
    ctx: MemoryContext, note: str, context: str, *, evidence: Sequence[str], by: Reviewer
) -> Revision:
    return _verdicts(ctx, by, ctx.holding(note)).revise(note, context, evidence)


def settle(ctx: MemoryContext, finding: str, state: FindingState, *, by: Reviewer) -> Finding:
    return _verdicts(ctx, by, ctx).settle(finding, state)


def tune(ctx: MemoryContext, *, apply: bool) -> Tuning:
    ctx.require_full_access("tuning")
    if apply:
        ctx.require_write()
    return tuning.tune(ctx.view(), apply=apply)


def untune(ctx: MemoryContext) -> float | None:
    ctx.require_full_access("tuning")
    ctx.require_write()
    return tuning.untune(ctx.view())


def refine(
    ctx: MemoryContext, progress: Progress | None, *, everything: bool, wait: bool
) -> list[str]:
    refiner = Refiner(ctx.store, ctx.project, _require_llm(ctx), ctx.clock)
    if everything:
        refiner.start_over()
    return refiner.drain(progress, wait)


def estimate(ctx: MemoryContext, *, everything: bool) -> Estimate:
    return backlog.estimate(ctx.store, ctx.project, _require_llm(ctx), everything)


def decide(
    ctx: MemoryContext, asked: Sequence[doubts.Doubt]
) -> tuple[dict[doubts.Doubt, doubts.Decision], str | None]:
    """Return the LLM's decisions on the guard's doubts, and the fault that kept any back."""
    ledger = Ledger(ctx.store, ctx.project, ctx.clock)
    decisions, fault = doubts.decide(ctx.view(), ledger, _require_llm(ctx), asked)
    return decisions, str(fault) if fault else None


def _require_llm(ctx: MemoryContext) -> LLM:
    if ctx.llm is None:
        raise InputError(
            "no LLM is set: name agent/claude, agent/codex or a litellm model in FOURFOLD_LLM, "
            "or pass `llm`"
        )
    return ctx.llm


def _context_with_revision(ctx: MemoryContext, name: str) -> MemoryContext:
    """Return the context that has a revision with this id, or else a note of this name."""
    for other in ctx.personal_contexts():
        if any(r.id.startswith(name) for r in details.revisions(other.view(), None, ALL)):
            return other
    return ctx.holding(name)


def _verdicts(ctx: MemoryContext, by: Reviewer, target: MemoryContext) -> verdicts.Verdicts:
    if by not in ("agent", "person"):
        raise InputError("by: give agent or person")
    ctx.require_write()
    return verdicts.Verdicts(target.view, by, ctx.clock(), ctx.repo)
