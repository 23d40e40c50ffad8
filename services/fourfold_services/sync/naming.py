"""Agrees with other clones on the repository's name, which is part of its notes' ids.

The name that was shared first wins, and a clone that has another moves its notes to it.
"""

from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from fourfold.memory import MemoryAPI
from fourfold.model.repositories import Repository
from fourfold_services.runtime.identify import identify
from fourfold_services.runtime.repository_evidence import RepositoryEvidence

_SHARED = TypeAdapter(list[Repository])


def read(text: str) -> list[Repository]:
    """Parse the shared list of repositories.

    A damaged one reads as empty, and is then rewritten.
    """
    try:
        return _SHARED.validate_json(text or "[]")
    except ValidationError:
        return []


def write(shared: Sequence[Repository]) -> str:
    return _SHARED.dump_json(list(shared), exclude_defaults=True).decode()


def agree_on_name(
    memory: MemoryAPI,
    evidence: RepositoryEvidence,
    shared: Sequence[Repository],
    *,
    has_pages: bool,
) -> tuple[Repository, list[Repository]]:
    """Return this repository under the agreed name, and the list of repositories to share."""
    own = identify(memory, evidence)
    taken = {name for one in memory.repositories() if one.name != own.name for name in one.names}
    free = [one for one in shared if one.name not in taken]
    named = [one for one in free if not set(one.names).isdisjoint(evidence.remote_names)]
    theirs = next(iter(named or [one for one in free if evidence.shares_history(one)]), None)
    # An earlier release shared no list, and every clone used its remote's name.
    unlisted = has_pages and not shared and evidence.remote_names and evidence.name not in taken
    name = theirs.name if theirs else evidence.name if unlisted else own.name
    names = dict.fromkeys((*own.names, *(theirs.names if theirs else ())))
    aliases = tuple(alias for alias in names if alias != name and alias not in taken)
    own = memory.register(own.but(name=name, aliases=aliases))
    entry = Repository(name=name, aliases=own.aliases, roots=own.roots)
    return own, [entry if one is theirs else one for one in shared] + [entry] * (theirs is None)
