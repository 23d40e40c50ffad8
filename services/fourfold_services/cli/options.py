"""What the commands share: the flags that choose a memory, and one way to fail."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

T = TypeVar("T", bound=str)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Answer as on this date.")]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="At most this many.")]

DOMAINS = "requirements, code, architecture or infrastructure"

_REPORT_TRUST_THEMSELVES = ("doctor", "init", "trust")


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Turns a function whose first parameter is a workspace into a command with its flags."""

    def run(
        *,
        store: Annotated[
            str | None,
            typer.Option(metavar="FILE|URL", help="A file, neo4j://host, or a service's URL."),
        ] = None,
        project: Annotated[
            str | None, typer.Option(metavar="NAME", help="The project within the store.")
        ] = None,
        model: Annotated[
            str | None,
            typer.Option(metavar="NAME", help="The embedding model: a name, a folder or none."),
        ] = None,
        root: Annotated[
            Path | None,
            typer.Option(metavar="FOLDER", help="The repository whose settings and store to use."),
        ] = None,
        **own: Any,
    ) -> None:
        from fourfold import FourfoldError
        from fourfold_services.runtime.project import ProjectContext

        try:
            workspace = ProjectContext.find(root, store=store, project=project, model=model)
            if workspace.ignored and function.__name__ not in _REPORT_TRUST_THEMSELVES:
                from fourfold_services.cli.terminal import notify

                notify(workspace.trust_notice)
            function(workspace, **own)
        except BrokenPipeError:
            raise
        except (FourfoldError, OSError, UnicodeEncodeError) as error:
            from fourfold_services.cli.terminal import complain

            # Python turns such bytes into characters that nothing else will take.
            undecoded = isinstance(error, UnicodeEncodeError)
            complain("an argument is not valid UTF-8" if undecoded else str(error))
            raise typer.Exit(1) from None

    _, *own = inspect.signature(function).parameters.values()
    *shared, _ = inspect.signature(run).parameters.values()
    run.__dict__["__signature__"] = inspect.Signature([*own, *shared])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    run.__doc__ = function.__doc__
    return run


def one_of(choices: Iterable[T], name: str, given: str) -> T:
    """Typer could check choices itself, but `--help` would then wait for the library to load."""
    from fourfold import InputError

    known = {str(choice): choice for choice in choices}
    if given not in known:
        raise InputError(f"{name}: {given!r} is not one of {', '.join(known)}")
    return known[given]
