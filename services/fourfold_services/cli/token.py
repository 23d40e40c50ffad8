"""`fourfold token`: manages the access tokens of the team service."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli import choices
from fourfold_services.cli.choices import one_of
from fourfold_services.cli.options import DOMAINS, AsJson

if TYPE_CHECKING:
    from fourfold.admin.hosting import Grant
    from fourfold.memory import MemoryAPI
    from fourfold_services.runtime.project import ProjectContext


def token(project: "ProjectContext", as_json: AsJson = False) -> None:
    """Create, list and revoke the team service's access tokens.

    With no subcommand, it lists them. It needs the store itself, so run it where the service runs.
    """
    list_(project, as_json)


def create(
    project: "ProjectContext",
    name: Annotated[
        str,
        Argument(
            help="Who holds it: a person's email address, or a job. This is the author of what "
            "the token writes, and the owner of its private notes."
        ),
    ],
    read_only: Annotated[
        bool, Option("--read-only", help="The token cannot write, not even a verdict or a use.")
    ] = False,
    domain: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"The token reads and writes only this domain: {DOMAINS}. Repeatable.",
            autocompletion=choices.completer(choices.domains),
        ),
    ] = None,
    subject: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="With --read-only, the token sees only the notes that are confirmed to be "
            "about this subject. Repeatable.",
        ),
    ] = None,
    expires: Annotated[
        str | None,
        Option(metavar="DATE", help="The token's last day. By default it does not expire."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create a token for this project, and print it once. Only its hash is stored."""
    from fourfold import InputError
    from fourfold.admin.hosting import Host
    from fourfold.model.access import Access
    from fourfold.model.times import end_of
    from fourfold_services.cli import terminal

    if subject and not read_only:
        raise InputError("--subject: only a token with --read-only can be limited to subjects")
    domains = tuple(dict.fromkeys(one_of(choices.domains(), "--domain", d) for d in domain or ()))
    try:
        until = end_of(expires) if expires else None
    except ValueError as error:
        raise InputError(f"--expires: {error}") from None
    with _open_store(project, create=True) as memory:
        subject_ids = tuple(memory.subject(one).id for one in subject or ())
        access = Access(read_only, domains or choices.domains(), subject_ids)
        grant, secret = Host(memory).create(name, access, until)
    if as_json:
        terminal.show_json([grant.model_dump(mode="json") | {"token": secret}])
    else:
        terminal.show(secret)
    terminal.notify(f"{_describe(grant)}. Only its hash is kept, so copy it now.")


def list_(project: "ProjectContext", as_json: AsJson = False) -> None:
    """List the tokens of every project in the store."""
    from fourfold.admin.hosting import Host

    with _open_store(project) as memory:
        _show(Host(memory).grants(), as_json)


def revoke(
    project: "ProjectContext",
    name: Annotated[
        str,
        Argument(help="A token's id, or a holder's name for all of their tokens in this project."),
    ],
    as_json: AsJson = False,
) -> None:
    """Revoke tokens, from the next request on."""
    from fourfold.admin.hosting import Host

    with _open_store(project) as memory:
        _show(Host(memory).revoke(name), as_json)


SUBCOMMANDS = (create, list_, revoke)


def _open_store(project: "ProjectContext", create: bool = False) -> "MemoryAPI":
    from fourfold import InputError

    if project.service:
        raise InputError("token needs the store itself: run it where the service runs")
    return project.open(create=create)


def _show(grants: Sequence["Grant"], as_json: bool) -> None:
    from fourfold_services.cli import terminal

    if as_json:
        terminal.show_json([{"tokens": [grant.model_dump(mode="json") for grant in grants]}])
    else:
        terminal.show(*map(terminal.line, [*map(_describe, grants)] or ["No tokens."]))


def _describe(grant: "Grant") -> str:

    access = grant.access
    every = len(access.domains) == len(choices.domains())
    parts = [
        f"{grant.id} {grant.name}: {'reads' if access.read_only else 'reads and writes'} "
        f"{'every domain' if every else ', '.join(access.domains)} of project {grant.project}",
        access.subjects and f"only about {', '.join(access.subjects)}",
        grant.expires and f"until {grant.expires:%Y-%m-%d}",
        grant.revoked and f"revoked on {grant.revoked:%Y-%m-%d}",
    ]
    return "; ".join(part for part in parts if isinstance(part, str))
