"""Implements the methods of `Memory` for tuning and the LLM judge."""

from collections.abc import Sequence

from fourfold.errors import InputError
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges import tuning
from fourfold.linking.judges.llm import backlog, doubts
from fourfold.linking.judges.llm.refining import Refiner
from fourfold.memory.context import MemoryContext, Progress
from fourfold.model.replies import (
    Estimate,
    Tuning,
)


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
