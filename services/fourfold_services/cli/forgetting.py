"""The commands that keep a memory lean: tend, dream and purge."""

import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option, confirm

from fourfold_services.cli.asking import as_stored
from fourfold_services.cli.options import AsJson, one_of
from fourfold_services.format.wording import count

if TYPE_CHECKING:
    from fourfold import Memory
    from fourfold_services.runtime.project import ProjectContext

_ACTIONS = ("list", "use", "pin", "unpin", "suppress", "restore")

DryRun = Annotated[bool, Option("--dry-run", help="Say what would happen, and change nothing.")]


def tend(
    workspace: "ProjectContext",
    action: Annotated[str, Argument(help="One of those above.")] = "list",
    what: Annotated[list[str] | None, Argument(help="What the action takes.")] = None,
    context: Annotated[str, Option(metavar="TEXT", help="The task that they were used in.")] = "",
    as_json: AsJson = False,
) -> None:
    """List the notes that are fading, or keep, hide or bring back some.

    \b
    list                  what is stale, in review or in dispute
    list STAGE...         what is promoted, pinned, archived, suppressed and so on
    use NOTE...           report that they were of use
    pin|unpin NOTE...     keep them from fading, or let them fade
    suppress NOTE...      keep them out of searches, paths and packs
    restore NOTE...       bring them back from suppression or the archive
    """
    from fourfold import InputError
    from fourfold_services.cli import forgetting_view, terminal

    if one_of(_ACTIONS, "ACTION", action) == "list":
        _list(workspace, what or [], as_json)
        return
    if not what:
        raise InputError(f"tend {action} takes one note or more: see `fourfold tend --help`")
    with workspace.open() as memory:
        act = {
            "use": partial(memory.use, context=context),
            "pin": partial(memory.pin, pinned=True),
            "unpin": partial(memory.pin, pinned=False),
            "suppress": partial(memory.suppress),
            "restore": partial(memory.restore),
        }[action]
        notes = act([as_stored(workspace, name) for name in what])
        _follow(memory, workspace)
    if as_json:
        terminal.show_json([{"notes": [note.model_dump(mode="json") for note in notes]}])
    else:
        terminal.show(*map(forgetting_view.standing, notes))


def _list(workspace: "ProjectContext", names: list[str], as_json: bool) -> None:
    from fourfold.errors import AccessError
    from fourfold.model.records import NoteStage
    from fourfold_services.cli import forgetting_view, terminal

    known: tuple[NoteStage, ...] = get_args(NoteStage)
    stages = [one_of(known, "STAGE", name) for name in names]
    with workspace.open() as memory:
        notes = memory.standings(stages) if stages else memory.standings()
        try:
            queued = () if stages else memory.dream(apply=False).queued
        except AccessError:  # A limited token may list its notes, but cannot dream.
            queued = ()
    if as_json:
        lists = {"notes": notes, "queued": queued}
        terminal.show_json([{k: [x.model_dump(mode="json") for x in v] for k, v in lists.items()}])
    else:
        blocks = [*map(forgetting_view.standing, notes), *forgetting_view.disputes(queued)]
        terminal.show(*blocks or [f"No note is {' or '.join(stages) or 'fading or in dispute'}."])


def dream(
    workspace: "ProjectContext",
    id: Annotated[str | None, Argument(help="With --undo, a dream other than the last.")] = None,
    dry_run: DryRun = False,
    undo: Annotated[bool, Option("--undo", help="Take a dream back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Merge duplicates, settle contradictions, promote what is used and archive what is not."""
    from fourfold import InputError
    from fourfold_services.cli import forgetting_view, terminal

    if (id and not undo) or (undo and dry_run):
        raise InputError("give --dry-run, or --undo with or without a dream's id, or neither")
    with workspace.open() as memory:
        report = memory.undream(id) if undo else memory.dream(apply=not dry_run)
        if not dry_run:
            _follow(memory, workspace)
    changes = count(len(report.steps), "change")
    if undo:
        summary = f"Undid {changes} of dream {report.id}."
    elif report.id:
        summary = f"Dream {report.id} made {changes}; `fourfold dream --undo` takes it back."
    else:
        summary = f"A dream would make {changes}." if report.steps else "Nothing to change."
    if as_json:
        terminal.show_json([report.model_dump(mode="json")])
    else:
        terminal.show(*forgetting_view.dream(report, summary))


def purge(
    workspace: "ProjectContext",
    notes: Annotated[list[str], Argument(help="Ids, refs or paths.")],
    dry_run: DryRun = False,
    yes: Annotated[
        bool, Option("--yes", help="Do not ask first. Needed without a terminal.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Erase notes for good, with every quote of them. There is no undo."""
    from fourfold import InputError, NotFoundError
    from fourfold_services.cli import forgetting_view, terminal
    from fourfold_services.hooks import cache

    names = [as_stored(workspace, name) for name in notes]
    with workspace.open() as memory:
        if not (yes or dry_run):
            doomed = memory.purge(names, apply=False).erased
            if not sys.stdin.isatty():
                raise InputError(
                    f"this would erase {count(len(doomed), 'note')} for good, and there is no "
                    "terminal to ask on: pass --yes, or --dry-run to see what would go"
                )
            with suppress(NotFoundError):  # An id that is not here has no title to show.
                terminal.notify(*(f"{note.id} {note.name}" for note in memory.get(names)))
            confirm(f"Erase {count(len(doomed), 'note')} for good?", abort=True, err=True)
        report = memory.purge(names, apply=not dry_run)
        # Said before anything else can fail, since it cannot be taken back.
        if as_json:
            terminal.show_json([report.model_dump(mode="json")])
        else:
            terminal.show(*forgetting_view.purge(report))
        if report.applied and report.erased:
            cache.clear(workspace.root)
            _follow(memory, workspace)
            memory.catch_up(wait=False)


def _follow(memory: "Memory", workspace: "ProjectContext") -> None:
    from fourfold_services.cli import terminal
    from fourfold_services.vault import follow

    terminal.notify(*follow(memory, workspace))
