"""The command that checks a change: check."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from fourfold_services.cli.options import AsJson, Limit, one_of

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_FORMATS = ("text", "markdown", "json", "sarif")
#: 1 is an error and 2 a wrong flag, and a CI job must be able to tell those from a finding.
_FAILED = 3


def check(
    workspace: "ProjectContext",
    range: Annotated[
        str | None,
        Argument(help="BASE...HEAD, BASE..HEAD or BASE. By default, since the default branch."),
    ] = None,
    format: Annotated[str, Option(help=f"One of {', '.join(_FORMATS)}.")] = "text",
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="TYPE",
            help="Exit with 3 if the diff touches an open finding of this type: conflict, "
            "orphaned_decision, stale_code, any or none. Repeatable.",
        ),
    ] = None,
    limit: Limit = 30,
    as_json: AsJson = False,
) -> None:
    """Print the decisions, requirements, caveats and findings that bear on a change."""
    from fourfold import InputError
    from fourfold_services.check import prose, report, sarif
    from fourfold_services.check.diff import Diff
    from fourfold_services.cli import terminal

    format = one_of(_FORMATS, "--format", format.lower())
    failing = report.failing_types(fail_on or ())
    if not workspace.checkout:
        raise InputError(f"{workspace.root} is not in a git repository, so it has no diff")
    diff = Diff.of(workspace.root, range)
    files = diff.files()
    with workspace.open() as memory:
        made = report.report(memory, diff, files, failing, limit)
    if as_json or format in ("json", "sarif"):
        value = sarif.sarif(made) if format == "sarif" else made.model_dump(mode="json")
        # The same JSON, in which a runner's log finds no `##[command]`.
        terminal.show_text(json.dumps(value).replace("##", "#\\u0023") + "\n")
    else:
        terminal.show_text(prose.markdown(made) if format == "markdown" else prose.text(made))
    terminal.notify(*made.notices)
    if made.failed:
        raise Exit(_FAILED)
