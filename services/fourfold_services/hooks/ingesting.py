"""Runs the ingest that follows a commit. However many commits come, only one runs at a time."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fourfold_services.config import hook_files
from fourfold_services.config.hook_files import HookFiles

#: While one of these exists in git's directory, a rebase or cherry-pick is in progress.
_IN_PROGRESS_FOLDERS = ("rebase-merge", "rebase-apply", "sequencer")
#: A rebase that takes longer is waiting for its user, and will commit again.
_MAX_WAIT_SECONDS = 60
_POLL_SECONDS = 0.5


def run(hook_paths: HookFiles) -> None:
    name = hook_files.short_hash(hook_paths.root)
    due, lock = (
        Path(hook_paths.file(f"{name}.due")),
        FileLock(hook_paths.file(f"{name}.lock"), timeout=0),
    )
    # The lock's holder checks again after releasing it, so no commit is missed.
    with suppress(Timeout):
        while due.exists():
            with lock:
                if not _wait_until_idle(hook_paths):
                    return
                due.unlink(missing_ok=True)
                _ingest(hook_paths)


def _wait_until_idle(hook_paths: HookFiles) -> bool:
    deadline = time.monotonic() + _MAX_WAIT_SECONDS
    while any(Path(hook_paths.git, name).exists() for name in _IN_PROGRESS_FOLDERS):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _ingest(hook_paths: HookFiles) -> None:
    from fourfold import FourfoldError
    from fourfold_services.ageing import mark_outdated
    from fourfold_services.ingest import ingest
    from fourfold_services.runtime.project import ProjectContext

    try:
        project = ProjectContext.find(Path(hook_paths.root))
        with project.open(create=True) as memory:
            ingest(memory, [project.root], None, project.settings)
            mark_outdated(memory, project)
    except (FourfoldError, OSError) as error:
        fault = f"the ingest after the last commit failed: {error}"
        hook_files.save_json(hook_paths.file("ingest.fault"), {"fault": fault})
    else:
        hook_files.remove(hook_paths.file("ingest.fault"))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    run(HookFiles(sys.argv[1]))
