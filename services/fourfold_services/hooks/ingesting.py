"""The ingest that follows a commit. However many commits come, one runs at a time."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fourfold_services.config import hook_files
from fourfold_services.config.hook_files import HookFiles

#: While one of these is there, the checkout shows a state that will not last.
_UNDER_WAY = ("rebase-merge", "rebase-apply", "sequencer")
#: A rebase that takes longer is waiting for its user, and will commit again.
_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.5


def run(place: HookFiles) -> None:
    name = hook_files.mark(place.root)
    due, lock = Path(place.file(f"{name}.due")), FileLock(place.file(f"{name}.lock"), timeout=0)
    # Whoever holds the lock looks again after letting go of it, so no commit is missed.
    with suppress(Timeout):
        while due.exists():
            with lock:
                if not _at_rest(place):
                    return
                due.unlink(missing_ok=True)
                _ingest(place)


def _at_rest(place: HookFiles) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while any(Path(place.git, name).exists() for name in _UNDER_WAY):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _ingest(place: HookFiles) -> None:
    from fourfold import FourfoldError
    from fourfold_services.ingest import ingest
    from fourfold_services.runtime.project import ProjectContext

    try:
        workspace = ProjectContext.find(Path(place.root))
        with workspace.open(create=True) as memory:
            ingest(memory, [workspace.root], None, workspace.settings)
    except (FourfoldError, OSError) as error:
        fault = f"the ingest after the last commit failed: {error}"
        hook_files.save(place.file("ingest.fault"), {"fault": fault})
    else:
        hook_files.remove(place.file("ingest.fault"))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    run(HookFiles(sys.argv[1]))
