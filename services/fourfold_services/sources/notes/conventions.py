"""Reads CLAUDE.md and AGENTS.md. Each list item or paragraph is one convention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources import parts
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.blocks import blocks_of
from fourfold_services.sources.documents.outline import parse, plain_text
from fourfold_services.sources.files import Reader, Reading, SourceFile

_MAX_TITLE = 120
_BEGIN, _END = (rf"^[ \t]*<!--[ \t]*fourfold:{word}[ \t]*-->[ \t]*$" for word in ("begin", "end"))
#: The block that Fourfold itself writes into these files. Reading it would store recalled notes a
#: second time.
_OWN_BLOCK = re.compile(rf"{_BEGIN}(?:(?!{_BEGIN}).)*?{_END}", re.S | re.M)
#: Text that is not a convention: an import of another file, or the file's description of itself.
_NO_RULE = re.compile(
    r"(?:(?:see |read )?@\S+\s*)+|this (?:file|document) (?:provides|gives|contains) .{0,200}",
    re.I | re.S,
)


@dataclass(frozen=True)
class _Rule:
    heading: str
    text: str


def accepts(path: PurePosixPath) -> bool:
    return path.name.lower() in ("claude.md", "agents.md")


def read(file: SourceFile) -> Reading:
    text = parse(without_own_block(file)).text
    # A file in a folder applies to that folder only.
    folder = str(file.path.parent).removesuffix(".claude").strip("/")
    attributes: dict[str, JsonValue] = {} if folder in ("", ".") else {"paths": [folder]}
    drafts = [
        Draft(
            domain="code",
            kind="convention",
            part=parts.part_from_text(rule.text),
            title=clip(
                ": ".join(filter(None, (rule.heading, _plain_words(rule.text)))), _MAX_TITLE
            ),
            content=rule.text,
            at=file.created,
            attributes=attributes,
        )
        for rule in _rules(text)
        if any(map(str.isalpha, rule.text)) and not _NO_RULE.fullmatch(rule.text)
    ]
    return Reading(parts.deduplicate(drafts), "no conventions of its own")


def without_own_block(file: SourceFile) -> SourceFile:
    return replace(file, text=_OWN_BLOCK.sub("\n", file.text))


def _rules(text: str) -> Iterator[_Rule]:
    heading, lead = "", ""
    blocks = list(blocks_of(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        coming = following.shape if following else None
        if block.shape == "heading":
            # The title names the file or the project, and says nothing about a rule.
            heading, lead = (
                "" if block.level == 1 and block is blocks[0] else plain_text(block.text),
                "",
            )
        elif block.shape == "paragraph":
            introduces = coming in ("item", "table") and block.introduces_list
            lead = block.text if introduces or coming == "code" else ""
            if not lead:
                yield _Rule(heading, block.text)
        else:
            # "Never:" is part of each item below it.
            gap = " " if block.shape == "item" else "\n\n"
            yield _Rule(heading, f"{lead}{gap}{block.text}".strip())
            lead = lead if block.shape == coming == "item" else ""


def _plain_words(text: str) -> str:
    return plain_text(re.sub(r"^(?:```|~~~).*", "", text, flags=re.M))


READER = Reader("documents", accepts, read)
