"""Terraform: one note a resource or module call, beside the note of the file as source."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold_services.sources import loose, parts
from fourfold_services.sources.code import modules
from fourfold_services.sources.config.describing import config
from fourfold_services.sources.files import Reader, Reading, SourceFile

VALUES = "Terraform's values or state, which may hold secrets"


def accepts(path: PurePosixPath) -> bool:
    return path.name.lower().endswith((".tf", ".tfvars", ".tfvars.json", ".tfstate"))


def read(file: SourceFile) -> Reading:
    if file.path.suffix.lower() != ".tf":
        return Reading(passed_over=VALUES)
    source = modules.read(file)
    if not re.search(r"^\s*(?:resource|module)\s", file.text, re.M):
        return source
    try:
        blocks = list(_blocks(file.text))
    except InputError as error:
        # The parser lags behind the language, and the file is still source.
        return Reading(source.drafts, doubts=[f"{error}, so its resources were not read"])
    drafts = [
        config(file, f"Terraform {what} {address}", settings, part=f"{what} {address}")
        for what, address, settings in blocks
    ]
    return Reading([*source.drafts, *parts.distinct(drafts)])


def _blocks(text: str) -> Iterator[tuple[str, str, object]]:
    import hcl2

    try:
        parsed = _plain(hcl2.loads(text + "\n"))
    except Exception as error:
        # Its errors share no base, and quote the line, which may hold a secret.
        line = getattr(error, "line", 0)
        raise InputError(f"line {line}: not valid HCL" if line > 0 else "not valid HCL") from None
    for block in loose.items(parsed, "resource"):
        for type, named in loose.table(block).items():
            yield from (("resource", f"{type}.{n}", body) for n, body in loose.table(named).items())
    for block in loose.items(parsed, "module"):
        yield from (("module", name, body) for name, body in loose.table(block).items())


def _plain(value: object) -> object:
    """Without the quotes and the bookkeeping that the parser leaves in."""
    if isinstance(value, dict):
        return {_plain(k): _plain(v) for k, v in value.items() if not str(k).startswith("__")}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.removeprefix('"').removesuffix('"') if isinstance(value, str) else value


READER = Reader("configuration", accepts, read)
