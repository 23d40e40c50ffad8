"""`fourfold why`: answers a question with a chain of linked notes."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.ingest import ingest_with_progress
from fourfold_services.cli.options import DOMAINS, AsJson, AsOf, repo_relative

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_FORMATS = ("text", "json", "mermaid")


def why(
    project: "ProjectContext",
    question: Annotated[
        list[str],
        Argument(
            help="A question, a sha, a ref, a symbol, or a file's path from the current folder. "
            "A path may end in :LINE, :FIRST-LAST or :SYMBOL, and a question may hold one."
        ),
    ],
    as_of: AsOf = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="Print at most this many notes, up to 100.")
    ] = 8,
    depth: Annotated[
        int, Option(metavar="N", help="Follow at most this many links in a row, up to 6.")
    ] = 3,
    domain: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"Only notes in this domain: {DOMAINS}. Repeatable.",
            autocompletion=choices.completer(choices.domains),
        ),
    ] = None,
    layer: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Follow only links of this layer: structure, cause, time or meaning. Repeatable.",
            autocompletion=choices.completer(choices.layers),
        ),
    ] = None,
    ingest: Annotated[
        bool, Option("--ingest", help="First bring the store up to date with this repository.")
    ] = False,
    format: Annotated[
        str,
        Option(
            metavar="NAME",
            help="text, json, or mermaid for a flowchart in a pull request or a document.",
            autocompletion=lambda: _FORMATS,
        ),
    ] = "text",
    as_json: AsJson = False,
) -> None:
    """Answer a question with a chain of notes and the evidence for each link.

    The chain is printed as a tree, followed by the findings on its notes. The tree shows one path
    to each note, and marks a link that is only proposed with "perhaps". --json has every link.
    """
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import chain_view, reply_view
    from fourfold_services.cli.views.mermaid import mermaid
    from fourfold_services.format import replies
    from fourfold_services.ingest import behind
    from fourfold_services.lines import answering

    domains = [one_of(choices.domains(), "--domain", name) for name in domain or ()]
    layers = [one_of(choices.layers(), "--layer", name) for name in layer or ()]
    format = one_of(_FORMATS, "--format", format)
    if as_json and format == "mermaid":
        raise InputError("give --json or --format mermaid, not both")
    if ingest and not project.checkout:
        raise InputError(f"--ingest: {project.root} is not in a git repository")
    with project.open(create=ingest) as memory:
        if ingest:
            terminal.notify(*ingest_with_progress(memory, [project.root], project.settings).notices)
        query = repo_relative(project, " ".join(question))
        answer = answering.why(
            project,
            memory,
            query,
            folder=Path.cwd(),
            limit=limit,
            depth=depth,
            domains=domains,
            layers=layers,
            as_of=as_of,
        )
        in_text = format == "text" and not as_json
        known = reply_view.mentioned_notes(memory, answer.findings, as_of) if in_text else {}
        stale = filter(None, [behind(memory, project.root)])
    is_deleted_path = (
        project.checkout
        and "/" in query
        and not {" ", ":", "#"} & set(query)
        and not os.path.lexists(project.root / query)
    )
    removed = (
        [f"{query} is not in the checkout; this is its history."]
        if is_deleted_path and answer.notes
        else []
    )
    answer = answer.but(notices=(*answer.notices, *removed, *stale))
    if as_json or format == "json":
        terminal.show_json([replies.answer_json(answer)])
    elif format == "mermaid":
        terminal.show_text(f"{mermaid(answer).rstrip()}\n")
    else:
        terminal.show(*chain_view.chain(answer, known) or ["Nothing relevant is known."])
    terminal.notify(*answer.notices)
