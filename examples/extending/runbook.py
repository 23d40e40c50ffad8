"""A runbook: the steps to take when a service is in trouble."""

from fourfold.model.kinds.spec import KindSpec

RUNBOOK = KindSpec(
    "runbook",
    "infrastructure",
    is_guidance=True,
    pairs_with=("incident", "config"),
    revised_by=("incident",),
    pack_rank=80,
)
