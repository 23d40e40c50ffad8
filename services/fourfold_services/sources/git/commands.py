"""Running git for output that may be long, and need not be text."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fourfold.errors import InputError
from fourfold_services.sources.checkout import environment

_CHUNK = 1 << 16
#: A user's settings must not change what is parsed, or make two clones disagree.
_NEUTRAL = (
    "--literal-pathspecs",
    *("-c", "log.showSignature=false"),
    *("-c", "log.follow=false"),
    *("-c", "log.showRoot=true"),
    *("-c", "core.fsmonitor=false"),
)


def fields(root: Path, *arguments: str, feed: bytes = b"", end: bytes = b"\0") -> Iterator[bytes]:
    """The command's output, one `end`-terminated field at a time."""
    # Files rather than pipes, so that git never waits on one stream while we wait on another.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(feed)
        given.seek(0)
        try:
            process = subprocess.Popen(
                ["git", "-C", str(root), *_NEUTRAL, *arguments],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=complaints,
                env=environment(),
            )
        except OSError as error:
            raise InputError(f"{root}: cannot run git ({error.strerror}): install it") from None
        with process:
            assert process.stdout is not None
            rest = b""
            try:
                while chunk := process.stdout.read(_CHUNK):
                    *whole, rest = (rest + chunk).split(end)
                    yield from whole
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            complaints.seek(0)
            cause = " ".join(complaints.read().decode(errors="replace").split())
            raise InputError(f"{root}: git {arguments[0]} failed: {cause}")


def lines(root: Path, *arguments: str) -> list[str]:
    return [line.decode(errors="replace") for line in fields(root, *arguments, end=b"\n")]
