"""The entry point of the `fourfold` command, and the list of its commands.

To add a command, write `cli/NAME.py` with a function `NAME(project, ...)` and put NAME in
`SECTIONS`. The function's docstring is its help. If the module also has `SUBCOMMANDS`, a tuple of
such functions, they become its subcommands, and `NAME` runs when none is given.
"""

import gc
import io
import keyword
import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperGroup, TyperOption

from fourfold_services.cli.options import command

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter

#: The commands under each heading of `fourfold --help`, in order.
SECTIONS = {
    "Ask": ("why", "search", "show", "list", "context", "check", "ui"),
    "Add notes": ("ingest", "pull", "capture", "hold", "add", "event", "import"),
    "Review and correct": ("review", "findings", "revisions", "subject", "tune", "refine", "score"),
    "Forget": ("tend", "dream", "purge"),
    "Set up": ("demo", "init", "trust"),
    "Serve and share": ("serve", "token", "deliveries", "sync", "export"),
    "Maintain": ("status", "doctor", "backup", "reindex"),
}
_NAMES = [name for names in SECTIONS.values() for name in names]


class _SectionedGroup(TyperGroup):
    """The top-level command, whose help lists the commands under the headings of `SECTIONS`."""

    def list_commands(self, ctx: "Context") -> list[str]:
        return [name for name in _NAMES if name in self.commands]

    def format_commands(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        width = max(map(len, _NAMES))
        for heading, names in SECTIONS.items():
            rows = [(name.ljust(width), self.commands[name].short_help or "") for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


class _SubcommandGroup(TyperGroup):
    """A command with subcommands, whose flags may come before or after the subcommand's name."""

    def parse_args(self, ctx: "Context", args: list[str]) -> list[str]:
        takes_value = {
            flag
            for one in (self, *self.commands.values())
            for parameter in one.params
            if isinstance(parameter, TyperOption) and not parameter.is_flag
            for flag in parameter.opts
        }
        # The first word that is neither a flag nor a flag's value is the subcommand. Moved to the
        # front, it gets all the flags.
        at = 0
        while at < len(args) and args[at].startswith("-"):
            at += 2 if args[at] in takes_value else 1
        return super().parse_args(ctx, [*args[at : at + 1], *args[:at], *args[at + 1 :]])


def build(only: str | None = None) -> typer.Typer:
    """Build the Typer application.

    If `only` is a command's name, just that command is imported and built. Building them all
    would slow down every start, including a server's handshake.
    """
    app = typer.Typer(
        cls=_SectionedGroup,
        add_completion=only not in _NAMES,
        no_args_is_help=True,
        rich_markup_mode=None,
        # Rich's tracebacks can print local variables, and a password may be one.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_fourfold)
    for name in [only] if only in _NAMES else _NAMES:
        _register(app, name)
    return app


def _register(app: typer.Typer, name: str) -> None:
    module = import_module(f"{__package__}.{name}{'_' * keyword.iskeyword(name)}")
    function = getattr(module, name, None) or getattr(module, f"{name}_")
    if not hasattr(module, "SUBCOMMANDS"):
        app.command(name, short_help=_summary(function))(command(function))
        return
    group = typer.Typer(cls=_SubcommandGroup, subcommand_metavar="[COMMAND [ARGS]...]")
    group.callback(invoke_without_command=True)(command(function))
    for one in module.SUBCOMMANDS:
        group.command(one.__name__.rstrip("_"), short_help=_summary(one))(command(one))
    app.add_typer(group, name=name, short_help=_summary(function))


def _summary(function: Callable[..., None]) -> str:
    """The first paragraph of the docstring. Typer's own summary would cut it short."""
    return " ".join((function.__doc__ or "").partition("\n\n")[0].split())


def main() -> None:
    # The matrices are small, and more threads would spin on cores that the agent needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Cached notes hold no reference cycles, so frequent garbage collection would be wasted work.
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
    """A project's memory: requirements, code, architecture and infrastructure in one graph.

    New here? Try `fourfold demo`, then `fourfold init` and `fourfold ingest` in a repository.
    `fourfold COMMAND --help` explains a command and its flags.
    """
