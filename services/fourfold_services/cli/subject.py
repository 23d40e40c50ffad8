"""`fourfold subject`: manages the people, teams and services that notes are about."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import AsJson
from fourfold_services.format.wording import short_id

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold.model.captures import Subject
    from fourfold.model.records import Link
    from fourfold_services.runtime.project import ProjectContext


def subject(project: "ProjectContext", as_json: AsJson = False) -> None:
    """List, add, merge and split the people, teams and services that notes are about.

    With no subcommand, it lists them.
    """
    list_(project, as_json)


def list_(project: "ProjectContext", as_json: AsJson = False) -> None:
    """List the subjects, and the mentions of them that are not confirmed yet."""
    with project.open() as memory:
        _show(memory, memory.subjects(), as_json, unconfirmed=memory.mentions())


def add(
    project: "ProjectContext",
    name: Annotated[str, Argument(help="The subject's name.")],
    type: Annotated[
        str | None,
        Option(
            "--type",
            metavar="TYPE",
            help="person, team or service.",
            autocompletion=choices.completer(choices.subject_types),
        ),
    ] = None,
    alias: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name for it. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create a subject, or give one a type or an alias.

    Older notes that name it are linked to it.
    """
    checked_type = one_of(choices.subject_types(), "--type", type) if type else None
    with project.open(create=True) as memory:
        _show(memory, [memory.name_subject(name, checked_type, alias or ())], as_json)


def merge(
    project: "ProjectContext",
    name: Annotated[str, Argument(help="The subject that becomes an alias: a name, alias or id.")],
    into: Annotated[str, Argument(help="The subject that stays.")],
    as_json: AsJson = False,
) -> None:
    """Make one subject an alias of another.

    The first one's id, and any token that is limited to it, then stand for the second.
    """
    with project.open() as memory:
        _show(memory, [memory.merge_subjects(name, into)], as_json)


def split(
    project: "ProjectContext",
    name: Annotated[str, Argument(help="The subject to split: a name, alias or id.")],
    new: Annotated[str, Argument(help="The new subject's name.")],
    alias: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="An alias that moves to the new subject. Repeatable."),
    ] = None,
    note: Annotated[
        list[str] | None,
        Option("--note", metavar="NOTE", help="A note that moves to the new subject. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Split a new subject off an existing one.

    Splitting off a name that was merged gives it its old id back.
    """
    with project.open() as memory:
        _show(memory, [memory.split_subject(name, new, alias or (), note or ())], as_json)


SUBCOMMANDS = (list_, add, merge, split)


def _show(
    memory: "MemoryAPI",
    subjects: Sequence["Subject"],
    as_json: bool,
    unconfirmed: Sequence["Link"] = (),
) -> None:
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import notes_view, reply_view
    from fourfold_services.format import replies

    if as_json:
        rows = [one.model_dump(mode="json") for one in subjects]
        terminal.show_json(
            [{"subjects": rows, "unconfirmed": [*map(replies.compact_json, unconfirmed)]}]
        )
        return
    terminal.show(*map(terminal.line, [*map(_describe, subjects)] or ["No subjects."]))
    if unconfirmed:
        known = reply_view.mentioned_notes(memory, unconfirmed)
        terminal.show("", "Unconfirmed; settle each with `fourfold review accept NOTE SUBJECT`:")
        terminal.show(*(notes_view.link_with_source(link, known) for link in unconfirmed))


def _describe(one: "Subject") -> str:
    also = f", also {', '.join(one.aliases)}" if one.aliases else ""
    return f"{short_id(one.id)} {one.name}{f' ({one.type})' if one.type else ''}{also}"
