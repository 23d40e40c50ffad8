"""One requirement of a specification, in any format, and its draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from fourfold.model.drafts import Citation, Draft
from fourfold_services.sources import parts
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.files import SourceFile
from fourfold_services.sources.requirements.criteria import criteria_in

#: The length of a title. Most requirements are one sentence, which then fits whole.
MAX_TITLE = 160

#: A requirement's id, such as `FR-001`, `REQ-AUTH-2.1` or `R7`.
REQUIREMENT_ID = re.compile(
    r"(?:REQ|N?FR|[BSUT]RS?|SC|US|UC|RQ|R)(?:[-_][A-Z]{2,12})?[-_ .]?\d+(?:\.\d+)*[a-z]?"
)
#: Wording that states a requirement, such as "shall", or a user story.
REQUIREMENT_WORDING = re.compile(
    r"(?<!you )\b(?:shall|must|should|needs? to|(?:has|have) to|be able to)\b"
    r"|^\W*as an? .{1,100}\bI (?:want|need|can|would)\b|^\W*(?:\w+ )?(?:users?|customers?) can\b",
    re.I,
)


@dataclass(frozen=True)
class RequirementItem:
    title: str
    text: str
    ref: str = ""
    name: str = ""
    """What identifies it if it has no ref and its title may change."""
    criteria: Sequence[str] = ()
    priority: str = ""
    tags: Sequence[str] = ()
    dropped: bool = False
    state: str = ""
    """Its status, as it was written."""
    citations: Sequence[Citation] = ()


def draft_of(item: RequirementItem, file: SourceFile, subject: str = "") -> Draft:
    """Return the item's draft. `subject` is the specification's title, which gives the item its
    context.
    """
    attributes: dict[str, JsonValue] = {
        "priority": item.priority,
        "acceptance_criteria": list(item.criteria or criteria_in(item.text)),
    }
    return Draft(
        domain="requirements",
        kind="requirement",
        part=item.ref.upper() or parts.part_from_text(item.name or item.title or item.text),
        ref=item.ref,
        title=clip(item.title or item.text, MAX_TITLE),
        content=item.text.strip() or item.title,
        at=file.created,
        status="dropped" if item.dropped else "active",
        attributes={name: value for name, value in attributes.items() if value},
        tags=tuple(dict.fromkeys(item.tags))[:100],
        context=f"Requirement of {clip(subject, MAX_TITLE).rstrip('.')}." if subject else "",
        citations=tuple(item.citations),
    )


def parent_citation(ref: str) -> Citation:
    return Citation(target=ref, type="relates_to", quote=f"Parent: {ref}")
