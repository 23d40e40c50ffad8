"""The fixed names of the model: domains, statuses, link types, finding types and origins."""

from typing import Literal, get_args

DomainName = Literal["requirements", "code", "architecture", "infrastructure"]
DOMAIN_NAMES: tuple[DomainName, ...] = get_args(DomainName)

Status = Literal[
    "active", "proposed", "accepted", "rejected", "deprecated", "superseded", "dropped", "retired"
]
#: A note with one of these statuses is no longer current. It is returned marked, after current
#: notes.
PAST: frozenset[Status] = frozenset({"rejected", "deprecated", "superseded", "dropped", "retired"})

#: Internal kinds. They are stored as notes, with versions and access control, but are neither
#: indexed nor linked by the judges.
ASIDE_KINDS = ("trace", "hold", "suggestion", "subject")

#: Each of these has a `LinkSpec` in `schema/link_types/`.
LinkType = Literal[
    "implements",
    "decided_by",
    "requires",
    "deployed_in",
    "caused_by",
    "affects",
    "conflicts_with",
    "supports",
    "supersedes",
    "consolidated_from",
    "relates_to",
]
LINK_TYPES: tuple[LinkType, ...] = get_args(LinkType)
Layer = Literal["structure", "cause", "time", "meaning"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
LinkState = Literal["accepted", "proposed", "rejected"]

#: Each of these has a `Detector` in `rules/findings/detectors/`.
FindingType = Literal[
    "conflict",
    "orphaned_decision",
    "stale_code",
]
FINDING_TYPES: tuple[FindingType, ...] = get_args(FindingType)
FindingState = Literal["open", "resolved", "dismissed"]

Origin = Literal["reference", "local", "llm", "agent", "person"]
#: A record is replaced or removed only on equal or higher authority.
AUTHORITY: dict[Origin, int] = {"local": 0, "llm": 1, "reference": 2, "agent": 3, "person": 3}

#: The first words of the line of context that says what a ticket's discussion settled.
DECIDED_LABEL = "Decided in the discussion"
