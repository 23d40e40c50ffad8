"""The architecture domain: what was chosen, and why. Its search does not favour recent notes."""

import re

from fourfold.model.records import Version
from fourfold.schema.domains.declaration import Attribute, Construction, Domain, Ranking, Trigger
from fourfold.schema.domains.qualities import quality_tags
from fourfold.text.pieces import clip, sentences, strip_markdown_links, text_after_heading

OUTCOME_HEADING = re.compile(r"decision(?: outcome)?|resolution|chosen option", re.IGNORECASE)


def _construct(kind: str, version: Version) -> Construction:
    chosen = (
        sentences(text_after_heading(version.content, OUTCOME_HEADING)[:2_000])
        if kind == "decision"
        else []
    )
    context = f"Decided: {clip(strip_markdown_links(chosen[0]), 240)}" if chosen else ""
    return Construction(quality_tags(version), context)


ARCHITECTURE = Domain(
    name="architecture",
    holds="design decisions and their reasons",
    default_kind="decision",
    attributes={
        "quality_attributes": Attribute("the qualities that it serves"),
        "trade_offs": Attribute("what it gives up"),
        "rationale": Attribute("why it was chosen"),
        "alternatives": Attribute("what else was considered"),
    },
    construct=_construct,
    triggers=(
        Trigger("later decision", "decision", "Later decision"),
        Trigger(
            "significant incident",
            "incident",
            "Caveat",
            caveat=True,
            unless_tagged=frozenset({"minor"}),
        ),
    ),
    ranking=Ranking(rationale=0.05),
)
