"""Reads Terraform files: one note for each resource or module call, and one for the file as source
code.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold_services.sources import json_fields, parts
from fourfold_services.sources.code import modules
from fourfold_services.sources.code.languages import language_of
from fourfold_services.sources.code.outline import code_outline
from fourfold_services.sources.config.config_drafts import config_draft
from fourfold_services.sources.files import Reader, Reading, SourceFile

_VALUES_OR_STATE = "Terraform's values or state, which may hold secrets"


def accepts(path: PurePosixPath) -> bool:
    return path.name.lower().endswith((".tf", ".tfvars.json", ".tfstate"))


def read(file: SourceFile) -> Reading:
    if file.path.suffix.lower() != ".tf":
        return Reading(passed_over=_VALUES_OR_STATE)
    language = language_of(file.path)
    if not (language and re.search(r"^\s*(?:resource|module)\s", file.text, re.M)):
        return modules.read(file)
    try:
        blocks = list(_blocks(file.text))
    except InputError as error:
        # The parser may not know newer syntax. The file's note as source code is still valid.
        doubt = f"{error}, so its resources were not read"
        return Reading(modules.read(file).drafts, doubts=[doubt])
    outline = code_outline(file.text, language)
    spans = {symbol.name: (symbol.first, symbol.last) for symbol in reversed(outline.symbols)}
    above = {c.stands_on[0]: c.lines[0] for c in reversed(outline.comments) if c.stands_on}
    drafts, others = [], outline.comments
    for what, address, settings in blocks:
        first, last = spans.get(address, (1, 0))
        first, part = above.get(first, first), f"{what} {address}"
        others = [comment for comment in others if not first <= comment.lines[0] <= last]
        drafts.append(
            config_draft(
                file, f"Terraform {part}", settings, part=part, outline=outline, span=(first, last)
            )
        )
    source = modules.source_draft(file, language, replace(outline, comments=others))
    return Reading([source, *parts.deduplicate(drafts)])


def _blocks(text: str) -> Iterator[tuple[str, str, object]]:
    import hcl2

    try:
        parsed = _clean_parsed(hcl2.loads(text + "\n"))
    except Exception as error:
        # The parser's errors have no common base class, and quote the line, which may hold a
        # secret.
        line = getattr(error, "line", 0)
        raise InputError(f"line {line}: not valid HCL" if line > 0 else "not valid HCL") from None
    for block in json_fields.items(parsed, "resource"):
        for type, named in json_fields.mapping(block).items():
            yield from (
                ("resource", f"{type}.{n}", body) for n, body in json_fields.mapping(named).items()
            )
    for block in json_fields.items(parsed, "module"):
        yield from (("module", name, body) for name, body in json_fields.mapping(block).items())


def _clean_parsed(value: object) -> object:
    """Remove the quotes and the metadata keys that the parser leaves in."""
    if isinstance(value, dict):
        return {
            _clean_parsed(k): _clean_parsed(v)
            for k, v in value.items()
            if not str(k).startswith("__")
        }
    if isinstance(value, list):
        return [_clean_parsed(item) for item in value]
    return value.removeprefix('"').removesuffix('"') if isinstance(value, str) else value


READER = Reader("configuration", accepts, read)
