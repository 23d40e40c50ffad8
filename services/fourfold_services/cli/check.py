"""`fourfold check`: reports the reasons that a diff undoes, and the notes on its files."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

_FORMATS = ("text", "markdown", "json", "sarif")
#: 1 is an error and 2 a wrong flag, and a CI job must be able to tell those from a finding.
_EXIT_ON_FINDING = 3


def check(
    project: "ProjectContext",
    range: Annotated[
        str | None,
        Argument(
            help="BASE...HEAD compares HEAD with the commit at which it left BASE, as a pull "
            "request does. BASE..HEAD compares the two commits as they are. BASE alone "
            "compares the working tree with the commit at which it left BASE. The default "
            "is the default branch, as BASE."
        ),
    ] = None,
    format: Annotated[
        str,
        Option(
            metavar="NAME", help="text, markdown, json or sarif.", autocompletion=lambda: _FORMATS
        ),
    ] = "text",
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="TYPE",
            help="Exit with 3 if the diff undoes a reason (undone_reason), or touches an open "
            "finding of this type, such as conflict or stale_code. Also takes any, or none (the "
            "default). Repeat it, or use commas.",
            autocompletion=lambda: ("undone_reason", *choices.finding_types(), "any", "none"),
        ),
    ] = None,
    limit: Annotated[
        int,
        Option(
            min=1,
            metavar="N",
            help="Print at most this many notes. Warnings and findings are never left out.",
        ),
    ] = 30,
    as_json: AsJson = False,
) -> None:
    """Warn where a diff undoes a reason, and print the notes and findings that bear on it.

    To undo a reason on purpose, put the "Undoes:" line that the warning gives in a commit message.

    It loads no model, works with a read-only token, and never prints a private note. If an LLM is
    set, that decides the doubtful warnings. A diff of more than 5,000 files is refused.
    """
    from fourfold import InputError
    from fourfold_services.check import prose, report, sarif
    from fourfold_services.check.diff import Diff
    from fourfold_services.cli import terminal

    format = one_of(_FORMATS, "--format", format.lower())
    failing = report.failing_types(fail_on or ())
    if not project.checkout:
        raise InputError(f"{project.root} is not in a git repository, so it has no diff")
    diff = Diff.of(project.root, range)
    files = diff.files()
    with project.open() as memory:
        result = report.report(memory, diff, files, failing, limit, llm=bool(project.llm))
    if as_json or format in ("json", "sarif"):
        value = sarif.sarif(result) if format == "sarif" else result.model_dump(mode="json")
        # The escape keeps the JSON's value, and stops a CI runner from obeying `##[command]`.
        terminal.show_text(json.dumps(value).replace("##", "#\\u0023") + "\n")
    else:
        terminal.show_text(prose.markdown(result) if format == "markdown" else prose.text(result))
    terminal.notify(*result.notices)
    if result.failed:
        raise Exit(_EXIT_ON_FINDING)
