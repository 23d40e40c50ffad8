"""The commands that write notes: ingest, add and import."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.judging import after_bulk
from fourfold_services.cli.options import DOMAINS, AsJson, one_of
from fourfold_services.format.wording import count, tally

if TYPE_CHECKING:
    from fourfold import Memory
    from fourfold.schema.domains.declaration import Domain
    from fourfold_services.config.sources import SourceSettings
    from fourfold_services.ingest import IngestReport
    from fourfold_services.runtime.project import ProjectContext


def ingest(
    workspace: "ProjectContext",
    path: Annotated[
        list[Path] | None,
        Argument(help="Repositories, folders or files. By default, this repository."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read what has changed in commits, documents, code, tickets, reports and configuration."""
    from fourfold import InputError
    from fourfold_services.cli import reply_view, terminal

    if not path and not workspace.checkout:
        raise InputError(f"{workspace.root} is not in a git repository: name what to ingest")
    _must_exist(path or ())
    with workspace.open(create=True) as memory:
        report = read_in(memory, path or [workspace.root], workspace.settings)
        notices = [*report.notices, *_finish(workspace, memory)]
        report = report.model_copy(update={"notices": notices})
    if as_json:
        terminal.show_json([report.model_dump(mode="json")])
    else:
        terminal.show(*reply_view.ingested(report))
    terminal.notify(*report.notices)


def read_in(memory: "Memory", paths: Sequence[Path], settings: "SourceSettings") -> "IngestReport":
    from fourfold_services.cli import terminal
    from fourfold_services.ingest import ingest

    with terminal.progress() as progress:
        return ingest(memory, paths, progress, settings)


def add(
    workspace: "ProjectContext",
    domain: Annotated[str, Argument(help=f"One of {DOMAINS}.")],
    content: Annotated[str, Argument(help="The note's text, or - to read it from stdin.")],
    title: Annotated[str | None, Option(help="By default, the first line.")] = None,
    kind: Annotated[str | None, Option(help="Such as decision, incident or convention.")] = None,
    at: Annotated[str | None, Option(metavar="DATE", help="When it happened.")] = None,
    ref: Annotated[
        str | None, Option(help="A sha, ADR-7 or a ticket key; again, it edits.")
    ] = None,
    status: Annotated[str | None, Option(help="Such as accepted or dropped.")] = None,
    attribute: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Repeat a name to make a list.")
    ] = None,
    keyword: Annotated[list[str] | None, Option(help="Repeatable.")] = None,
    tag: Annotated[list[str] | None, Option(help="Repeatable.")] = None,
    context: Annotated[str | None, Option(help="A line that places the note.")] = None,
    private: Annotated[bool, Option("--private", help="Only you will see it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Store one note, and print what it links to and conflicts with."""
    from fourfold.schema import domains
    from fourfold_services.cli import reply_view, terminal
    from fourfold_services.format import replies

    declared = domains.DOMAINS[one_of(domains.DOMAINS, "DOMAIN", domain)]
    fields = {
        "domain": declared.name,
        "content": _stdin() if content == "-" else content,
        "title": title,
        "kind": kind,
        "at": at,
        "ref": ref,
        "status": status,
        "attributes": _attributes(declared, attribute or ()),
        "keywords": keyword,
        "tags": tag,
        "context": context,
        "private": private,
    }
    draft = workspace.draft("cli", fields)
    with workspace.open(create=True) as memory:
        added = memory.add(draft)
        if as_json:
            terminal.show_json([replies.lean(added)])
        else:
            known = reply_view.names(memory, [*added.revisions, *added.findings])
            terminal.show(*reply_view.added(added, known))
    terminal.notify(*added.notices)


def import_(
    workspace: "ProjectContext",
    file: Annotated[
        Path,
        Argument(help="JSON Lines: an export, one draft a line, or the MCP memory server's file."),
    ],
    as_json: AsJson = False,
) -> None:
    """Restore an export, or add many notes at once."""
    from fourfold_services.cli import terminal
    from fourfold_services.ingest import importers

    _must_exist([file])
    with workspace.open(create=True) as memory:
        with terminal.progress() as progress:
            outcomes = importers.load(memory, file, workspace.author).model_dump(exclude={"ids"})
            notices = memory.catch_up(progress)
        notices += _finish(workspace, memory)
    if as_json:
        terminal.show_json([outcomes | {"notices": notices}])
    else:
        notes = count(sum(outcomes.values()), "note")
        terminal.show(f"{notes}: {tally(outcomes)}")
    terminal.notify(*notices)


def _finish(workspace: "ProjectContext", memory: "Memory") -> list[str]:
    """What follows a bulk write. Returns notices."""
    from fourfold_services import vault

    return [*vault.remove_withdrawn(memory, workspace), *after_bulk(workspace, memory)]


def _must_exist(paths: Sequence[Path]) -> None:
    """Checked before the store is made, so that a slip leaves nothing behind."""
    from fourfold import InputError

    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")


def _stdin() -> str:
    from fourfold import InputError

    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"stdin: byte {error.start} is not UTF-8") from None


def _attributes(domain: "Domain", pairs: Sequence[str]) -> dict[str, str | list[str]]:
    from fourfold import InputError

    given: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise InputError(f"--attribute: write NAME=VALUE, not {pair!r}")
        given.setdefault(name, []).append(value)
    lists = {name for name, declared in domain.attributes.items() if declared.holds == "texts"}
    return {
        name: values if name in lists or len(values) > 1 else values[0]
        for name, values in given.items()
    }
