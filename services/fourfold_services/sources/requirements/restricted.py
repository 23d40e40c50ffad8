"""Marks drafts with whether their ticket or comment is restricted, and keeps restricted text out of
them.
"""

from collections.abc import Sequence

from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold.model.visibility import PLACEHOLDER, REPORTS, VisibilityReport

REASON = "confidential or restricted in its tracker, and notes are shared"


def with_visibility(draft: Draft, reports: Sequence[VisibilityReport]) -> Draft:
    """Return the draft with these visibility reports attached.

    If one says that it is restricted, the result is a placeholder that only identifies the note.
    """
    reported = {REPORTS: [report.model_dump(mode="json") for report in reports]}
    if not any(report.restricted for report in reports):
        return (
            draft.model_copy(update={"attributes": draft.attributes | reported})
            if reports
            else draft
        )
    names = {n: draft.attributes[n] for n in ("tracker", "thread") if draft.attributes.get(n)}
    return Draft.model_validate(
        draft.model_dump(include={"domain", "kind", "ref", "repo", "part", "changed"})
        | {
            # The hash keeps two rows with the same title apart.
            "content": f"Restricted: {digest(draft.content)}",
            "citations": () if draft.ref or not draft.tracked else draft.citations,
            "attributes": names | reported | {PLACEHOLDER: True},
        }
    )


def is_placeholder(draft: Draft) -> bool:
    return PLACEHOLDER in draft.attributes


def doubts(drafts: Sequence[Draft]) -> list[str]:
    count = sum(map(is_placeholder, drafts))
    return [f"left out {count:,} of its entries as confidential or restricted"] if count else []
