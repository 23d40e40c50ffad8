"""The commands that check the graph's own work: findings, revisions and review."""

from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

from fourfold_services.cli.asking import as_stored
from fourfold_services.cli.options import AsJson, AsOf, Limit, one_of

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

#: The arguments of the tool that an action's words stand for. The others take an id.
_WORDS = {
    "accept": ("source", "target"),
    "reject": ("source", "target"),
    "revise": ("id", "context"),
}
#: Only the author decides these, so no tool does.
_OWN = ("keep", "discard", "share")


def findings(
    workspace: "ProjectContext",
    state: Annotated[str, Option(help="open, resolved, dismissed or all.")] = "open",
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List conflicts, orphaned decisions and stale code."""
    from fourfold.model.vocabulary import FindingState
    from fourfold_services.cli import notes_view, reply_view, terminal
    from fourfold_services.format import replies

    states: dict[str, FindingState | None] = {name: name for name in get_args(FindingState)}
    states["all"] = None
    wanted = states[one_of(states, "--state", state)]
    with workspace.open() as memory:
        found = memory.findings(wanted, as_of=as_of)
        if as_json:
            terminal.show_json([{"findings": [replies.lean(one) for one in found]}])
            return
        known = reply_view.names(memory, found)
    nothing = f"No {wanted} findings." if wanted else "No findings."
    terminal.show(*[notes_view.finding(one, known) for one in found] or [nothing])


def revisions(
    workspace: "ProjectContext",
    note: Annotated[str | None, Argument(help="Only those of this note.")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List what later evidence has changed in older notes."""
    from fourfold_services.cli import notes_view, reply_view, terminal
    from fourfold_services.format import replies

    with workspace.open() as memory:
        found = memory.revisions(note and as_stored(workspace, note), limit=limit)
        if as_json:
            terminal.show_json([{"revisions": [replies.lean(one) for one in found]}])
            return
        known = reply_view.names(memory, found)
    terminal.show(*[notes_view.revision(one, known) for one in found] or ["No revisions."])


def review(
    workspace: "ProjectContext",
    action: Annotated[str, Argument(help="One of those above.")],
    what: Annotated[list[str], Argument(help="What the action takes.")],
    type: Annotated[str | None, Option(help="The link's type, such as implements.")] = None,
    reason: Annotated[str | None, Option(help="Why the link is right or wrong.")] = None,
    evidence: Annotated[
        list[str] | None, Option(metavar="NOTE", help="What a revision rests on. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Correct a link, a context, a revision or a finding. No judge overrules you.

    \b
    accept SOURCE TARGET              accept, add or retype a link
    reject SOURCE TARGET              reject a link
    revise NOTE TEXT                  add a line to a note's context
    resolve|dismiss|reopen FINDING    settle a finding
    resolve BLOCKER                   end a blocker; --evidence names what ended it
    undo SOURCE TARGET                take back the last verdict on a link
    undo FINDING|BLOCKER              take back the last verdict on it
    undo|reopen REVISION              take a revision back, or restore it
    keep|discard SUGGESTION           settle what a hook suggested
    share NOTE                        let the project see a private note or a suggestion
    """
    from fourfold import InputError
    from fourfold_services.cli import notes_view, reply_view, terminal
    from fourfold_services.format import replies
    from fourfold_services.runtime import review as verdicts

    names = _WORDS.get(one_of((*get_args(verdicts.Action), *_OWN), "ACTION", action), ("id",))
    if action == "undo" and len(what) == 2:
        names = ("source", "target")
    if len(what) != len(names):
        raise InputError(
            f"review {action} takes {' and '.join(names)}: see `fourfold review --help`"
        )
    if action in _OWN:
        _settle_own(workspace, action, what[0], as_json)
        return
    given = {
        name: word if name == "context" else as_stored(workspace, word)
        for name, word in zip(names, what, strict=True)
    }
    cited = [as_stored(workspace, name) for name in evidence or ()]
    verdict = verdicts.Verdict.checked(
        {"action": action, "type": type, "reason": reason, "evidence": cited, **given}
    )
    with workspace.open() as memory:
        done = verdicts.review(memory, verdict, "person")
        if as_json:
            terminal.show_json([replies.lean(done)])
            return
        known = reply_view.names(memory, [*done.links, *done.revisions, *done.findings])
    if action in ("undo", "reopen") and done == verdicts.Reviewed():
        terminal.show("Taken back.")
    for link in done.links:
        hop = notes_view.link(link, link.source, known)
        terminal.show(notes_view.mention(link.source, known), notes_view.indented(hop))
    terminal.show(
        *(notes_view.revision(revision, known) for revision in done.revisions),
        *(notes_view.finding(finding, known) for finding in done.findings),
    )


def _settle_own(workspace: "ProjectContext", action: str, name: str, as_json: bool) -> None:
    from fourfold_services.cli import notes_view, terminal
    from fourfold_services.format import replies

    with workspace.open() as memory:
        note = getattr(memory, action)(name)
    if as_json:
        terminal.show_json([{"note": note and replies.lean(note)}])
    else:
        terminal.show(notes_view.brief(note) if note else "Discarded.")
