"""The command for people, teams and services: subject."""

from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

from fourfold_services.cli.options import AsJson, one_of
from fourfold_services.format.wording import short

if TYPE_CHECKING:
    from fourfold.model.captures import Subject
    from fourfold_services.runtime.project import ProjectContext

_NAMES = {"list": (), "add": ("NAME",), "merge": ("NAME", "INTO"), "split": ("NAME", "NEW")}


def subject(
    workspace: "ProjectContext",
    action: Annotated[str, Argument(help="One of those above.")],
    names: Annotated[list[str] | None, Argument(help="Names, aliases or ids.")] = None,
    type: Annotated[str | None, Option(help="person, team or service.")] = None,
    alias: Annotated[list[str] | None, Option(help="Another name for it. Repeatable.")] = None,
    note: Annotated[
        list[str] | None, Option(help="A note that goes with the new subject. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Name, merge and split the people, teams and services that notes are about.

    \b
    list                 subjects, and the mentions that are unconfirmed
    add NAME             make a subject, or give it a --type or an --alias
    merge NAME INTO      make the first an alias of the second
    split NAME NEW       part a new subject from one, with each --alias and --note
    """
    from fourfold import InputError
    from fourfold.model.captures import SubjectType
    from fourfold_services.cli import notes_view, reply_view, terminal
    from fourfold_services.format import replies

    given, wanted = names or [], _NAMES[one_of(_NAMES, "ACTION", action)]
    if len(given) != len(wanted):
        raise InputError(f"subject {action} takes {' and '.join(wanted) or 'no name'}")
    if (
        (type and action != "add")
        or (note and action != "split")
        or (alias and action in ("list", "merge"))
    ):
        raise InputError(f"subject {action} does not take that flag: see `fourfold subject --help`")
    with workspace.open(create=action == "add") as memory:
        if action == "add":
            chosen = one_of(get_args(SubjectType), "--type", type) if type else None
            found = [memory.name_subject(given[0], chosen, alias or ())]
        elif action == "merge":
            found = [memory.merge_subjects(*given)]
        elif action == "split":
            found = [memory.split_subject(given[0], given[1], alias or (), note or ())]
        else:
            found = memory.subjects()
        doubts = memory.mentions() if action == "list" else []
        if as_json:
            subjects = [one.model_dump(mode="json") for one in found]
            terminal.show_json(
                [{"subjects": subjects, "unconfirmed": [*map(replies.lean, doubts)]}]
            )
            return
        known = reply_view.names(memory, doubts)
    terminal.show(*map(terminal.line, [*map(_described, found)] or ["No subjects."]))
    if doubts:
        terminal.show("", "Unconfirmed; settle each with `fourfold review accept NOTE SUBJECT`:")
    for link in doubts:
        hop = notes_view.link(link, link.source, known)
        terminal.show(notes_view.mention(link.source, known), notes_view.indented(hop))


def _described(one: "Subject") -> str:
    also = f", also {', '.join(one.aliases)}" if one.aliases else ""
    return f"{short(one.id)} {one.name}{f' ({one.type})' if one.type else ''}{also}"
