"""Replaces a file in one step, so that a reader never sees it half written."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which replaces `file` if the block ends without an error."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as scratch:
        temporary = Path(scratch, file.name)
        yield temporary
        temporary.replace(file)
