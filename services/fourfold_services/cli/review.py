"""`fourfold review`: lists what is waiting for a verdict, and gives verdicts."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.options import NOTE, AsJson, Limit, repo_relative

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold.model.replies import Brief
    from fourfold.model.verdicts import Given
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
Seen = Annotated[
    str | None,
    Option(
        metavar="STATE",
        help="Refuse the verdict unless this still holds: a state such as proposed or open, or "
        "what the queue printed.",
    ),
]
Skip = Annotated[int, Option(min=0, metavar="N", help="Leave out the first N.")]
Suggestion = Annotated[str, Argument(help="The suggestion's id, or its first digits.")]


def review(
    project: "ProjectContext",
    topic: Annotated[
        str | None,
        Option(metavar="NAME", help="Only this: finding, dispute, suggestion, link or subject."),
    ] = None,
    effect: Annotated[
        str | None,
        Option(metavar="NAME", help="Only what changes a warning or an answer, or is minor."),
    ] = None,
    type: Annotated[
        str | None, Option("--type", metavar="TYPE", help="Only links or findings of this type.")
    ] = None,
    words: Annotated[
        str, Option(metavar="TEXT", help="Only items with these in a title, path, ref or id.")
    ] = "",
    group: Annotated[
        str | None, Option(metavar="ID", help="Only this group, with one verdict for it.")
    ] = None,
    limit: Limit = 20,
    skip: Skip = 0,
    as_json: AsJson = False,
) -> None:
    """List what is waiting for your verdict, or give one.

    With no subcommand, it prints the review queue, with what would change a warning or an answer
    first. Each item comes with the commands that settle it. The web page shows the same queue. No
    judge overrules your verdict.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import queue_view

    filters: dict[str, Any] = {"topic": topic, "effect": effect, "type": type, "words": words}
    with project.open() as memory:
        queue = memory.agenda(**filters, group=group, limit=limit, skip=skip)
    whole = None if skip or any(filters.values()) else group
    if as_json:
        terminal.show_json([queue_view.as_json(queue, whole)])
    else:
        terminal.show(*queue_view.queue(queue, skip, whole))


def history(
    project: "ProjectContext", limit: Limit = 20, skip: Skip = 0, as_json: AsJson = False
) -> None:
    """List the verdicts that were given, newest first, with the command that takes each back."""
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import verdicts_view

    with project.open() as memory:
        found = memory.verdicts(limit=limit, skip=skip)
    if as_json:
        terminal.show_json([found.model_dump(mode="json")])
    else:
        terminal.show(*verdicts_view.history(found, skip))


def accept(
    project: "ProjectContext",
    source: Source,
    target: Target,
    type: LinkType = None,
    reason: Reason = None,
    seen: Seen = None,
    as_json: AsJson = False,
) -> None:
    """Accept a link, add one, or change its type.

    A link of type conflicts_with from a requirement raises a finding. To confirm that a note is
    about a subject, give the note and then the subject.
    """
    ends = _link_ends(project, source, target)
    _give_verdict(project, as_json, action="accept", type=type, reason=reason, seen=seen, **ends)


def reject(
    project: "ProjectContext",
    source: Source,
    target: Target,
    type: LinkType = None,
    reason: Reason = None,
    seen: Seen = None,
    as_json: AsJson = False,
) -> None:
    """Reject a link, so that it does not come back."""
    ends = _link_ends(project, source, target)
    _give_verdict(project, as_json, action="reject", type=type, reason=reason, seen=seen, **ends)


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
    seen: Seen = None,
    as_json: AsJson = False,
) -> None:
    """Mark a finding as resolved, or end a blocker."""
    cited = [repo_relative(project, name) for name in evidence or ()]
    id = repo_relative(project, id)
    _give_verdict(project, as_json, action="resolve", id=id, evidence=cited, seen=seen)


def dismiss(
    project: "ProjectContext",
    finding: Annotated[str, Argument(help="The finding's id, or its first digits.")],
    seen: Seen = None,
    as_json: AsJson = False,
) -> None:
    """Dismiss a finding that is wrong or does not matter."""
    _give_verdict(project, as_json, action="dismiss", id=finding, seen=seen)


def group(
    project: "ProjectContext",
    action: Annotated[str, Argument(help="accept or reject; for findings, resolve or dismiss.")],
    id: Annotated[str, Argument(help="The group's id.")],
    seen: Annotated[str, Option(metavar="TEXT", help="What `review --group ID` printed.")],
    limit: Annotated[int, Option(min=1, metavar="N", help="How many items it listed.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Give one verdict on the items that `fourfold review --group ID` listed."""
    from fourfold_services.runtime.review_groups import settle_group

    with project.open() as memory:
        _show_given(memory, settle_group(memory, id, action, limit, seen), as_json)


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
        str, Argument(help="A verdict, revision, finding or blocker; or the source of a link.")
    ],
    target: Annotated[str | None, Argument(help="The target of that link.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take back a verdict, or the last one on a link, finding or blocker, or undo a revision."""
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


SUBCOMMANDS = (
    accept,
    reject,
    revise,
    resolve,
    dismiss,
    group,
    reopen,
    history,
    undo,
    keep,
    discard,
    share,
)


def _link_ends(project: "ProjectContext", source: str, target: str) -> dict[str, str]:
    return {"source": repo_relative(project, source), "target": repo_relative(project, target)}


def _give_verdict(project: "ProjectContext", as_json: bool, **fields: object) -> None:
    """Apply the `Verdict` that has these fields, and print what it changed."""
    from fourfold_services.runtime import review as verdicts

    verdict = verdicts.Verdict.parse(fields)
    with project.open() as memory:
        _show_given(memory, verdicts.review(memory, verdict, "person"), as_json)


def _show_given(memory: "MemoryAPI", done: "Given", as_json: bool) -> None:
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view, reply_view, verdicts_view
    from fourfold_services.format import replies

    if as_json:
        terminal.show_json([replies.compact_json(done)])
        return
    known = reply_view.mentioned_notes(memory, [*done.links, *done.revisions, *done.findings])
    rows = [
        *(notes_view.link_with_source(link, known) for link in done.links),
        *(notes_view.revision(revision, known) for revision in done.revisions),
        *(notes_view.finding(finding, known) for finding in done.findings),
        *([verdicts_view.undo_command(done.verdict)] if done.verdict else []),
    ]
    # Only taking back can leave no record to show.
    terminal.show(*rows or ["Taken back."])


def _show_note(note: "Brief | None", as_json: bool) -> None:
    """Print the note that a suggestion became, which is None if it was discarded."""
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view
    from fourfold_services.format import replies

    if as_json:
        terminal.show_json([{"note": note and replies.compact_json(note)}])
    else:
        terminal.show(notes_view.brief(note) if note else "Discarded.")
