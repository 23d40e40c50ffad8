"""`fourfold review`: lists what is waiting for a verdict, and gives verdicts."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.options import NOTE, AsJson, Limit, repo_relative

if TYPE_CHECKING:
    from fourfold.model.replies import Brief
    from fourfold_services.runtime.project import ProjectContext

Source = Annotated[str, Argument(help=f"The note that the link starts at. {NOTE}")]
Target = Annotated[str, Argument(help="The note that the link points to.")]
LinkType = Annotated[
    str | None,
    Option(
        "--type",
        metavar="TYPE",
        help="The link's type, such as implements or supersedes.",
        autocompletion=choices.completer(choices.link_types),
    ),
]
Reason = Annotated[str | None, Option(metavar="TEXT", help="The reason for your verdict.")]
Suggestion = Annotated[str, Argument(help="The suggestion's id, or its first digits.")]


def review(project: "ProjectContext", limit: Limit = 20, as_json: AsJson = False) -> None:
    """List what is waiting for your verdict, or give one.

    With no subcommand, it prints the review queue, most important first: open findings, disputes
    between notes, suggestions from hooks, proposed links and unconfirmed subjects. Each item comes
    with the commands that settle it. The web page shows the same queue. No judge overrules your
    verdict.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import queue_view
    from fourfold_services.runtime.review_queue import pending_reviews

    with project.open() as memory:
        queue = pending_reviews(memory, limit=limit)
    if as_json:
        terminal.show_json([queue_view.as_json(queue)])
    else:
        terminal.show(*queue_view.queue(queue))


def accept(
    project: "ProjectContext",
    source: Source,
    target: Target,
    type: LinkType = None,
    reason: Reason = None,
    as_json: AsJson = False,
) -> None:
    """Accept a link, add one, or change its type.

    A link of type conflicts_with from a requirement raises a finding. To confirm that a note is
    about a subject, give the note and then the subject.
    """
    ends = _link_ends(project, source, target)
    _give_verdict(project, as_json, action="accept", type=type, reason=reason, **ends)


def reject(
    project: "ProjectContext",
    source: Source,
    target: Target,
    type: LinkType = None,
    reason: Reason = None,
    as_json: AsJson = False,
) -> None:
    """Reject a link, so that it does not come back."""
    ends = _link_ends(project, source, target)
    _give_verdict(project, as_json, action="reject", type=type, reason=reason, **ends)


def revise(
    project: "ProjectContext",
    note: Annotated[str, Argument(help=f"The note to revise. {NOTE}")],
    text: Annotated[str, Argument(help="The line to add.")],
    evidence: Annotated[
        list[str] | None,
        Option(metavar="NOTE", help="A note that the revision rests on. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a line to a note's context."""
    cited = [repo_relative(project, name) for name in evidence or ()]
    id = repo_relative(project, note)
    _give_verdict(project, as_json, action="revise", id=id, context=text, evidence=cited)


def resolve(
    project: "ProjectContext",
    id: Annotated[str, Argument(help="A finding or a blocker.")],
    evidence: Annotated[
        list[str] | None, Option(metavar="NOTE", help="For a blocker, the note that resolved it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Mark a finding as resolved, or end a blocker."""
    cited = [repo_relative(project, name) for name in evidence or ()]
    _give_verdict(project, as_json, action="resolve", id=repo_relative(project, id), evidence=cited)


def dismiss(
    project: "ProjectContext",
    finding: Annotated[str, Argument(help="The finding's id, or its first digits.")],
    as_json: AsJson = False,
) -> None:
    """Dismiss a finding that is wrong or does not matter."""
    _give_verdict(project, as_json, action="dismiss", id=finding)


def reopen(
    project: "ProjectContext",
    id: Annotated[str, Argument(help="A finding, a blocker or an undone revision.")],
    as_json: AsJson = False,
) -> None:
    """Reopen a finding or a blocker, or restore a revision that was undone."""
    _give_verdict(project, as_json, action="reopen", id=repo_relative(project, id))


def undo(
    project: "ProjectContext",
    id: Annotated[
        str, Argument(help="A revision, a finding or a blocker; or the source of a link.")
    ],
    target: Annotated[str | None, Argument(help="The target of that link.")] = None,
    as_json: AsJson = False,
) -> None:
    """Undo a revision, or the last verdict on a link, a finding or a blocker."""
    if target is None:
        _give_verdict(project, as_json, action="undo", id=repo_relative(project, id))
    else:
        _give_verdict(project, as_json, action="undo", **_link_ends(project, id, target))


def keep(project: "ProjectContext", suggestion: Suggestion, as_json: AsJson = False) -> None:
    """Keep what a hook suggested, as a private note."""
    with project.open() as memory:
        note = memory.keep(suggestion)
    _show_note(note, as_json)


def discard(project: "ProjectContext", suggestion: Suggestion, as_json: AsJson = False) -> None:
    """Discard what a hook suggested or overheard, for good."""
    with project.open() as memory:
        memory.discard(suggestion)
    _show_note(None, as_json)


def share(
    project: "ProjectContext",
    note: Annotated[str, Argument(help="A private note or a suggestion.")],
    as_json: AsJson = False,
) -> None:
    """Share a private note or a suggestion with the project. It gets a new id."""
    with project.open() as memory:
        shared = memory.share(note)
    _show_note(shared, as_json)


SUBCOMMANDS = (accept, reject, revise, resolve, dismiss, reopen, undo, keep, discard, share)


def _link_ends(project: "ProjectContext", source: str, target: str) -> dict[str, str]:
    return {"source": repo_relative(project, source), "target": repo_relative(project, target)}


def _give_verdict(project: "ProjectContext", as_json: bool, **fields: object) -> None:
    """Apply the `Verdict` that has these fields, and print what it changed."""
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view, reply_view
    from fourfold_services.format import replies
    from fourfold_services.runtime import review as verdicts

    verdict = verdicts.Verdict.parse(fields)
    with project.open() as memory:
        done = verdicts.review(memory, verdict, "person")
        if as_json:
            terminal.show_json([replies.compact_json(done)])
            return
        known = reply_view.mentioned_notes(memory, [*done.links, *done.revisions, *done.findings])
    if verdict.action in ("undo", "reopen") and done == verdicts.Reviewed():
        terminal.show("Taken back.")
    terminal.show(
        *(notes_view.link_with_source(link, known) for link in done.links),
        *(notes_view.revision(revision, known) for revision in done.revisions),
        *(notes_view.finding(finding, known) for finding in done.findings),
    )


def _show_note(note: "Brief | None", as_json: bool) -> None:
    """Print the note that a suggestion became, which is None if it was discarded."""
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view
    from fourfold_services.format import replies

    if as_json:
        terminal.show_json([{"note": note and replies.compact_json(note)}])
    else:
        terminal.show(notes_view.brief(note) if note else "Discarded.")
