"""Measures a pull's processor time and memory at two sizes, against the tests' stand-ins."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.services.trackers.github import GitHub
from tests.services.trackers.gitlab import GitLab
from tests.services.trackers.jira import JiraCloud
from tests.services.trackers.stand_in import StandIn, history
from tests.support.command import PROGRAM

TRACKERS = {tracker.name: tracker for tracker in (GitHub, GitLab, JiraCloud)}


def measure(tracker: StandIn, folder: Path, model: str) -> str:
    """Pull in a process of its own, which gets none of the caller's tokens or settings."""
    variables = {name: os.environ[name] for name in ("HOME", "PATH")} | tracker.variables()
    variables |= {"FOURFOLD_MODEL": model, "FOURFOLD_STORE": str(folder / "memory.db")}
    tracker.requests.clear()
    command = [PROGRAM, "pull", tracker.name, tracker.target, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=variables, **pipes) as process:
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the pull failed")
    return (
        f"{json.loads(output)['new']:,} notes, {len(tracker.requests):,} requests, "
        f"{used.ru_utime + used.ru_stime:.1f} s of processor time, {used.ru_maxrss / 1024:.0f} MiB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracker", choices=TRACKERS)
    parser.add_argument("--size", type=int, default=300, help="issues and requests at first")
    parser.add_argument("--model", default="none", help="an embedding model, or none")
    given = parser.parse_args()
    for size in (given.size, 10 * given.size):
        tracker = TRACKERS[given.tracker](history(size))
        with tracker, tempfile.TemporaryDirectory() as folder:
            print(f"{size:,} items: {measure(tracker, Path(folder), given.model)}", flush=True)
            print(f"  again: {measure(tracker, Path(folder), given.model)}", flush=True)


if __name__ == "__main__":
    main()
