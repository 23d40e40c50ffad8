"""Searches the files of a commit or of the working tree for a text."""

import re
from collections.abc import Sequence
from pathlib import Path

from fourfold_services.git.commands import run
from fourfold_services.git.paths import decode_path

_FOUND = re.compile(rb"^([^\0\n]+)\0(\d+)\0(.*)$", re.M)


def grep(
    root: Path, text: str, options: Sequence[str], revision: str = "", suffix: str = ""
) -> dict[tuple[str, int], str]:
    """Return the lines that hold a text, by path and number. It is empty if git fails.

    Args:
        root: The top of the checkout.
        text: What to find, literally.
        options: Options of `git grep`.
        revision: The commit to search. By default, the working tree.
        suffix: Only files whose name ends in this.
    """
    fixed = ("-z", "-n", "-I", "-F", "--no-color", "--no-column", "--no-heading", "--full-name")
    where = (*filter(None, [revision]), "--", f"*{suffix}")
    done = run(root, "grep", *fixed, *options, "-f", "-", *where, feed=text.encode())
    return {
        (decode_path(path).removeprefix(f"{revision}:"), int(line)): found.decode(errors="replace")
        for path, line, found in _FOUND.findall(done.stdout)
    }
