"""The commands of a working day: context, list, capture and hold."""

from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

from fourfold_services.cli.asking import as_stored
from fourfold_services.cli.options import DOMAINS, AsJson, Limit, one_of

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

Thread = Annotated[
    str | None, Option(metavar="NAME", help="The thread of work; by default, the git branch.")
]
Paths = Annotated[list[str] | None, Option("--path", help="A file or folder. Repeatable.")]
_SCOPES = "task, repository, project or personal"


def context(
    workspace: "ProjectContext",
    task: Annotated[list[str] | None, Argument(help="What you are about to do.")] = None,
    paths: Paths = None,
    budget: Annotated[int, Option(metavar="N", help="At most this many tokens.")] = 1500,
    thread: Thread = None,
    as_json: AsJson = False,
) -> None:
    """Print what to know before a task; with none, where you left off."""
    from fourfold_services.cli import terminal
    from fourfold_services.format import replies

    with workspace.open() as memory:
        pack = memory.context(
            " ".join(task or ()),
            paths=[as_stored(workspace, path) for path in paths or ()],
            budget=budget,
            thread=thread or workspace.thread,
        )
    if as_json:
        terminal.show_json([replies.lean(pack)])
    else:
        terminal.show_text(pack.text)
    terminal.notify(*pack.notices, None if pack.text or as_json else "Nothing relevant is known.")


def list_(
    workspace: "ProjectContext",
    domain: Annotated[str | None, Option(help=f"Only in {DOMAINS}.")] = None,
    kind: Annotated[list[str] | None, Option(help="Only of this kind. Repeatable.")] = None,
    tag: Annotated[list[str] | None, Option(help="Only with this tag. Repeatable.")] = None,
    subject: Annotated[str | None, Option(help="Only about this person, team or service.")] = None,
    scope: Annotated[str | None, Option(help=f"Only those captured for a {_SCOPES}.")] = None,
    after: Annotated[str | None, Option(metavar="DATE", help="Only from this date on.")] = None,
    before: Annotated[str | None, Option(metavar="DATE", help="Only up to this date.")] = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List notes, newest first, a short line each."""
    from fourfold.model.captures import CaptureScope
    from fourfold.model.vocabulary import DOMAIN_NAMES
    from fourfold.retrieval.listing import summary
    from fourfold_services.cli import terminal
    from fourfold_services.format import replies

    with workspace.open() as memory:
        notes = memory.notes(
            one_of(DOMAIN_NAMES, "--domain", domain) if domain else None,
            kinds=kind or (),
            tags=tag or (),
            subject=subject,
            scope=one_of(get_args(CaptureScope), "--scope", scope) if scope else None,
            after=after,
            before=before,
            limit=limit,
        )
    if as_json:
        terminal.show_json([{"notes": [replies.lean(note) for note in notes]}])
    else:
        terminal.show_text(summary(notes) or "No notes.\n")


def capture(
    workspace: "ProjectContext",
    note: Annotated[list[str], Argument(help="Each is one self-contained statement.")],
    kind: Annotated[str | None, Option(help="By default fact, which fades unless used.")] = None,
    domain: Annotated[str | None, Option(help=f"One of {DOMAINS}.")] = None,
    text: Annotated[str | None, Option(help="The raw text that they come from.")] = None,
    paths: Paths = None,
    subject: Annotated[
        list[str] | None, Option(help="Whom or what it is about. Repeatable.")
    ] = None,
    corrects: Annotated[str | None, Option(metavar="NOTE", help="The note that was wrong.")] = None,
    resolves: Annotated[
        str | None, Option(metavar="NOTE", help="The blocker that it ends.")
    ] = None,
    scope: Annotated[str, Option(help=f"One of {_SCOPES}.")] = "project",
    thread: Thread = None,
    private: Annotated[bool, Option("--private", help="Only you will see it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep what you learned: facts, corrections, conventions and blockers."""

    from fourfold import Atom
    from fourfold.errors import validating
    from fourfold.model.captures import CaptureScope
    from fourfold_services.cli import notes_view, reply_view, terminal
    from fourfold_services.format import replies

    shared = {
        "kind": kind,
        "domain": domain,
        "paths": [as_stored(workspace, path) for path in paths or ()],
        "subjects": subject or (),
        "corrects": corrects,
        "resolves": resolves,
    }
    with validating():
        atoms = [Atom.model_validate(shared | {"content": content}) for content in note]
    reach = one_of(get_args(CaptureScope), "--scope", scope)
    with workspace.open(create=True) as memory:
        captured = memory.capture(
            text or "\n".join(note),
            atoms,
            scope=reach,
            thread=thread or workspace.thread,
            private=private,
            by="person",
            commit=workspace.head,
        )
        if as_json:
            terminal.show_json([replies.lean(captured)])
        else:
            known = reply_view.names(memory, [*captured.revisions, *captured.findings])
            terminal.show(
                *map(notes_view.brief, captured.notes),
                *(notes_view.revision(revision, known) for revision in captured.revisions),
                *(notes_view.finding(finding, known) for finding in captured.findings),
            )
    terminal.notify(*captured.notices)


def hold(
    workspace: "ProjectContext",
    text: Annotated[list[str] | None, Argument(help="Where the work stands.")] = None,
    thread: Thread = None,
    done: Annotated[bool, Option("--done", help="End the thread's hold.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say where you left off, for the next start."""
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.format import replies

    said = " ".join(text or ()).strip()
    if done == bool(said):
        raise InputError("give a text or --done; `fourfold context` shows the holds")
    with workspace.open(create=not done) as memory:
        held = memory.hold(said, thread or workspace.thread)
    if as_json:
        terminal.show_json([{"note": held and replies.lean(held)}])
    else:
        terminal.show(terminal.line(f"Held for {held.title}." if held else "The hold has ended."))
