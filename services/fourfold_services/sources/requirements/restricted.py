"""What a draft tells the library of who may see it. Restricted words never get into a draft."""

from collections.abc import Sequence

from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold.model.visibility import PLACEHOLDER, REPORTS, VisibilityReport

REASON = "confidential or restricted in its tracker, and notes are shared"


def reporting(draft: Draft, reports: Sequence[VisibilityReport]) -> Draft:
    """The draft with these reports. If one says restricted, only what identifies it is left."""
    said = {REPORTS: [report.model_dump(mode="json") for report in reports]}
    if not any(report.restricted for report in reports):
        return (
            draft.model_copy(update={"attributes": draft.attributes | said}) if reports else draft
        )
    names = {n: draft.attributes[n] for n in ("tracker", "thread") if draft.attributes.get(n)}
    return Draft.model_validate(
        draft.model_dump(include={"domain", "kind", "ref", "repo", "part", "changed"})
        | {
            # Two rows of one title stay two.
            "content": f"Restricted: {digest(draft.content)}",
            "citations": () if draft.ref or not draft.tracked else draft.citations,
            "attributes": names | said | {PLACEHOLDER: True},
        }
    )


def is_placeholder(draft: Draft) -> bool:
    return PLACEHOLDER in draft.attributes


def doubts(drafts: Sequence[Draft]) -> list[str]:
    count = sum(map(is_placeholder, drafts))
    return [f"left out {count:,} of its entries as confidential or restricted"] if count else []
