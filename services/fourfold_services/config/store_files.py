"""Locates a repository's store, and keeps a store's files out of git."""

import os
import re
from contextlib import suppress
from pathlib import Path

from fourfold.errors import StoreError
from fourfold_services.git.checkout import Checkout, find_checkout
from fourfold_services.git.commands import output_or_none

#: The store's folder where there is no repository. Earlier releases used it in repositories too.
PLAIN_FOLDER = ".fourfold"
FILE_NAME = "memory.db"
#: The store's own file, and those that SQLite keeps beside it.
SUFFIXES = ("", "-wal", "-shm", "-journal")


def default_store(root: Path, checkout: Checkout | None) -> Path:
    """Return the default store's path.

    In git's common directory, it survives `git clean` and the removal of any worktree.
    """
    return (checkout.common_dir / "fourfold" if checkout else root / PLAIN_FOLDER) / FILE_NAME


def prepare_folder(folder: Path) -> None:
    """Create the default store's folder.

    Outside git it gets a `.gitignore`, in case of a later `git init`.
    """
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.name == PLAIN_FOLDER and not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise StoreError(f"{folder}: {error.strerror}; name another place with --store") from None


def keep_out_of_git(file: Path) -> bool:
    """Make git ignore the file if it is in a working tree. Returns whether it is in one."""
    file = Path(os.path.realpath(file))
    in_tree = ".git" not in file.parts and any((f / ".git").exists() for f in file.parents)
    checkout = find_checkout(next(f for f in file.parents if f.is_dir())) if in_tree else None
    if checkout is None or checkout.root not in file.parents:
        return False
    path = file.relative_to(checkout.root).as_posix()
    exclude(checkout, [path + suffix for suffix in SUFFIXES])
    return True


def exclude(checkout: Checkout, paths: list[str]) -> None:
    """Add paths to `info/exclude`, which applies to this clone only and is not tracked."""
    file = checkout.common_dir / "info" / "exclude"
    patterns = [os.fsencode("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)) for path in paths]
    # A user who cannot write to git's directory cannot commit the store either.
    with suppress(OSError):
        known = file.read_bytes() if file.exists() else b""
        if new := [pattern for pattern in patterns if pattern not in known.splitlines()]:
            file.parent.mkdir(exist_ok=True)
            with file.open("ab") as stream:
                stream.write(b"\n" * (known[-1:] not in b"\n") + b"\n".join([*new, b""]))


def is_tracked(root: Path, path: Path) -> bool:
    """Whether git tracks a file, or any file in a folder. It ignores case, as some disks do."""
    name = path.relative_to(root).as_posix().casefold()
    tracked = (output_or_none(root, "ls-files", "-z") or "").casefold()
    return f"\0{name}\0" in f"\0{tracked}" or f"\0{name}/" in f"\0{tracked}"
