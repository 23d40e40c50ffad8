"""`fourfold trust`: allows the settings in a repository's `fourfold.toml`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def trust(
    project: "ProjectContext",
    revoke: Annotated[bool, Option("--revoke", help="Stop trusting the file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Allow the settings in this repository's fourfold.toml, as they are now.

    Until you do, the file cannot choose a store outside the repository, an LLM, a model, a vault
    or who is let in. If one of those values changes, it is ignored until you allow it again.
    """
    from fourfold_services.cli import terminal
    from fourfold_services.config import settings

    file = project.settings_file
    if revoke:
        file.revoke()
    values = {} if revoke else file.allow()
    allowed = {name: settings.printable_value(name, value) for name, value in values.items()}
    if as_json:
        terminal.show_json([{"file": str(file.path), "allowed": allowed}])
    elif allowed:
        rows = [f"  {name} = {value}" for name, value in allowed.items()]
        terminal.show(*map(terminal.plain, [f"Allowed in {file.path}:", *rows]))
    else:
        outcome = "is no longer trusted" if revoke else "has no setting that needs your trust"
        terminal.show(terminal.line(f"{file.path} {outcome}."))
