"""`fourfold doctor`: checks the set-up and the store, and repairs the store."""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_STYLES = {"ok": "green", "repaired": "green", "warning": "yellow", "problem": "red"}
#: How many of the places where a flaw occurs are printed. `--json` has more.
_PLACES_SHOWN = 3


def doctor(
    project: "ProjectContext",
    repair: Annotated[bool, Option("--repair", help="Repair what is wrong in the store.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the set-up and the store for problems.

    It exits with 1 if a problem is left; a warning does not count. Others may go on writing to the
    store meanwhile.
    """
    from fourfold.admin.flaws import MEANINGS
    from fourfold_services.cli import terminal
    from fourfold_services.doctor import setup, store

    with terminal.progress("`fourfold doctor --repair` does the rest") as progress:
        checks = [*setup.checks(project), *store.checks(project, repair, progress)]
    problems = {check.name for check in checks if check.state == "problem"}
    if as_json:
        rows = [check.model_dump() for check in checks]
        terminal.show_json([{"healthy": not problems, "checks": rows}])
    else:
        for check in checks:
            where = f" ({', '.join(check.where[:_PLACES_SHOWN])})" if check.where else ""
            state = terminal.plain(f"{check.state:9}", _STYLES[check.state])
            terminal.show(state + terminal.line(f"{check.name}: {check.says}{where}"))
    if not repair and "damaged" not in problems and problems & MEANINGS.keys():
        terminal.notify("`fourfold doctor --repair` puts the store right.")
    if problems:
        raise Exit(1)
