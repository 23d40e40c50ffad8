"""The name under which a store keeps the notes of a checkout or a folder.

A fork shares its history with another repository, so history alone never makes two one. Where the
signs are unclear they stay apart: that doubles notes, while joining them would overwrite some.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from fourfold.errors import AccessError, StoreError
from fourfold.model.repositories import Repository
from fourfold_services.git.remotes import same_path, usual_form
from fourfold_services.runtime.repository_evidence import RepositoryEvidence

if TYPE_CHECKING:
    from fourfold import Memory


def look_up(memory: "Memory", seen: RepositoryEvidence) -> str:
    """For the start of a command. A checkout that the store has seen as it is costs one read."""
    try:
        known = memory.repositories()
    except AccessError:
        return seen.name  # The service knows its aliases.
    for one in known:
        if one.places.get(seen.place) == seen.name and one.roots:
            return one.name
    found = _recognise(known, seen)
    with suppress(AccessError, StoreError):  # Whoever can only read still gets the name.
        memory.register(found)
    return found.name


def identify(memory: "Memory", seen: RepositoryEvidence) -> Repository:
    """Record what the checkout shows now, and join what the store has of it under other names."""
    return memory.register(_recognise(memory.repositories(), seen))


def _recognise(known: Sequence[Repository], seen: RepositoryEvidence) -> Repository:
    named = sorted(
        (r for r in known if _has_its_remote(r, seen)), key=lambda r: r.name != seen.name
    )
    rest = [one for one in known if one not in named]
    placed = [one for one in rest if _was_here(one, seen)]
    if named:
        # The checkout has left these for another remote, and takes their notes along.
        placed = [one for one in placed if not seen.other_checkouts(one) or "/" not in one.name]
    rest = [one for one in rest if one not in placed and seen.place not in one.places]
    alike = [one for one in rest if (one.inferred or not (named or placed)) and _is_it(one, seen)]
    alike.sort(key=lambda one: (bool(seen.other_checkouts(one)), seen.name != one.name))
    same = [*named, *placed, *alike[:1], *(one for one in alike[1:] if one.inferred)]
    taken = {name for one in known if one not in same for name in one.names}
    name = same[0].name if same else _free(seen.name, taken)
    rooted = any(one.roots and not one.inferred and seen.shares_history(one) for one in same)
    others = (*(one.name for one in same), seen.name, *seen.remote_names)
    aliases = tuple(alias for alias in others if alias != name and alias not in taken)
    places = {seen.place: seen.name}
    if seen.source and not any(seen.source in one.places for one in known):
        places[seen.source] = ""
    return seen.record(name, with_roots=not rooted).but(aliases=aliases, places=places)


def _has_its_remote(known: Repository, seen: RepositoryEvidence) -> bool:
    names = {*known.names, *map(usual_form, known.names)}
    return not names.isdisjoint(seen.remote_names)


def _was_here(known: Repository, seen: RepositoryEvidence) -> bool:
    """Whether it is the same clone under a new remote, or a clone of the same local repository."""
    if (before := known.places.get(seen.place)) is None:
        return seen.source in known.places and (not known.roots or seen.shares_history(known))
    if before == seen.name or seen.home:
        return True
    if "/" in before and known.roots and not seen.shares_history(known):
        return False  # Another repository was cloned into this folder.
    # Two clones of one template that were each given a remote of their own are two repositories.
    renamed = {name for name in seen.other_checkouts(known) if "/" in name} - {before, known.name}
    return not seen.remote_names or all(same_path(name, seen.name) for name in renamed)


def _is_it(known: Repository, seen: RepositoryEvidence) -> bool:
    """For a repository that the store has seen neither under this remote nor in this folder."""
    elsewhere = bool(seen.other_checkouts(known)) and not seen.home
    if known.inferred and seen.has_neighbour(known) and not same_path(known.name, seen.name):
        return False
    if not known.tips:
        return not elsewhere and _is_it_without_commits(known, seen)
    remotes = [name for name in known.names if "/" in name]
    if seen.checkout and not set(remotes).isdisjoint(seen.checkout.other_remotes):
        return seen.home and seen.committed(known)  # A fork names its upstream as another remote.
    if seen.home and (seen.name in known.names or seen.committed(known)):
        return True
    if not seen.shares_history(known):
        return False
    if any(same_path(name, seen.name) for name in remotes):
        return True
    if bool(remotes) != bool(seen.remote_names) and _last(known.name) == _last(seen.name):
        return seen.continues(known) or seen.committed(known)
    if elsewhere:
        return False
    if seen.name in known.names or seen.committed(known) or known.tips == seen.tips:
        return True
    repointed = known.inferred and seen.was_cloned_from(known)
    return (seen.home or repointed) and seen.continues(known)


def _is_it_without_commits(known: Repository, seen: RepositoryEvidence) -> bool:
    if seen.has_files_of(known):
        return True
    if known.folder or (known.files and (not known.inferred or seen.name != known.name)):
        return False
    folder = seen.checkout.main_root.name if seen.checkout else seen.root.name
    return seen.home or known.name in (folder, seen.name)


def _free(name: str, taken: set[str]) -> str:
    names = (name if number == 1 else f"{name}~{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _last(name: str) -> str:
    return name.rpartition("/")[2].lower()
