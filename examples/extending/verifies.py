"""A link from a test result to the requirement that it checks."""

from fourfold.schema.link_types.spec import LinkSpec

VERIFIES = LinkSpec(
    "verifies",
    "structure",
    label="verifies",
    inverse_label="verified by",
    sources=("test_result",),
    targets=("requirement",),
)
