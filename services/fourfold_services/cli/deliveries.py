"""`fourfold deliveries`: lists webhook deliveries, and replays or discards failed ones."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold.model.deliveries import ParsedDelivery
    from fourfold_services.runtime.project import ProjectContext


def deliveries(
    project: "ProjectContext",
    ids: Annotated[
        list[str] | None,
        Argument(
            help="The failed deliveries to replay or discard. The default is all of them.",
            show_default=False,
        ),
    ] = None,
    replay: Annotated[
        bool, Option("--replay", help="Process the failed deliveries again.")
    ] = False,
    discard: Annotated[bool, Option("--discard", help="Delete the failed deliveries.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the webhook deliveries that failed or were skipped, and replay failed ones."""
    from fourfold import InputError
    from fourfold_services.cli import terminal

    if (replay and discard) or (ids and not (replay or discard)):
        raise InputError("give either --replay or --discard")
    with project.open() as memory:
        chosen = memory.replay(ids or (), discard=discard) if replay or discard else []
        _, notices = process_locally(project, memory, chosen if replay else [])
        inbox = memory.deliveries()
    done = {"discarded" if discard else "replayed": chosen} if replay or discard else {}
    if as_json:
        failed = [one.model_dump(mode="json", exclude={"body", "domains"}) for one in inbox.failed]
        counts = {
            "counts": inbox.tally.fates,
            "reasons": inbox.tally.reasons,
            "waiting": inbox.waiting,
        }
        terminal.show_json([{"failed": failed, **counts, **done}])
    else:
        totals = {name: len(some) for name, some in done.items()} | inbox.tally.fates
        totals |= {"waiting": inbox.waiting, "failed": len(inbox.failed)}
        rows = [
            f"Deliveries: {', '.join(f'{n:,} {name}' for name, n in totals.items())}.",
            *(f"{n:,} passed over, {why}" for why, n in sorted(inbox.tally.reasons.items())),
            *(
                f"{d.id} failed ({d.provider} {d.event}, {d.received:%Y-%m-%d %H:%M}): {d.error}"
                for d in inbox.failed
            ),
        ]
        terminal.show(*map(terminal.line, rows))
    terminal.notify(*notices)


def process_locally(
    project: "ProjectContext", memory: "MemoryAPI", ids: list[str]
) -> tuple[list["ParsedDelivery"], list[str]]:
    """Turn stored deliveries into notes now, since a store may have no server to do it.

    A service does that itself, with its own settings, so then this does nothing. Returns the
    processed deliveries, and notices for the user.
    """
    from fourfold_services.webhooks.worker import process_deliveries

    if project.service or not ids:
        return [], []
    return process_deliveries(memory, project.settings, ids), memory.catch_up(wait=False)
