"""Reads the contents that files had in earlier commits."""

from collections.abc import Collection
from io import BytesIO
from pathlib import Path

from fourfold_services.git.commands import run
from fourfold_services.git.position import is_partial


def read_blobs(root: Path, blobs: Collection[str], max_bytes: int) -> dict[str, bytes]:
    """Return the blobs that this clone has and that are small enough, by id. Nothing is
    downloaded.
    """
    if not blobs or is_partial(root):
        return {}
    sizes = (
        run(root, "cat-file", "--batch-check", feed=_one_per_line(blobs))
        .stdout.decode()
        .splitlines()
    )
    rows = (row for row in map(str.split, sizes) if row[1:2] == ["blob"])
    wanted = {sha: int(size) for sha, _, size in rows if int(size) <= max_bytes}
    done = run(root, "cat-file", "--batch", feed=_one_per_line(wanted))
    stream, found = BytesIO(done.stdout), {}
    for sha, size in wanted.items() if done.returncode == 0 else ():
        stream.readline()
        found[sha] = stream.read(size + 1)[:-1]
    return found


def _one_per_line(shas: Collection[str]) -> bytes:
    return "".join(f"{sha}\n" for sha in shas).encode()
