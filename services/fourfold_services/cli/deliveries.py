"""The commands for events: event and deliveries."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson, one_of

if TYPE_CHECKING:
    from fourfold import Memory
    from fourfold.model.deliveries import ParsedDelivery
    from fourfold_services.runtime.project import ProjectContext


def _flag(help: str, metavar: str = "TEXT") -> object:
    return Option(metavar=metavar, help=help, show_default=False)


def event(
    workspace: "ProjectContext",
    type: Annotated[str, Argument(help="deploy, incident, test, usage, feedback or config.")],
    title: Annotated[str, Argument(help="What happened, in a line.", show_default=False)] = "",
    service: Annotated[str, _flag("The service concerned.", "NAME")] = "",
    environment: Annotated[str, _flag("A deploy's is production by default.", "NAME")] = "",
    sha: Annotated[str, _flag("The commit deployed or tested. Default: HEAD.", "COMMIT")] = "",
    version: Annotated[str, _flag("The version deployed.")] = "",
    status: Annotated[str, _flag("Such as failed, passed or resolved.", "WORD")] = "",
    severity: Annotated[str, _flag("An incident's, such as sev1.", "WORD")] = "",
    branch: Annotated[str, _flag("The branch tested, if not the default one.", "NAME")] = "",
    path: Annotated[list[str] | None, _flag("A file that was tested. Repeatable.", "FILE")] = None,
    requirement: Annotated[str, _flag("The requirement that it is about.", "REF")] = "",
    metric: Annotated[str, _flag("What was measured.")] = "",
    value: Annotated[str, _flag("The figure.")] = "",
    text: Annotated[str, _flag("More about it.")] = "",
    id: Annotated[str, _flag("Its own id. Sent again, it is the same note.")] = "",
    at: Annotated[str, _flag("When it happened. Default: now.", "TIME")] = "",
    url: Annotated[str, _flag("Where to read more.", "ADDRESS")] = "",
    as_json: AsJson = False,
) -> None:
    """Report a deploy, an incident, a test result or a usage figure."""
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.git.commands import ask
    from fourfold_services.sources.events.providers.generic import GENERIC
    from fourfold_services.webhooks.receiving import receive

    type = one_of(GENERIC.handlers, "type", type.lower())
    if type in ("deploy", "test") and workspace.checkout:
        revision = f"{sha or 'HEAD'}^{{commit}}"
        sha = ask(workspace.root, "rev-parse", "--verify", "--end-of-options", revision) or sha
    if type == "deploy" and workspace.repo:
        service = service or workspace.repo.rpartition("/")[2]
    what = {"type": type, "id": id, "at": at, "title": title, "text": text, "status": status}
    where = {"service": service, "environment": environment, "repo": workspace.repo, "url": url}
    code = {"version": version, "sha": sha, "branch": branch}
    figures = {"severity": severity, "requirement": requirement, "metric": metric, "value": value}
    paths = [workspace.from_root(one) for one in path or ()]
    form = {**what, **where, **code, **figures, "paths": paths}
    body = {name: given for name, given in form.items() if given}
    with workspace.open(create=True) as memory:
        later_step = type == "incident" and (status or "open").lower() != "open"
        doubt = _unknown(memory, id if later_step else requirement)
        receipt, _ = receive(memory, workspace.settings, GENERIC, {}, body)
        fared, notices = _read_here(workspace, memory, [receipt.id])
    if failed := next((reading for reading in fared if reading.fate == "failed"), None):
        raise InputError(f"delivery {receipt.id} is stored, but failed: {failed.reason}")
    outcome = "recorded" if fared else "duplicate" if receipt.duplicate else "stored"
    if as_json:
        terminal.show_json([{"delivery": receipt.id, "status": outcome}])
    else:
        said = {"stored": "Sent", "recorded": "Recorded", "duplicate": "Already had"}[outcome]
        terminal.show(terminal.line(f"{said} the {type} event (delivery {receipt.id})."))
    terminal.notify(doubt, *notices)


def _unknown(memory: "Memory", name: str | None) -> str | None:
    """The event is sent all the same: it may have overtaken the note that it is about."""
    from fourfold import InputError, NotFoundError

    try:
        memory.get([name] if name else [])
    except InputError as error:
        if isinstance(error, NotFoundError):
            return f"No note is called {name} so far: check the spelling."
    return None


def deliveries(
    workspace: "ProjectContext",
    ids: Annotated[
        list[str] | None, Argument(help="Failed deliveries. Default: all.", show_default=False)
    ] = None,
    replay: Annotated[bool, Option("--replay", help="Read the failed ones again.")] = False,
    discard: Annotated[bool, Option("--discard", help="Delete the failed ones.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the webhook deliveries that failed or were skipped, and replay the failed ones."""
    from fourfold import InputError
    from fourfold_services.cli import terminal

    if (replay and discard) or (ids and not (replay or discard)):
        raise InputError("give either --replay or --discard")
    with workspace.open() as memory:
        chosen = memory.replay(ids or (), discard=discard) if replay or discard else []
        _, notices = _read_here(workspace, memory, chosen if replay else [])
        bag = memory.deliveries()
    done = {"discarded" if discard else "replayed": chosen} if replay or discard else {}
    if as_json:
        failed = [one.model_dump(mode="json", exclude={"body", "domains"}) for one in bag.failed]
        counts = {"counts": bag.tally.fates, "reasons": bag.tally.reasons, "waiting": bag.waiting}
        terminal.show_json([{"failed": failed, **counts, **done}])
    else:
        totals = {name: len(some) for name, some in done.items()} | bag.tally.fates
        totals |= {"waiting": bag.waiting, "failed": len(bag.failed)}
        rows = [
            f"Deliveries: {', '.join(f'{count:,} {name}' for name, count in totals.items())}.",
            *(f"{count:,} passed over, {why}" for why, count in sorted(bag.tally.reasons.items())),
            *(
                f"{d.id} failed ({d.provider} {d.event}, {d.received:%Y-%m-%d %H:%M}): {d.error}"
                for d in bag.failed
            ),
        ]
        terminal.show(*map(terminal.line, rows))
    terminal.notify(*notices)


def _read_here(
    workspace: "ProjectContext", memory: "Memory", ids: list[str]
) -> tuple[list["ParsedDelivery"], list[str]]:
    """A service reads its deliveries itself, by its own settings. A store may have no server."""
    from fourfold_services.webhooks.worker import file

    if workspace.service or not ids:
        return [], []
    return file(memory, workspace.settings, ids), memory.catch_up(wait=False)
