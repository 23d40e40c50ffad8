"""Decides which notes get a page in the vault, and keeps the pages up to date."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fourfold import InputError
from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold.model.records import Finding, Link, Note
from fourfold.model.replies import Detail
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold_services.config.settings import expand_user
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.sources.notes.vault import ORIGINAL_ID
from fourfold_services.vault.folder import VaultChanges, VaultFolder


def export(memory: MemoryAPI, folder: str | Path) -> VaultChanges:
    """Write every shared note, and remove the pages of those that are erased or suppressed."""
    vault = VaultFolder(expand_user(folder))
    _refresh(memory, vault, add=True)
    return vault.outcome


def write_promoted(memory: MemoryAPI, folder: str | Path) -> list[str]:
    """Like `export`, but add pages only for promoted notes. Errors are returned as notices.

    A token that sees only part of the project writes nothing, as its pages would lack the rest.
    """
    try:
        purged, vault = [*memory.purged(), *memory.withdrawn()], VaultFolder(expand_user(folder))
        statuses = memory.standings(["promoted", "suppressed"])
        hidden = [*purged, *(s.id for s in statuses if s.stage == "suppressed")]
        if any(map(vault.has, hidden)):
            _refresh(memory, vault, add=False)  # Other pages may name or quote the hidden notes.
        promoted = [status.id for status in statuses if status.stage == "promoted"]
        vault.write([note for note in memory.get(promoted) if _is_public(note)])
    except AccessError:
        return []
    except (OSError, InputError) as error:
        return [f"The vault was not brought up to date: {error}"]
    return list(dict.fromkeys(vault.outcome.notices))


def _refresh(memory: MemoryAPI, vault: VaultFolder, *, add: bool) -> None:
    records = defaultdict(list)
    for line in memory.export():
        records[str(line["record"])].append(line)
    for id in (*(str(line["id"]) for line in records["tombstone"]), *memory.withdrawn()):
        vault.remove(id)
    notes, wanted = {note.id: note for note in _details(records)}, []
    for note in notes.values():
        # A note that was ingested from a page must not be written back as a second page.
        copy = any(id in notes or vault.has(id) for id in note.strings(ORIGINAL_ID))
        if copy or not _is_public(note):
            vault.withdraw(note.id)
        elif add or vault.has(note.id):
            wanted.append(note)
    vault.write(wanted)


def _is_public(note: Note) -> bool:
    aside = note.kind in ASIDE_KINDS and note.kind != "subject"
    return not (note.private or aside or note.stage == "suppressed")


def _details(records: Mapping[str, list[Any]]) -> Iterable[Detail]:
    """Yield each note as `Memory.get` would, from one export instead of a read for each note."""
    parts: dict[str, dict[str, list[object]]] = defaultdict(
        lambda: {"history": [], "revisions": [], "links": [], "findings": []}
    )
    for name, part in (("version", "history"), ("revision", "revisions")):
        for line in records[name]:
            parts[line["note"]][part].append(line)
    for link in map(Link.model_validate, records["link"]):
        for end in link.ends:
            parts[end]["links"].append(link)
    for finding in map(Finding.model_validate, records["finding"]):
        for id in {finding.note, *finding.against}:
            parts[id]["findings"].append(finding)
    for line in records["note"]:
        own = parts[line["id"]]
        yield Detail.model_validate(line | own | {"history": own["history"][:-1]})


def remove_withdrawn(memory: MemoryAPI, project: ProjectContext) -> list[str]:
    """Remove the pages of restricted tickets from the configured vault.

    It is cheap if there are none.
    """
    if not (project.settings.vault and project.local):
        return []
    try:
        if withdrawn := memory.withdrawn():
            vault = VaultFolder(expand_user(project.settings.vault))
            if any(map(vault.has, withdrawn)):
                _refresh(memory, vault, add=False)
    except AccessError:
        return []
    except (OSError, InputError) as error:
        return [f"The vault may still hold restricted tickets: {error}"]
    return []


def follow(memory: MemoryAPI, project: ProjectContext) -> list[str]:
    """Update the configured vault.

    Call it after anything that can promote, hide or erase a note.
    """
    folder = project.settings.vault
    # A caller with a token may belong to another project, and so must not write the server's vault.
    return write_promoted(memory, folder) if folder and project.local else []
