"""Moves a store from `.fourfold/` in a working tree to git's common directory.

A server may have the store open meanwhile. So the folder is renamed whole, with SQLite's log and
lock files, and a link takes its place: the server's old and new connections share the same files.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from fourfold.errors import StoreError
from fourfold_services.config import store_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.config.store_files import FILE_NAME, PLAIN_FOLDER, SUFFIXES
from fourfold_services.git.checkout import Checkout


def move_to_default_location(checkout: Checkout, merge: Callable[[Path, Path], None]) -> Path:
    """Move any stores in the working trees to the default location. Returns the file to open.

    `merge(source, target)` copies one store's contents into another.
    """
    destination = store_files.default_store(checkout.root, checkout)
    if not any(_old_folders(checkout, destination)):
        return destination
    # In a read-only checkout, the store is read where it is.
    if not os.access(checkout.common_dir, os.W_OK):
        return (
            destination
            if destination.exists()
            else next(_old_folders(checkout, destination)) / FILE_NAME
        )
    from filelock import FileLock

    with FileLock(checkout.common_dir / "fourfold.lock"):
        for folder in list(_old_folders(checkout, destination)):
            try:
                _move_hook_files(folder, HookFiles(str(folder.parent)))
                _move(checkout, folder, destination, merge)
            except OSError as error:
                raise StoreError(
                    f"{folder}: cannot be moved to {destination.parent}: {error.strerror}"
                ) from None
    return destination


def _old_folders(checkout: Checkout, destination: Path) -> Iterator[Path]:
    """Yield the old store folders.

    One that git tracks is skipped: it came with the clone, so it may hold a stranger's notes or
    link elsewhere.
    """
    for root in dict.fromkeys([checkout.main_root, checkout.root, *_worktrees(checkout)]):
        file = root / PLAIN_FOLDER / FILE_NAME
        with suppress(OSError):
            moved = destination.exists() and file.samefile(destination)
            if file.is_file() and not moved and not store_files.is_tracked(root, file.parent):
                yield file.parent


def _worktrees(checkout: Checkout) -> Iterator[Path]:
    """Yield the worktrees' roots. In a bare repository, each had a store of its own."""
    for pointer in sorted(checkout.common_dir.glob("worktrees/*/gitdir")):
        with suppress(OSError):
            yield (pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).resolve().parent


def _move(
    checkout: Checkout, folder: Path, destination: Path, merge: Callable[[Path, Path], None]
) -> None:
    file = folder / FILE_NAME
    linked = file.resolve() != file
    if (
        linked and not destination.exists()
    ):  # The user keeps the store elsewhere, so link to it there.
        store_files.prepare_folder(destination.parent)
        destination.symlink_to(file.resolve())
        return
    if not linked and _try_rename(folder, destination.parent):
        store_files.exclude(checkout, [PLAIN_FOLDER])
        with suppress(OSError):
            folder.symlink_to(
                os.path.relpath(destination.parent, folder.parent), target_is_directory=True
            )
        return
    store_files.prepare_folder(destination.parent)
    merge(file, destination)
    if linked:
        (folder if folder.is_symlink() else file).unlink()
    # SQLite removes the log with the last connection. While it is there, a server may write more,
    # so the store stays and the next command merges it again.
    elif not Path(f"{file}-wal").exists():
        for suffix in SUFFIXES:
            Path(f"{file}{suffix}").unlink(missing_ok=True)


def _try_rename(folder: Path, destination: Path) -> bool:
    """Try to rename the folder. It fails if the target has a store, or is on another disk."""
    try:
        folder.rename(destination)
    except OSError:
        return False
    destination.chmod(0o700)
    return True


def _move_hook_files(folder: Path, hook_paths: HookFiles) -> None:
    """Move the prompts that wait to be stored, and the offsets to which transcripts were read."""
    import shutil

    for old in folder.glob(f"hooks-{hook_paths.user}/*"):
        if old.suffix in (".prompt", ".transcript", ".again", ".offset", ".held"):
            hook_paths.prepare()
            shutil.move(old, hook_paths.file(old.name))
        # Drop cached text, and the socket, without which the old worker exits.
        elif old.suffix in (".start", ".sock"):
            old.unlink(missing_ok=True)
