"""`fourfold capture`: stores short statements learned during work."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import DOMAINS, AsJson, Private, Thread, repo_relative

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def capture(
    project: "ProjectContext",
    note: Annotated[
        list[str], Argument(help="Up to 50 statements, each of which makes sense on its own.")
    ],
    kind: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Such as correction, convention or blocker. The default is fact, which fades "
            "unless it is used or is about code that still exists.",
        ),
    ] = None,
    domain: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"One of {DOMAINS}. The default is the kind's own domain, or else code.",
            autocompletion=choices.completer(choices.domains),
        ),
    ] = None,
    text: Annotated[
        str | None,
        Option(
            "--text",
            metavar="TEXT",
            help="The raw text that the statements come from. It is kept as a trace, which no "
            "search returns.",
        ),
    ] = None,
    paths: Annotated[
        list[str] | None,
        Option("--path", metavar="PATH", help="A file or folder that they are about. Repeatable."),
    ] = None,
    subject: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A person, team or service that they are about. Repeatable."),
    ] = None,
    corrects: Annotated[
        str | None, Option(metavar="NOTE", help="A note that was wrong, which is then superseded.")
    ] = None,
    resolves: Annotated[
        str | None, Option(metavar="NOTE", help="A blocker that this ends.")
    ] = None,
    scope: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Where `fourfold context` offers them: task (this thread), repository, "
            "project, or personal (to you, in every repository).",
            autocompletion=choices.completer(choices.scopes),
        ),
    ] = "project",
    thread: Thread = None,
    private: Private = False,
    as_json: AsJson = False,
) -> None:
    """Keep what you learned: facts, corrections, conventions and blockers.

    Each statement becomes a note. Either all of them are stored or none is.
    """
    from fourfold import Atom
    from fourfold.errors import validating
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view, reply_view
    from fourfold_services.format import replies

    shared = {
        "kind": kind,
        "domain": domain,
        "paths": [repo_relative(project, path) for path in paths or ()],
        "subjects": subject or (),
        "corrects": corrects,
        "resolves": resolves,
    }
    with validating():
        atoms = [Atom.model_validate(shared | {"content": content}) for content in note]
    checked_scope = one_of(choices.scopes(), "--scope", scope)
    with project.open(create=True) as memory:
        captured = memory.capture(
            text or "\n".join(note),
            atoms,
            scope=checked_scope,
            thread=thread or project.thread,
            private=private,
            by="person",
            commit=project.head,
        )
        if as_json:
            terminal.show_json([replies.compact_json(captured)])
        else:
            known = reply_view.mentioned_notes(memory, [*captured.revisions, *captured.findings])
            terminal.show(
                *map(notes_view.brief, captured.notes),
                *(notes_view.revision(revision, known) for revision in captured.revisions),
                *(notes_view.finding(finding, known) for finding in captured.findings),
            )
    terminal.notify(*captured.notices)
