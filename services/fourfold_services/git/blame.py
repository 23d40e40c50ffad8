"""Asks git which commit last changed each line of a file."""

import re
from pathlib import Path

from fourfold_services.git.commands import run
from fourfold_services.git.position import is_partial

IGNORED_REVISIONS = ".git-blame-ignore-revs"
_RUN = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n", re.MULTILINE)


def blame(root: Path, path: str, data: bytes) -> dict[str, list[tuple[int, int]]]:
    """Return, by sha, the first and last line of each run that a commit wrote of a file's `data`.

    Changes of whitespace, moves within the file and the commits that the project lists as
    meaningless are looked past. A partial clone gives nothing: git would download its history.
    """
    if is_partial(root):
        return {}
    # The empty name drops the files that a user's settings list.
    ignored = ["", *[IGNORED_REVISIONS] * (root / IGNORED_REVISIONS).is_file()]
    options = ["--incremental", "-w", "-M", "--no-textconv", "--contents", "-"]
    options += [f"--ignore-revs-file={name}" for name in ignored]
    runs: dict[str, list[tuple[int, int]]] = {}
    for sha, first, count in _RUN.findall(
        run(root, "blame", *options, "--", path, feed=data).stdout
    ):
        runs.setdefault(sha.decode(), []).append((int(first), int(first) + int(count) - 1))
    return {sha: sorted(own) for sha, own in runs.items() if sha.strip("0")}
