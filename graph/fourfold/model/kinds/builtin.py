"""The kinds of note that Fourfold comes with."""

from fourfold.model.kinds.spec import REMARK_ROLES, KindSpec

_CODE_ROLES = ("commit", "module", "check")
_INFRASTRUCTURE_ROLES = ("config", "deploy", "incident")
_ASKS_FOR_CODE = (
    r"(?:which|what) (?:\w+ )?(?:changes|commits|code|files)|where|fix(?:ed)?|implements"
)

REQUIREMENT = KindSpec(
    "requirement",
    "requirements",
    is_reason=True,
    is_document=True,
    is_timeless=True,
    pairs_with=("feedback", "decision", *_CODE_ROLES, *_INFRASTRUCTURE_ROLES, *REMARK_ROLES),
    compares_figures=True,
    revised_by=("feedback",),
    arrival_weight=0.8,
    review_weight=1,
    question_words=r"requirements?|asked for|need(?:s|ed)?",
)
FEEDBACK = KindSpec(
    "feedback", "requirements", pairs_with=("decision", "commit", "incident"), arrival_weight=0.85
)

# Commits are linked to each other, and to modules, by their paths and not by similarity.
COMMIT = KindSpec(
    "commit",
    "code",
    is_code=True,
    pairs_with=(
        "check",
        *_INFRASTRUCTURE_ROLES,
        *(role for role in REMARK_ROLES if role != "architecture remark"),
    ),
    revised_by=("commit", "test_result", "review", "incident"),
    match_weight=0.95,
    arrival_weight=0.75,
    repeat_weight=0.85,
    question_words=_ASKS_FOR_CODE,
    event_words="commit|change",
)
TEST_RESULT = KindSpec("test_result", "code", is_event=True, role="check", can_lift_limit=True)
REVIEW = KindSpec("review", "code", is_edited_in_place=True, role="check")
# Only what it names links it: its commits are compared with other notes in its place.
PULL_REQUEST = KindSpec("pull_request", "code", arrival_weight=0.85, repeat_weight=0.85)
MODULE = KindSpec(
    "module",
    "code",
    is_code=True,
    is_timeless=True,
    pairs_with=("config", *REMARK_ROLES),
    revised_by=("commit", "test_result", "review", "incident"),
    match_weight=0.85,
    repeat_weight=0.85,
    question_words=_ASKS_FOR_CODE,
)

DECISION = KindSpec(
    "decision",
    "architecture",
    is_reason=True,
    is_document=True,
    is_timeless=True,
    in_force_status="accepted",
    pairs_with=("decision", *_CODE_ROLES, *_INFRASTRUCTURE_ROLES, *REMARK_ROLES),
    compares_figures=True,
    revised_by=("decision", "incident"),
    can_be_limit=True,
    can_lift_limit=True,
    arrival_weight=0.85,
    review_weight=1,
    on_timeline=True,
    question_words=r"why|decid\w+|decisions?|reasons?|rationale",
    event_words="decision",
)

CONFIG = KindSpec(
    "config",
    "infrastructure",
    is_document=True,
    pairs_with=("config", "deploy", *REMARK_ROLES),
    compares_figures=True,
    revised_by=("incident", "config", "deploy"),
    can_be_limit=True,
    can_lift_limit=True,
    arrival_weight=0.6,
    review_weight=0.6,
)
DEPLOY = KindSpec(
    "deploy",
    "infrastructure",
    is_event=True,
    compares_figures=True,
    bundles_unrelated=True,
    revised_by=("incident", "deploy"),
    can_lift_limit=True,
    match_weight=0.9,
    arrival_weight=0.6,
    review_weight=0.6,
    on_timeline=True,
    event_words=r"deploy(?:ment)?|release|roll-?out",
)
INCIDENT = KindSpec(
    "incident",
    "infrastructure",
    is_event=True,
    is_document=True,
    pairs_with=("check", "config", *REMARK_ROLES),
    compares_figures=True,
    revised_by=("config", "deploy"),
    can_be_limit=True,
    arrival_weight=0.85,
    review_weight=1,
    on_timeline=True,
    question_words=r"why|broke\w*|went wrong|fail\w*|outages?|incidents?|down|happened",
    event_words="incident|outage",
)

# The general kinds, which every domain accepts.
FACT = KindSpec("fact", None, fades=True, can_be_limit=True)
CONVENTION = KindSpec(
    "convention", None, is_guidance=True, is_rule=True, can_be_limit=True, pack_rank=30
)
CORRECTION = KindSpec(
    "correction",
    None,
    is_guidance=True,
    is_rule=True,
    can_be_limit=True,
    pack_rank=10,
    always_at_start=True,
)
FAILED_ATTEMPT = KindSpec(
    "failed_attempt", None, is_guidance=True, is_rule=True, pack_rank=35, always_at_start=True
)
PROCEDURE = KindSpec("procedure", None, is_guidance=True, is_rule=True, pack_rank=80)
PREFERENCE = KindSpec("preference", None, is_guidance=True, pack_rank=70)
BLOCKER = KindSpec(
    "blocker", None, is_guidance=True, is_rule=True, pack_rank=20, always_at_start=True
)

# Of `ASIDE_KINDS`, which are neither searched nor linked, only this one needs a trait.
HOLD = KindSpec("hold", None, pack_rank=0)
