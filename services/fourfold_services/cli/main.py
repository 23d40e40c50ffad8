"""The entry point."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from fourfold_services.cli import (
    asking,
    browsing,
    checking,
    deliveries,
    doctoring,
    filling,
    forgetting,
    judging,
    reviewing,
    serving,
    sharing,
    starting,
    subjects,
    tokens,
    trusting,
    upkeep,
    working,
)
from fourfold_services.cli.options import command

_COMMANDS: tuple[Callable[..., None], ...] = (
    starting.demo,
    starting.init,
    trusting.trust,
    filling.ingest,
    asking.why,
    asking.search,
    asking.show,
    working.list_,
    working.context,
    filling.add,
    working.capture,
    working.hold,
    subjects.subject,
    reviewing.findings,
    reviewing.revisions,
    reviewing.review,
    judging.tune,
    judging.refine,
    checking.check,
    forgetting.tend,
    forgetting.dream,
    forgetting.purge,
    sharing.sync,
    serving.serve,
    tokens.token,
    browsing.ui,
    deliveries.event,
    deliveries.deliveries,
    upkeep.status,
    filling.import_,
    upkeep.export,
    upkeep.reindex,
    doctoring.doctor,
    doctoring.backup,
)


def build(only: str | None = None) -> typer.Typer:
    """With the name of a command, just that one: making them all delays a server's handshake."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        # Rich's tracebacks can print local variables, and a password may be one.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_fourfold)
    named = {function.__name__.rstrip("_"): function for function in _COMMANDS}
    for name in [only] if only in named else named:
        summary = (named[name].__doc__ or "").partition("\n\n")[0]
        app.command(name, short_help=" ".join(summary.split()))(command(named[name]))
    return app


def main() -> None:
    # The matrices are small, and more threads would spin on cores that the agent needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Notes hold no cycles, so it is wasted work to look for some among the cached ones often.
    gc.set_threshold(50_000, 20, 20)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal can show every note.
    build(next(iter(sys.argv[1:]), None))(prog_name="fourfold")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"fourfold {version('fourfold')}")
        raise typer.Exit


def _fourfold(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """A project's memory: requirements, code, architecture and infrastructure in one graph."""
