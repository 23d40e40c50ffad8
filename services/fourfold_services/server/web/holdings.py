"""The name of a project, what its domains hold, and how to fill the empty ones."""

from contextlib import suppress

from fourfold import Memory
from fourfold.errors import AccessError
from fourfold.model.records import Record
from fourfold.model.replies import Health
from fourfold_services.format.gaps import empty_domains
from fourfold_services.server.callers import Caller


class Holdings(Record):
    name: str
    """The project's or, if it has the default name, that of its repositories."""
    notes: dict[str, dict[str, int]]
    """By domain and kind. Domains outside the token are left out."""
    empty: dict[str, str]
    """For each domain that has none of its own kinds of note, the command that would fill it."""


def holdings(caller: Caller, memory: Memory, health: Health) -> Holdings:
    repositories: list[str] = []
    with suppress(AccessError):
        repositories = [repository.name for repository in memory.repositories()]
    is_named = health.project != type(caller.project.settings).model_fields["project"].default
    names = ", ".join(name.rpartition("/")[2] for name in repositories)
    filled = {domain: kinds for domain, kinds in health.notes.items() if kinds}
    empty = empty_domains(filled, next(iter(repositories), None))
    return Holdings(
        name=health.project if is_named else names,
        notes=health.notes,
        empty={domain: command for domain, command in empty.items() if domain in health.notes},
    )
