"""Reads StrictDoc's `.sdoc` files."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from fourfold_services.sources import parts
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements import states
from fourfold_services.sources.requirements.items import RequirementItem, draft_of, parent_citation

_TOKEN = re.compile(
    r"^\[\[?(?P<tag>/?[A-Z_]+)\]\]?[ \t]*$"
    r"|^(?P<name>[A-Z_]+): *(?:>>>[ \t]*\n(?P<long>(?s:.*?))(?:^<<<|\Z)|(?P<short>.*))"
    r"|^- TYPE: (?:Parent|File)[ \t]*\n +VALUE: *(?P<related>.+)",
    re.M,
)


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".sdoc"


def read(file: SourceFile) -> Reading:
    drafts, subject, unknown = [], "", list[str]()
    for tag, fields, related in _nodes(file.text):
        if tag == "DOCUMENT":
            subject = fields.get("TITLE", "")
        elif tag.endswith("REQUIREMENT") and (fields.get("STATEMENT") or fields.get("TITLE")):
            reason = f"\n\nRationale: {fields['RATIONALE']}" if fields.get("RATIONALE") else ""
            item = RequirementItem(
                title=fields.get("TITLE") or fields["STATEMENT"],
                text=fields.get("STATEMENT", "") + reason,
                ref=fields.get("UID", ""),
                name=fields.get("MID", ""),
                priority=fields.get("PRIORITY", ""),
                tags=fields.get("TAGS", "").split(","),
                dropped=states.mentions_given_up(fields.get("STATUS", "")),
                citations=[parent_citation(ref) for ref in related],
            )
            drafts.append(draft_of(item, file, subject))
            unknown += states.unknown_states(fields.get("STATUS", ""))
    reason = "a StrictDoc document with no requirements"
    return Reading(parts.deduplicate(drafts), reason, states.doubts(unknown))


def _nodes(text: str) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    tag, fields, related = "", dict[str, str](), list[str]()
    for token in _TOKEN.finditer(text):
        if token["tag"]:
            yield tag, fields, related
            tag, fields, related = token["tag"], {}, []
        elif token["related"]:
            related.append(token["related"].strip())
        else:
            fields.setdefault(token["name"], (token["long"] or token["short"] or "").strip())
    yield tag, fields, related


READER = Reader("requirements", accepts, read)
