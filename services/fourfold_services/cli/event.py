"""`fourfold event`: reports a deploy, incident, test result or usage figure."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.choices import one_of
from fourfold_services.cli.deliveries import process_locally
from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold_services.runtime.project import ProjectContext


def _event_types() -> list[str]:
    from fourfold_services.sources.events.providers import PROVIDERS

    return list(PROVIDERS["generic"].handlers)


def _flag(help: str, metavar: str = "TEXT") -> object:
    return Option(metavar=metavar, help=help, show_default=False)


def event(
    project: "ProjectContext",
    type: Annotated[
        str,
        Argument(
            help="deploy, incident, test, usage, feedback or config.", autocompletion=_event_types
        ),
    ],
    title: Annotated[str, Argument(help="What happened, in one line.", show_default=False)] = "",
    service: Annotated[
        str, _flag("The service. For a deploy, the default is the repository's name.", "NAME")
    ] = "",
    environment: Annotated[
        str, _flag("The environment. For a deploy, the default is production.", "NAME")
    ] = "",
    sha: Annotated[
        str, _flag("The commit that was deployed or tested. The default is HEAD.", "COMMIT")
    ] = "",
    version: Annotated[str, _flag("The version that was deployed.")] = "",
    status: Annotated[
        str,
        _flag(
            "For a deploy: succeeded, failed or rollback. For an incident: open, update or "
            "resolved. For a test: passed or failed.",
            "WORD",
        ),
    ] = "",
    severity: Annotated[str, _flag("An incident's severity, such as sev1.", "WORD")] = "",
    branch: Annotated[
        str, _flag("The branch that was tested, if not the default one.", "NAME")
    ] = "",
    path: Annotated[list[str] | None, _flag("A file that was tested. Repeatable.", "FILE")] = None,
    requirement: Annotated[
        str, _flag("The requirement that usage or feedback is about.", "REF")
    ] = "",
    metric: Annotated[str, _flag("What was measured.")] = "",
    value: Annotated[str, _flag("The figure that was measured.")] = "",
    text: Annotated[str, _flag("A longer description.")] = "",
    id: Annotated[str, _flag("The event's own id. Reusing one updates the same note.")] = "",
    at: Annotated[str, _flag("When it happened. The default is now.", "TIME")] = "",
    url: Annotated[str, _flag("Where to read more.", "ADDRESS")] = "",
    as_json: AsJson = False,
) -> None:
    """Report a deploy, an incident, a test result or a usage figure.

    An incident or a config change needs a title or --text, and a later step of an incident needs
    its --id. A test needs --status. Usage and feedback need --metric and --value, or --text.
    """
    from fourfold import InputError
    from fourfold_services.cli import terminal
    from fourfold_services.git.commands import output_or_none
    from fourfold_services.sources.events.providers import PROVIDERS
    from fourfold_services.webhooks.receiving import receive

    type = one_of(PROVIDERS["generic"].handlers, "type", type.lower())
    if type in ("deploy", "test") and project.checkout:
        revision = f"{sha or 'HEAD'}^{{commit}}"
        sha = (
            output_or_none(project.root, "rev-parse", "--verify", "--end-of-options", revision)
            or sha
        )
    if type == "deploy" and project.repo:
        service = service or project.repo.rpartition("/")[2]
    what = {"type": type, "id": id, "at": at, "title": title, "text": text, "status": status}
    where = {"service": service, "environment": environment, "repo": project.repo, "url": url}
    code = {"version": version, "sha": sha, "branch": branch}
    figures = {"severity": severity, "requirement": requirement, "metric": metric, "value": value}
    paths = [project.relative_path(one) for one in path or ()]
    form = {**what, **where, **code, **figures, "paths": paths}
    body = {name: given for name, given in form.items() if given}
    with project.open(create=True) as memory:
        later_step = type == "incident" and (status or "open").lower() != "open"
        warning = _unknown_note_notice(memory, id if later_step else requirement)
        receipt, _ = receive(memory, project.settings, PROVIDERS["generic"], {}, body)
        processed, notices = process_locally(project, memory, [receipt.id])
    if failed := next((one for one in processed if one.fate == "failed"), None):
        raise InputError(f"delivery {receipt.id} is stored, but failed: {failed.reason}")
    outcome = "recorded" if processed else "duplicate" if receipt.duplicate else "stored"
    if as_json:
        terminal.show_json([{"delivery": receipt.id, "status": outcome}])
    else:
        verb = {"stored": "Sent", "recorded": "Recorded", "duplicate": "Already had"}[outcome]
        terminal.show(terminal.line(f"{verb} the {type} event (delivery {receipt.id})."))
    terminal.notify(warning, *notices)


def _unknown_note_notice(memory: "MemoryAPI", name: str | None) -> str | None:
    """A warning if no note has this name. It is no error, since the note may arrive later."""
    from fourfold import InputError, NotFoundError

    try:
        memory.get([name] if name else [])
    except InputError as error:
        if isinstance(error, NotFoundError):
            return f"No note is called {name} so far: check the spelling."
    return None
