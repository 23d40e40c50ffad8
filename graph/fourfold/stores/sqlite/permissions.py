"""Keeps a store's files from other users, since they hold private notes."""

import os
import stat
import threading
from contextlib import suppress
from pathlib import Path

#: Closing any descriptor of a file drops the process's locks on it, so no thread may connect
#: to a new store before the one that made it has closed it.
_making = threading.Lock()


def create(path: Path) -> None:
    """Make the file, if it is missing. SQLite gives its log the same mode."""
    with _making, suppress(OSError):  # SQLite says what is wrong with the path.
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL, 0o600))


def restrict(path: Path) -> None:
    """Close a store's files to other users.

    SQLite never makes a file that a group can write. So if one can, the owner chose to share it.
    """
    path = path.resolve()
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):  # It is missing, read-only, or another user's.
            mode = file.stat().st_mode
            closed = stat.S_IRWXO | (0 if mode & stat.S_IWGRP else stat.S_IRWXG)
            if stat.S_ISREG(mode) and mode & closed:
                file.chmod(stat.S_IMODE(mode) & ~closed)
