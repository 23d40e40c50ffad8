"""Caches a SQLite store's session-start pack on disk, so that a start needs no running worker."""

import os
import time

from fourfold_services.config.hook_files import (
    HookFiles,
    file_stamps,
    load_json,
    remove,
    save_json,
    short_hash,
    worker_name,
)
from fourfold_services.hooks import spool

#: Nothing is cached from a file that changed more recently. It could change again within one tick
#: of a coarse file system's clock, or hold a commit that readers do not see yet.
SETTLED_SECONDS = 2
#: These files hold no text, only offsets and paths. Without them, a transcript would be read again.
_TEXTLESS = (
    *(".lock", ".sock", ".offset", ".held", ".due", ".began", ".shown", ".heard", ".owed"),
    *(spool.TRANSCRIPT, spool.AGAIN),
)


def load_answer(hook_paths: HookFiles, thread: str | None) -> dict[str, object] | None:
    """Return the cached answer, if none of the files that it came from has changed since."""
    return _load_if_current(_cache_file(hook_paths, thread))


def remove_outdated(hook_paths: HookFiles) -> None:
    """Remove the outdated answers of every branch."""
    for name in os.listdir(hook_paths.folder):
        if name.endswith(".start"):
            _load_if_current(hook_paths.file(name))


def stable_stamps(files: list[str]) -> list[list[int]] | None:
    """Return the files' stamps, or None if one changed too recently.

    Call it before reading them.
    """
    latest = time.time_ns() - SETTLED_SECONDS * 10**9
    found = file_stamps(files)
    return None if any(stamp and stamp[0] > latest for stamp in found) else found


def save_answer(
    hook_paths: HookFiles,
    thread: str | None,
    answer: object,
    files: list[str],
    before: list[list[int]],
) -> None:
    save_json(_cache_file(hook_paths, thread), {"answer": answer, "files": files, "stamps": before})
    remove_outdated(
        hook_paths
    )  # If a purge ran meanwhile, the answer that was just saved is outdated.


def clear(root: str | os.PathLike[str]) -> None:
    """Remove all the text that hooks keep for this repository, after a purge.

    A prompt that was waiting is still captured later, from its transcript.
    """
    parent, stem = os.path.split(HookFiles(os.fspath(root)).stem)
    for name in os.listdir(parent) if os.path.isdir(parent) else ():
        folder = os.path.join(parent, name)
        ours = name.startswith(stem) and os.path.isdir(folder) and not os.path.islink(folder)
        if ours and os.access(folder, os.R_OK | os.W_OK):
            for file in os.listdir(folder):
                if not file.endswith(_TEXTLESS):
                    remove(os.path.join(folder, file))


def _load_if_current(file: str) -> dict[str, object] | None:
    kept = load_json(file)
    if "answer" in kept and file_stamps(kept.get("files", [])) == kept.get("stamps"):
        return dict(kept["answer"])
    remove(file)
    return None


def _cache_file(hook_paths: HookFiles, thread: str | None) -> str:
    return hook_paths.file(f"{short_hash(worker_name(), hook_paths.root, thread)}.start")
