"""Finds the name under which a store keeps the notes of a checkout or a folder.

A fork shares its history with another repository, so shared history alone never makes two the same.
Where the evidence is unclear they are kept apart. That duplicates notes, whereas merging them
wrongly would overwrite some.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from fourfold.errors import AccessError, StoreError
from fourfold.model.repositories import Repository
from fourfold_services.git.remotes import canonical_name, same_path
from fourfold_services.runtime.repository_evidence import RepositoryEvidence

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI


def look_up(memory: "MemoryAPI", evidence: RepositoryEvidence) -> str:
    """Return the store's name for a checkout, at the start of a command.

    If the store already knows the checkout in its present state, this costs one read.
    """
    try:
        known = memory.repositories()
    except AccessError:
        return evidence.name  # The team service resolves aliases itself.
    for one in known:
        if one.places.get(evidence.place) == evidence.name and one.roots:
            return one.name
    found = _recognise(known, evidence)
    with suppress(AccessError, StoreError):  # A user with read-only access still gets the name.
        memory.register(found)
    return found.name


def identify(memory: "MemoryAPI", evidence: RepositoryEvidence) -> Repository:
    """Record the checkout's present state, and merge any notes that it has under other names."""
    return memory.register(_recognise(memory.repositories(), evidence))


def _recognise(known: Sequence[Repository], evidence: RepositoryEvidence) -> Repository:
    named = sorted(
        (r for r in known if _has_its_remote(r, evidence)), key=lambda r: r.name != evidence.name
    )
    rest = [one for one in known if one not in named]
    placed = [one for one in rest if _is_same_clone(one, evidence)]
    if named:
        # The checkout now has another known remote. Move its earlier notes there, unless other
        # checkouts still use their name.
        placed = [one for one in placed if not evidence.other_checkouts(one) or "/" not in one.name]
    rest = [one for one in rest if one not in placed and evidence.place not in one.places]
    alike = [
        one
        for one in rest
        if (one.inferred or not (named or placed)) and _is_same_repository(one, evidence)
    ]
    alike.sort(key=lambda one: (bool(evidence.other_checkouts(one)), evidence.name != one.name))
    same = [*named, *placed, *alike[:1], *(one for one in alike[1:] if one.inferred)]
    taken = {name for one in known if one not in same for name in one.names}
    name = same[0].name if same else _unused_name(evidence.name, taken)
    rooted = any(one.roots and not one.inferred and evidence.shares_history(one) for one in same)
    others = (*(one.name for one in same), evidence.name, *evidence.remote_names)
    aliases = tuple(alias for alias in others if alias != name and alias not in taken)
    places = {evidence.place: evidence.name}
    if evidence.clone_source and not any(evidence.clone_source in one.places for one in known):
        places[evidence.clone_source] = ""
    return evidence.record(name, with_roots=not rooted).but(aliases=aliases, places=places)


def _has_its_remote(known: Repository, evidence: RepositoryEvidence) -> bool:
    names = {*known.names, *map(canonical_name, known.names)}
    return not names.isdisjoint(evidence.remote_names)


def _is_same_clone(known: Repository, evidence: RepositoryEvidence) -> bool:
    """Whether this is the same clone with a new remote, or a clone of the same local repository."""
    if (before := known.places.get(evidence.place)) is None:
        return evidence.clone_source in known.places and (
            not known.roots or evidence.shares_history(known)
        )
    if before == evidence.name or evidence.owns_store:
        return True
    if "/" in before and known.roots and not evidence.shares_history(known):
        return False  # Another repository was cloned into this folder.
    # Two clones of one template that were each given a remote of their own are two repositories.
    renamed = {name for name in evidence.other_checkouts(known) if "/" in name} - {
        before,
        known.name,
    }
    return not evidence.remote_names or all(same_path(name, evidence.name) for name in renamed)


def _is_same_repository(known: Repository, evidence: RepositoryEvidence) -> bool:
    """Whether this is a known repository that the store has seen under neither this remote nor this
    folder.
    """
    elsewhere = bool(evidence.other_checkouts(known)) and not evidence.owns_store
    if (
        known.inferred
        and evidence.has_neighbour(known)
        and not same_path(known.name, evidence.name)
    ):
        return False
    if not known.tips:
        return not elsewhere and _is_same_without_commits(known, evidence)
    remotes = [name for name in known.names if "/" in name]
    if evidence.checkout and not set(remotes).isdisjoint(evidence.checkout.other_remotes):
        return evidence.owns_store and evidence.made_last_commits_of(
            known
        )  # A fork names its upstream as another remote.
    if evidence.owns_store and (
        evidence.name in known.names or evidence.made_last_commits_of(known)
    ):
        return True
    if not evidence.shares_history(known):
        return False
    if any(same_path(name, evidence.name) for name in remotes):
        return True
    if bool(remotes) != bool(evidence.remote_names) and _base_name(known.name) == _base_name(
        evidence.name
    ):
        return evidence.continues(known) or evidence.made_last_commits_of(known)
    if elsewhere:
        return False
    if (
        evidence.name in known.names
        or evidence.made_last_commits_of(known)
        or known.tips == evidence.tips
    ):
        return True
    repointed = known.inferred and evidence.was_cloned_from(known)
    return (evidence.owns_store or repointed) and evidence.continues(known)


def _is_same_without_commits(known: Repository, evidence: RepositoryEvidence) -> bool:
    if evidence.has_files_of(known):
        return True
    if known.folder or (known.files and (not known.inferred or evidence.name != known.name)):
        return False
    folder = evidence.checkout.main_root.name if evidence.checkout else evidence.root.name
    return evidence.owns_store or known.name in (folder, evidence.name)


def _unused_name(name: str, taken: set[str]) -> str:
    names = (name if number == 1 else f"{name}~{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _base_name(name: str) -> str:
    return name.rpartition("/")[2].lower()
