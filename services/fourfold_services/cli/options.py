"""The flags that several commands share, and the wrapper that makes a function a command."""

import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Exit, Option

from fourfold_services.cli import choices

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext

DOMAINS = "requirements, code, architecture or infrastructure"
NOTE = "Name a note by its id, the id's first digits, its ref or its file's path."

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsOf = Annotated[
    str | None, Option(metavar="DATE", help="Answer as things stood at the end of this day, UTC.")
]
Limit = Annotated[int, Option(min=1, metavar="N", help="Print at most this many.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print what would happen, and change nothing.")]
Private = Annotated[
    bool, Option("--private", help="Only you see it, until `fourfold review share NOTE`.")
]
Thread = Annotated[
    str | None, Option(metavar="NAME", help="The thread of work. The default is the git branch.")
]
DomainFilter = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"Only notes in this domain: {DOMAINS}.",
        autocompletion=choices.completer(choices.domains),
    ),
]
KindFilter = Annotated[
    list[str] | None, Option(metavar="NAME", help="Only notes of this kind. Repeatable.")
]
TagFilter = Annotated[
    list[str] | None, Option(metavar="WORD", help="Only notes with this tag. Repeatable.")
]
After = Annotated[str | None, Option(metavar="DATE", help="Only notes from this date on.")]
Before = Annotated[str | None, Option(metavar="DATE", help="Only notes up to this date.")]

#: These commands say for themselves which settings are ignored for lack of trust.
_REPORT_TRUST_THEMSELVES = ("doctor", "init", "trust")


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Wrap a function whose first parameter is a `ProjectContext` as a Typer command.

    The command gains the flags that choose the store. An expected error becomes one line on stderr
    and exit status 1.
    """

    def run(
        *,
        invocation: Context,
        store: Annotated[
            str | None,
            Option(metavar="FILE|URL", help="The store: a file, neo4j://host or a service's URL."),
        ] = None,
        project: Annotated[
            str | None, Option(metavar="NAME", help="The project within the store.")
        ] = None,
        model: Annotated[
            str | None,
            Option(metavar="NAME", help="The embedding model: a name, a folder or none."),
        ] = None,
        root: Annotated[
            Path | None,
            Option(
                metavar="FOLDER",
                help="The repository whose settings and store to use. The default is the one "
                "that holds $CLAUDE_PROJECT_DIR, or else the current folder.",
            ),
        ] = None,
        **own: Any,
    ) -> None:
        if invocation.invoked_subcommand:  # Typer calls a group's function before its subcommand.
            return

        from fourfold import FourfoldError
        from fourfold_services.runtime.project import ProjectContext

        try:
            context = ProjectContext.find(root, store=store, project=project, model=model)
            if context.ignored and function.__name__ not in _REPORT_TRUST_THEMSELVES:
                from fourfold_services.cli.terminal import notify

                notify(context.trust_notice)
            function(context, **own)
        except BrokenPipeError:
            raise
        except (FourfoldError, OSError, UnicodeEncodeError) as error:
            from fourfold_services.cli.terminal import print_error

            # Python reads invalid bytes in an argument as surrogates, which cannot be encoded.
            undecoded = isinstance(error, UnicodeEncodeError)
            print_error("an argument is not valid UTF-8" if undecoded else str(error))
            raise Exit(1) from None

    # Typer reads the flags from the signature: the function's own, and then the shared ones.
    _, *own = inspect.signature(function).parameters.values()
    *shared, _ = inspect.signature(run).parameters.values()
    run.__dict__["__signature__"] = inspect.Signature([*own, *shared])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    run.__doc__ = function.__doc__
    return run


def repo_relative(project: "ProjectContext", given: str) -> str:
    """Turn a path from the current folder into one from the repository's root, as notes store it.

    Anything that is not a path, such as an id or a question, is returned unchanged.
    """
    with suppress(OSError):  # A question can be too long for a file's name.
        path = Path(given)
        # A bare word that happens to name a folder is still a word.
        exists = path.is_file() or ("/" in given and path.exists())
        if exists or given.startswith(("/", "./", "../")):
            whole = os.path.normpath(path.absolute())
            return inside if (inside := project.relative_path(whole)) != whole else given
    return given
