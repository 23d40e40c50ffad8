"""The commands that ask: why, search and show."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import DOMAINS, AsJson, AsOf, Limit, one_of

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def why(
    workspace: "ProjectContext",
    question: Annotated[list[str], Argument(help="A question, a file's path, a sha or a ref.")],
    as_of: AsOf = None,
    limit: Limit = 8,
    depth: Annotated[int, Option(metavar="N", help="Follow at most this many links.")] = 3,
    domain: Annotated[list[str] | None, Option(help=f"Keep to {DOMAINS}. Repeatable.")] = None,
    layer: Annotated[
        list[str] | None, Option(help="Follow only structure, cause, time or meaning. Repeatable.")
    ] = None,
    ingest: Annotated[
        bool, Option("--ingest", help="First bring the store up to date with this repository.")
    ] = False,
    format: Annotated[str, Option(help="text, json, or mermaid for a document.")] = "text",
    as_json: AsJson = False,
) -> None:
    """Answer with a chain of notes, and the evidence for each link."""
    from fourfold import InputError
    from fourfold.model.vocabulary import DOMAIN_NAMES, LAYERS
    from fourfold_services.cli import chain_view, terminal
    from fourfold_services.cli.filling import read_in
    from fourfold_services.cli.mermaid import mermaid
    from fourfold_services.format import replies
    from fourfold_services.ingest import behind

    domains = [one_of(DOMAIN_NAMES, "--domain", name) for name in domain or ()]
    layers = [one_of(LAYERS, "--layer", name) for name in layer or ()]
    format = one_of(("text", "json", "mermaid"), "--format", format)
    if as_json and format == "mermaid":
        raise InputError("give --json or --format mermaid, not both")
    if ingest and not workspace.checkout:
        raise InputError(f"--ingest: {workspace.root} is not in a git repository")
    with workspace.open(create=ingest) as memory:
        if ingest:
            terminal.notify(*read_in(memory, [workspace.root], workspace.settings).notices)
        asked = as_stored(workspace, " ".join(question))
        answer = memory.traverse(
            asked, limit=limit, depth=depth, domains=domains, layers=layers, as_of=as_of
        )
        stale = filter(None, [behind(memory, workspace.root)])
    gone = (
        workspace.checkout
        and "/" in asked
        and " " not in asked
        and not os.path.lexists(workspace.root / asked)
    )
    removed = (
        [f"{asked} is not in the checkout; this is its history."] if gone and answer.notes else []
    )
    answer = answer.but(notices=(*answer.notices, *removed, *stale))
    if as_json or format == "json":
        terminal.show_json([replies.chain(answer)])
    elif format == "mermaid":
        terminal.show_text(f"{mermaid(answer).rstrip()}\n")
    else:
        terminal.show(*chain_view.chain(answer) or ["Nothing relevant is known."])
    terminal.notify(*answer.notices)


def search(
    workspace: "ProjectContext",
    query: Annotated[list[str], Argument(help="Words; none of them is an operator.")],
    domain: Annotated[str | None, Option(help=f"Only in {DOMAINS}.")] = None,
    limit: Limit = 10,
    as_of: AsOf = None,
    kind: Annotated[list[str] | None, Option(help="Only of this kind. Repeatable.")] = None,
    tag: Annotated[list[str] | None, Option(help="Only with this tag. Repeatable.")] = None,
    repo: Annotated[str | None, Option(help="Only from this repository.")] = None,
    path: Annotated[str | None, Option(help="Only about this file or folder.")] = None,
    service: Annotated[str | None, Option(help="Only about this service.")] = None,
    after: Annotated[str | None, Option(metavar="DATE", help="Only from this date on.")] = None,
    before: Annotated[str | None, Option(metavar="DATE", help="Only up to this date.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find notes by words and meaning."""
    from fourfold.model.vocabulary import DOMAIN_NAMES
    from fourfold_services.cli import notes_view, terminal
    from fourfold_services.format import replies

    within = one_of(DOMAIN_NAMES, "--domain", domain) if domain else None
    with workspace.open() as memory:
        answer = memory.search(
            " ".join(query),
            within,
            limit=limit,
            as_of=as_of,
            kinds=kind or (),
            tags=tag or (),
            repo=repo,
            path=path and as_stored(workspace, path),
            service=service,
            after=after,
            before=before,
        )
    if as_json:
        terminal.show_json([replies.lean(answer)])
    else:
        terminal.show(*[notes_view.brief(note) for note in answer.notes] or ["Nothing matches."])
    terminal.notify(*answer.notices)


def show(
    workspace: "ProjectContext",
    note: Annotated[list[str], Argument(help="An id or its first digits, a ref or a path.")],
    as_of: AsOf = None,
    files: Annotated[bool, Option("--files", help="Also their files, as at their commit.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print notes in full, with their links and history."""
    from rich.rule import Rule

    from fourfold_services.cli import reply_view, terminal
    from fourfold_services.format import replies
    from fourfold_services.runtime.snapshots import snapshots

    with workspace.open() as memory:
        notes = memory.get([as_stored(workspace, name) for name in note], as_of=as_of)
        found, gaps = snapshots(workspace, notes) if files else ([], [])
        terminal.notify(*gaps)
        if as_json:
            more = {"files": [replies.lean(file) for file in found]} if files else {}
            terminal.show_json([replies.in_full(notes) | more])
            return
        for place, one in enumerate(notes):
            known = reply_view.names(memory, [*one.links, *one.revisions, *one.findings])
            terminal.show(*[Rule(style="dim")] * bool(place), *reply_view.detail(one, known))
    for file in found:
        terminal.show(Rule(terminal.line(f"{file.path} at {file.commit[:12]}"), style="dim"))
        terminal.show_text(file.text)


def as_stored(workspace: "ProjectContext", given: str) -> str:
    """A path from the current folder, as a path from the repository's root. Words are kept."""
    with suppress(OSError):  # A question can be too long for a file's name.
        path = Path(given)
        # A bare word that happens to name a folder is still a word.
        exists = path.is_file() or ("/" in given and path.exists())
        if exists or given.startswith(("/", "./", "../")):
            whole = os.path.normpath(path.absolute())
            return inside if (inside := workspace.from_root(whole)) != whole else given
    return given
