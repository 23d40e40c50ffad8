"""The start pack of a SQLite store, kept on disk for the morning, when no worker runs."""

import os
import time

from fourfold_services.config.hook_files import (
    HookFiles,
    load,
    mark,
    remove,
    save,
    stamps,
    worker_name,
)
from fourfold_services.hooks import spool

#: A file that changed more lately could change again within one tick of a coarse file system's
#: clock, or hold a commit that readers do not see yet.
SETTLED_SECONDS = 2
#: Of these, only offsets and paths: without them, a transcript would be read again.
_TEXTLESS = (".lock", ".sock", ".offset", ".held", ".due", spool.TRANSCRIPT, spool.AGAIN)


def recall(place: HookFiles, thread: str | None) -> dict[str, object] | None:
    """The answer that was kept, if no file that it came from has changed since."""
    return _if_current(_file(place, thread))


def sweep(place: HookFiles) -> None:
    """Remove the answers of every branch that are out of date."""
    for name in os.listdir(place.folder):
        if name.endswith(".start"):
            _if_current(place.file(name))


def settled(files: list[str]) -> list[list[int]] | None:
    """Their stamps, to be taken before they are read. None if a stamp cannot vouch for its file."""
    latest = time.time_ns() - SETTLED_SECONDS * 10**9
    found = stamps(files)
    return None if any(stamp and stamp[0] > latest for stamp in found) else found


def keep(
    place: HookFiles, thread: str | None, answer: object, files: list[str], before: list[list[int]]
) -> None:
    save(_file(place, thread), {"answer": answer, "files": files, "stamps": before})
    sweep(place)  # A purge that ran meanwhile has cleared the folder already.


def clear(root: str | os.PathLike[str]) -> None:
    """Remove every text that hooks keep for this repository. It is for after a purge.

    A prompt that was waiting is still captured, from its transcript.
    """
    home, stem = os.path.split(HookFiles(os.fspath(root)).stem)
    for name in os.listdir(home) if os.path.isdir(home) else ():
        folder = os.path.join(home, name)
        ours = name.startswith(stem) and os.path.isdir(folder) and not os.path.islink(folder)
        if ours and os.access(folder, os.R_OK | os.W_OK):
            for file in os.listdir(folder):
                if not file.endswith(_TEXTLESS):
                    remove(os.path.join(folder, file))


def _if_current(file: str) -> dict[str, object] | None:
    kept = load(file)
    if "answer" in kept and stamps(kept.get("files", [])) == kept.get("stamps"):
        return dict(kept["answer"])
    remove(file)
    return None


def _file(place: HookFiles, thread: str | None) -> str:
    return place.file(f"{mark(worker_name(), place.root, thread)}.start")
