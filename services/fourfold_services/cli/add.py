"""`fourfold add`: stores one note."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import DOMAINS, AsJson, Private

if TYPE_CHECKING:
    from fourfold.schema.domains.declaration import Domain
    from fourfold_services.runtime.project import ProjectContext


def add(
    project: "ProjectContext",
    domain: Annotated[
        str, Argument(help=f"One of {DOMAINS}.", autocompletion=choices.completer(choices.domains))
    ],
    content: Annotated[str, Argument(help="The note's text, or - to read it from stdin.")],
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The note's title. The default is its first line.")
    ] = None,
    kind: Annotated[
        str | None,
        Option(metavar="NAME", help="The kind of note, such as decision, incident or convention."),
    ] = None,
    at: Annotated[
        str | None, Option(metavar="DATE", help="When it happened. The default is now.")
    ] = None,
    ref: Annotated[
        str | None,
        Option(
            "--ref",
            metavar="REF",
            help="A sha, ADR number or ticket key. Reusing one updates that note.",
        ),
    ] = None,
    status: Annotated[
        str | None, Option(metavar="WORD", help="The note's status, such as accepted or dropped.")
    ] = None,
    attribute: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="An attribute, such as service=orders. Repeatable; a repeated name makes a list.",
        ),
    ] = None,
    keyword: Annotated[
        list[str] | None, Option(metavar="WORD", help="A word to find the note by. Repeatable.")
    ] = None,
    tag: Annotated[
        list[str] | None, Option(metavar="WORD", help="A tag to filter by. Repeatable.")
    ] = None,
    context: Annotated[
        str | None, Option(metavar="TEXT", help="A line of background for the note.")
    ] = None,
    private: Private = False,
    as_json: AsJson = False,
) -> None:
    """Store one note, and print what it links to, revises and conflicts with."""
    from fourfold.schema import domains
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import reply_view
    from fourfold_services.format import replies

    declared = domains.DOMAINS[one_of(domains.DOMAINS, "DOMAIN", domain)]
    fields = {
        "domain": declared.name,
        "content": _read_stdin() if content == "-" else content,
        "title": title,
        "kind": kind,
        "at": at,
        "ref": ref,
        "status": status,
        "attributes": _parse_attributes(declared, attribute or ()),
        "keywords": keyword,
        "tags": tag,
        "context": context,
        "private": private,
    }
    draft = project.draft("cli", fields)
    with project.open(create=True) as memory:
        added = memory.add(draft)
        if as_json:
            terminal.show_json([replies.compact_json(added)])
        else:
            known = reply_view.mentioned_notes(memory, [*added.revisions, *added.findings])
            terminal.show(*reply_view.added_note(added, known))
    terminal.notify(*added.notices)


def _read_stdin() -> str:
    from fourfold import InputError
    from fourfold.text.encodings import decode_text
    from fourfold_services.cli import terminal

    try:
        decoded = decode_text(sys.stdin.buffer.read())
    except InputError as error:
        raise InputError(f"stdin: {error}") from None
    terminal.notify(decoded.notice and f"stdin: {decoded.notice}")
    return decoded.text


def _parse_attributes(domain: "Domain", pairs: Sequence[str]) -> dict[str, str | list[str]]:
    from fourfold import InputError

    given: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise InputError(f"--attribute: write NAME=VALUE, not {pair!r}")
        given.setdefault(name, []).append(value)
    lists = {name for name, declared in domain.attributes.items() if declared.holds == "texts"}
    return {
        name: values if name in lists or len(values) > 1 else values[0]
        for name, values in given.items()
    }
