"""The command that gives and takes access to the service: token."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold_services.cli.options import DOMAINS, AsJson, one_of

if TYPE_CHECKING:
    from fourfold import Memory
    from fourfold.admin.hosting import Grant
    from fourfold_services.runtime.project import ProjectContext


def token(
    workspace: "ProjectContext",
    action: Annotated[str, Argument(help="One of those above.")],
    name: Annotated[
        str | None, Argument(help="Who holds it: a person's address, or a job.")
    ] = None,
    read_only: Annotated[bool, Option("--read-only", help="It cannot write.")] = False,
    domain: Annotated[list[str] | None, Option(help=f"Only {DOMAINS}. Repeatable.")] = None,
    subject: Annotated[
        list[str] | None, Option(help="With --read-only, only notes about it. Repeatable.")
    ] = None,
    expires: Annotated[str | None, Option(metavar="DATE", help="Its last day.")] = None,
    as_json: AsJson = False,
) -> None:
    """Create, list and revoke the service's bearer tokens.

    \b
    create NAME       print a new token for this project, once
    list              list the tokens of every project in the store
    revoke ID|NAME    end one token, or all of a name in this project
    """
    from fourfold import InputError
    from fourfold.admin.hosting import Host
    from fourfold.model.access import Access
    from fourfold.model.times import end_of
    from fourfold.model.vocabulary import DOMAIN_NAMES
    from fourfold_services.cli import terminal

    action = one_of(("create", "list", "revoke"), "ACTION", action)
    if (name is None) != (action == "list"):
        raise InputError(f"token {action} takes {'no' if name else 'a'} name")
    if action != "create" and (read_only or domain or subject or expires):
        raise InputError("--read-only, --domain, --subject and --expires go with create")
    if subject and not read_only:
        raise InputError("--subject: only a token with --read-only can be limited to subjects")
    if workspace.service:
        raise InputError("token needs the store itself: run it where the service runs")
    domains = tuple(dict.fromkeys(one_of(DOMAIN_NAMES, "--domain", d) for d in domain or ()))
    try:
        until = end_of(expires) if expires else None
    except ValueError as error:
        raise InputError(f"--expires: {error}") from None
    with workspace.open(create=action == "create") as memory:
        if action == "create":
            access = Access(read_only, domains or DOMAIN_NAMES, _subjects(memory, subject or []))
            grant, secret = Host(memory).create(name or "", access, until)
            if as_json:
                terminal.show_json([grant.model_dump(mode="json") | {"token": secret}])
            else:
                terminal.show(secret)
            terminal.notify(f"{_described(grant)}. Only its hash is kept, so copy it now.")
            return
        grants = Host(memory).revoke(name) if name else Host(memory).grants()
    if as_json:
        terminal.show_json([{"tokens": [grant.model_dump(mode="json") for grant in grants]}])
    else:
        terminal.show(*map(terminal.line, [*map(_described, grants)] or ["No tokens."]))


def _subjects(memory: "Memory", names: list[str]) -> tuple[str, ...]:
    return tuple(memory.subject(name).id for name in names)


def _described(grant: "Grant") -> str:
    from fourfold.model.vocabulary import DOMAIN_NAMES

    access = grant.access
    every = len(access.domains) == len(DOMAIN_NAMES)
    parts = [
        f"{grant.id} {grant.name}: {'reads' if access.read_only else 'reads and writes'} "
        f"{'every domain' if every else ', '.join(access.domains)} of project {grant.project}",
        access.subjects and f"only about {', '.join(access.subjects)}",
        grant.expires and f"until {grant.expires:%Y-%m-%d}",
        grant.revoked and f"revoked on {grant.revoked:%Y-%m-%d}",
    ]
    return "; ".join(part for part in parts if isinstance(part, str))
