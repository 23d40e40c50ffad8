"""The requirements domain: what people need. Only their feedback revises it, never the code."""

from fourfold.model.records import Version
from fourfold.schema.domains.declaration import Attribute, Construction, Domain, Ranking, Trigger
from fourfold.schema.domains.qualities import quality_tags

#: The attribute of a post-mortem's action item. It is `done` or `open`.
ACTION_ITEM = "action_item"


def is_action_item(version: Version) -> bool:
    return ACTION_ITEM in version.attributes


def _construct(kind: str, version: Version) -> Construction:
    if state := version.attributes.get(ACTION_ITEM):
        tags = (*quality_tags(version), "action-item", str(state))
        return Construction(tags, f"Action item, {state}.")
    who, priority = (", ".join(version.strings(name)) for name in ("stakeholder", "priority"))
    context = kind.capitalize() + (f" from {who}" if who else "")
    context += f", priority {priority}." if priority else "."
    return Construction(quality_tags(version), context if who or priority else "")


REQUIREMENTS = Domain(
    name="requirements",
    holds="what users and stakeholders need, and their feedback",
    default_kind="requirement",
    attributes={
        "stakeholder": Attribute("who needs it", "texts"),
        "priority": Attribute("how much it matters"),
        "acceptance_criteria": Attribute("how to tell that it is met", "texts"),
    },
    construct=_construct,
    triggers=(Trigger("feedback", "feedback", "Feedback"),),
    ranking=Ranking(hops=0.6),
)
