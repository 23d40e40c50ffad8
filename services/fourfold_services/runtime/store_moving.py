"""Moving a store from `.fourfold/` in a working tree to git's common directory.

A server may have the store open meanwhile. So the folder is renamed whole, with SQLite's log and
lock files, and a link takes its place: the server's connections, old and new, share the same files.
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


def move_home(checkout: Checkout, merge: Callable[[Path, Path], None]) -> Path:
    """Bring the stores of the repository's working trees into its own. Returns the file to open.

    `merge(source, target)` copies one store's contents into another.
    """
    home = store_files.default_store(checkout.root, checkout)
    if not any(_old_folders(checkout, home)):
        return home
    if not os.access(checkout.common_dir, os.W_OK):  # A read-only checkout is read where it is.
        return home if home.exists() else next(_old_folders(checkout, home)) / FILE_NAME
    from filelock import FileLock

    with FileLock(checkout.common_dir / "fourfold.lock"):
        for folder in list(_old_folders(checkout, home)):
            try:
                _move_hook_files(folder, HookFiles(str(folder.parent)))
                _move(checkout, folder, home, merge)
            except OSError as error:
                raise StoreError(
                    f"{folder}: cannot be moved to {home.parent}: {error.strerror}"
                ) from None
    return home


def _old_folders(checkout: Checkout, home: Path) -> Iterator[Path]:
    """A tracked one came with the clone: its notes are a stranger's, or it links elsewhere."""
    for root in dict.fromkeys([checkout.main_root, checkout.root, *_worktrees(checkout)]):
        file = root / PLAIN_FOLDER / FILE_NAME
        with suppress(OSError):
            moved = home.exists() and file.samefile(home)
            if file.is_file() and not moved and not store_files.is_tracked(root, file.parent):
                yield file.parent


def _worktrees(checkout: Checkout) -> Iterator[Path]:
    """Each worktree of a bare repository had a store of its own."""
    for pointer in sorted(checkout.common_dir.glob("worktrees/*/gitdir")):
        with suppress(OSError):
            yield (pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).resolve().parent


def _move(
    checkout: Checkout, folder: Path, home: Path, merge: Callable[[Path, Path], None]
) -> None:
    file = folder / FILE_NAME
    linked = file.resolve() != file
    if linked and not home.exists():  # The user keeps it elsewhere, and there it stays.
        store_files.prepare_folder(home.parent)
        home.symlink_to(file.resolve())
        return
    if not linked and _renamed(folder, home.parent):
        store_files.exclude(checkout, [PLAIN_FOLDER])
        with suppress(OSError):
            folder.symlink_to(os.path.relpath(home.parent, folder.parent), target_is_directory=True)
        return
    store_files.prepare_folder(home.parent)
    merge(file, home)
    if linked:
        (folder if folder.is_symlink() else file).unlink()
    # SQLite removes the log with the last connection. While it is there, a server may write more,
    # so the store stays and the next command merges it again.
    elif not Path(f"{file}-wal").exists():
        for suffix in SUFFIXES:
            Path(f"{file}{suffix}").unlink(missing_ok=True)


def _renamed(folder: Path, home: Path) -> bool:
    """It fails if there is a store already, or if git's directory is on another disk."""
    try:
        folder.rename(home)
    except OSError:
        return False
    home.chmod(0o700)
    return True


def _move_hook_files(folder: Path, place: HookFiles) -> None:
    """Prompts that wait to be stored, and how far each transcript was read."""
    import shutil

    for old in folder.glob(f"hooks-{place.user}/*"):
        if old.suffix in (".prompt", ".transcript", ".again", ".offset", ".held"):
            place.prepare()
            shutil.move(old, place.file(old.name))
        elif old.suffix in (".start", ".sock"):  # Cached text. Without its socket, a worker leaves.
            old.unlink(missing_ok=True)
