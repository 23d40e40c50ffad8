"""The types of link that Fourfold comes with."""

from fourfold.model.kinds import KINDS
from fourfold.schema.link_types.spec import LinkSpec

_CODE = KINDS.names(lambda kind: kind.is_code)
_REASONS = KINDS.names(lambda kind: kind.is_reason)
#: The review weight of a link that would raise a finding or retire a note if it were accepted.
_CONSEQUENTIAL = 1.5

IMPLEMENTS = LinkSpec(
    "implements", "structure", "implements", "implemented by", sources=_CODE, targets=_REASONS
)
DECIDED_BY = LinkSpec(
    "decided_by",
    "structure",
    "decided by",
    "decided for",
    sources=("requirement",),
    targets=("decision",),
)
REQUIRES = LinkSpec(
    "requires",
    "structure",
    "requires",
    "required by",
    sources=("decision", *_CODE),
    targets=("config",),
)
DEPLOYED_IN = LinkSpec(
    "deployed_in", "structure", "deployed in", "deployed", sources=("commit",), targets=("deploy",)
)

CAUSED_BY = LinkSpec(
    "caused_by",
    "cause",
    "caused by",
    "caused",
    sources=("incident",),
    targets=("deploy", "commit", "config"),
    is_default=False,
    by_rule_only=True,
)
AFFECTS = LinkSpec(
    "affects", "cause", "affects", "affected by", sources=("incident",), targets=_REASONS
)
CONFLICTS_WITH = LinkSpec(
    "conflicts_with",
    "cause",
    "conflicts with",
    "conflicts with",
    by_rule_only=True,
    review_weight=_CONSEQUENTIAL,
    leads_to_reasons=False,
)
SUPPORTS = LinkSpec(
    "supports",
    "cause",
    "supports",
    "supported by",
    sources=("feedback", "test_result", "review"),
    targets=_REASONS,
    is_default=False,
)

SUPERSEDES = LinkSpec(
    "supersedes",
    "time",
    "supersedes",
    "superseded by",
    sources=("decision",),
    targets=("decision",),
    is_default=False,
    by_rule_only=True,
    review_weight=_CONSEQUENTIAL,
    leads_to_reasons=False,
)
CONSOLIDATED_FROM = LinkSpec("consolidated_from", "time", "consolidated from", "consolidated into")

# Two documents of one kind on one subject seldom belong in one answer, hence its sibling weight.
RELATES_TO = LinkSpec(
    "relates_to", "meaning", "relates to", "relates to", sibling_weight=0.35, review_weight=0.7
)
