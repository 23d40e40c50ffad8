"""Takes and restores backups. A backup is a SQLite store, whichever kind it was taken from."""

import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from fourfold.errors import InputError, StoreError
from fourfold.memory import MemoryAPI, context_of
from fourfold.model import times
from fourfold.model.entries import Passage
from fourfold.schema.keys import keys_of
from fourfold.stores.damage import ADVICE, DamagedError
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages, versions_of
from fourfold.stores.records import Change, NoteWrite, Stamped
from fourfold.stores.sqlite import SqliteStore
from fourfold.transfer.exports.merging import merge_project
from fourfold.upgrades.running import upgrade_store

#: Set while a project is being restored, so that an interrupted restore can be run again.
RESTORING = "unfinished restore"
_LINKS = 5_000

Contents = dict[str, int]
"""How many notes each project has."""


def back_up(memory: MemoryAPI, file: Path, *, only: bool = False) -> Contents:
    """Copy the whole store and the viewer's personal notes, or `only` the memory's project.

    The file appears whole or not at all.
    """
    if file.exists():
        raise InputError(f"{file} exists, and a backup replaces nothing: name a new file")
    ctx = context_of(memory)
    store = ctx.store
    if only and ctx.project not in store.projects():
        raise InputError(f"the store has no project named {ctx.project}")
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
            temporary = Path(folder, file.name)
            if isinstance(store, SqliteStore) and not only:
                store.copy_to(temporary)
            with closing(SqliteStore(temporary)) as backup:
                if only or not isinstance(store, SqliteStore):
                    for project in [ctx.project] if only else store.projects():
                        with store.snapshot(project) as snapshot:
                            _copy_project(snapshot, backup, project)
                for personal in [] if only else ctx.personal_contexts():
                    if personal.store is not store:
                        merge_project(personal.store, backup, personal.project)
                contents = _check_and_count(backup, "the store")
            with temporary.open("r+b") as stream:
                os.fsync(stream.fileno())
            temporary.replace(file)
    except DamagedError as error:  # Its message would name the temporary file, which is gone.
        raise DamagedError(f"the store is damaged, so nothing was copied; {ADVICE}") from error
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}") from None
    return contents


def restore(memory: MemoryAPI, file: Path, *, only: bool = False) -> Contents:
    """Copy a backup's projects, or `only` the memory's, into projects that have no notes yet."""
    ctx = context_of(memory)
    store = ctx.store
    with _open_copy(file) as backup:
        contents = _check_and_count(backup, str(file))
        if only and ctx.project not in contents:
            raise InputError(f"{file} has no project named {ctx.project}")
        contents = {ctx.project: contents[ctx.project]} if only else contents
        for project in contents:
            used = store.ids(project, "", 1) or store.tombstones(project)
            if used and not store.state(project, RESTORING):
                raise InputError(
                    f"the project {project} already has notes here: restore into a new store, or "
                    f"merge with `fourfold export --store {file} --project {project}` "
                    "and `fourfold import`"
                )
        for project in contents:
            store.commit(project, Change(state={RESTORING: "yes"}))
        for project in contents:
            _copy_project(backup, store, project)
        for project in contents:
            store.commit(project, Change(state={RESTORING: None}))
    return contents


@contextmanager
def _open_copy(file: Path) -> Iterator[SqliteStore]:
    """Open a copy of a backup, since opening a store writes files beside it and may upgrade it."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "backup")
        try:
            shutil.copyfile(file, copy)
            if (log := file.with_name(f"{file.name}-wal")).exists():
                shutil.copyfile(log, f"{copy}-wal")
            if not copy.stat().st_size:
                raise InputError(f"{file} is empty")
            with closing(SqliteStore(copy)) as backup:
                upgrade_store(backup, times.now)
                yield backup
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None
        except StoreError as error:
            raise StoreError(str(error).replace(str(copy), str(file))) from error


def _check_and_count(backup: Store, name: str) -> Contents:
    if damage := backup.check_integrity("").damaged:
        raise StoreError(f"{name} is damaged, so nothing was copied: {damage[0]}")
    return {project: len(backup.ids(project)) for project in backup.projects()}


def _copy_project(source: Store, target: Store, project: str) -> None:
    """Copy one project. Running this again finishes an interrupted copy.

    State that the target already has is kept, since a token may have been revoked after the backup.
    """
    for page in pages(source, project, source.arrivals(project)):
        target.commit(project, _change_for_notes(source, project, page))
    here = set(target.ids(project))
    links = (link for link in source.all_links(project) if here >= link.ends)
    while batch := list(islice(links, _LINKS)):
        target.commit(project, Change(links=batch))
    counts = Counter(source.vocabulary(project))
    counts.subtract(target.vocabulary(project))
    own = target.state(project, "")
    rest = Change(
        word_counts={key: lack for key, lack in counts.items() if lack},
        findings=source.findings(project, None),
        state={key: value for key, value in source.state(project, "").items() if key not in own},
        queued=list(source.queued(project)),
        erased=source.tombstones(project),
    )
    target.commit(project, rest)


def _change_for_notes(source: Store, project: str, page: Sequence[Stamped]) -> Change:
    entries = [stamped.entry for stamped in page]
    versions, change = versions_of(source, project, entries), Change()
    passages: dict[str, list[Passage]] = defaultdict(list)
    for passage in source.passages(project, list(versions), None):
        passages[passage.note].append(passage)
        if passage.vector:
            change.vectors[passage.note, passage.id] = passage.vector
    change.notes = [NoteWrite(e, keys_of(e), versions[e.id], passages[e.id]) for e in entries]
    return change
