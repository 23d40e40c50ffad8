"""Reads Gherkin files. A feature or each of its rules is a requirement, whose criteria are its
scenarios.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from textwrap import dedent
from typing import Any

from fourfold.errors import InputError
from fourfold.model.drafts import Citation
from fourfold_services.sources import parts
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements.items import RequirementItem, draft_of

Node = dict[str, Any]

#: The most characters kept of a step's data. That much shows what is meant, and more is a test
#: fixture.
_MAX_STEP_DATA = 400
_TICKET = re.compile(r"[A-Z][A-Z0-9]+-\d+")


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".feature"


def read(file: SourceFile) -> Reading:
    from gherkin.errors import ParserError
    from gherkin.parser import Parser

    try:
        parsed: Any = Parser().parse(file.text + "\n")
    except ParserError as error:
        first = getattr(error, "errors", [error])[0]
        line = getattr(first, "location", {}).get("line", 1)
        raise InputError(f"line {line}: not valid Gherkin") from None
    if not (feature := parsed.get("feature")):
        return Reading(passed_over="empty")
    title = feature["name"] or re.sub(r"[-_]+", " ", file.path.stem)
    rules = _children(feature, "rule")
    drafts = [draft_of(_item(r, r["name"] or title, feature), file, title) for r in rules]
    if not rules or feature["description"].strip() or _children(feature, "scenario"):
        # A file has one feature, so a fixed part keeps its note when it is renamed.
        whole = draft_of(_item(feature, title, feature), file)
        drafts.insert(0, whole.model_copy(update={"part": "feature"}))
    return Reading(parts.deduplicate(drafts))


def _children(node: Node, kind: str) -> list[Node]:
    return [child[kind] for child in node["children"] if kind in child]


def _item(node: Node, title: str, feature: Node) -> RequirementItem:
    scenarios = _children(node, "scenario")
    examples = [example for scenario in scenarios for example in scenario["examples"]]
    tagged = (feature, node, *scenarios, *examples)
    tags = [tag["name"].removeprefix("@") for each in tagged for tag in each["tags"]]
    written = ["\n".join(_lines(each)) for each in (*_children(node, "background"), *scenarios)]
    keys = dict.fromkeys(key for tag in tags for key in _TICKET.findall(tag))
    return RequirementItem(
        title=title,
        text="\n\n".join(filter(None, [dedent(node["description"]).strip(), *written])),
        criteria=[_criterion(scenario) for scenario in scenarios],
        tags=tags,
        citations=[Citation(target=key, quote=f"@{key}") for key in keys],
    )


def _lines(scenario: Node) -> Iterator[str]:
    yield f"{scenario['keyword']}: {scenario['name']}".strip()
    yield from filter(None, [dedent(scenario["description"]).strip()])
    for step in scenario["steps"]:
        yield f"  {step['keyword']}{step['text']}"
        if "docString" in step:
            yield f"    {clip(step['docString']['content'], _MAX_STEP_DATA)}"
        yield from _table(step.get("dataTable", {}).get("rows", []))
    for example in scenario.get("examples", []):
        yield f"  {example['keyword']}: {example['name']}".rstrip()
        yield from _table(
            [row for row in (example.get("tableHeader"), *example["tableBody"]) if row]
        )


def _table(rows: list[Node]) -> Iterator[str]:
    return (f"    | {' | '.join(cell['value'] for cell in row['cells'])} |" for row in rows)


def _criterion(scenario: Node) -> str:
    steps = ", ".join(step["keyword"] + step["text"] for step in scenario["steps"])
    return ": ".join(filter(None, (scenario["name"], steps))) or scenario["keyword"]


READER = Reader("requirements", accepts, read)
