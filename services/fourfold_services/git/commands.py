"""Runs git. No other module starts a git process.

Every Fourfold command imports this as it starts, so it imports nothing heavy.
"""

import os
import subprocess
import tempfile
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path

_CHUNK = 1 << 16
#: A user's settings must not change what is parsed, or make two clones disagree.
_SETTINGS = {
    "color.diff": "false",
    "color.ui": "false",
    "core.fsmonitor": "false",
    "core.quotePath": "true",
    "core.useReplaceRefs": "false",
    "diff.algorithm": "myers",
    "diff.context": "3",
    "diff.ignoreSubmodules": "untracked",
    "diff.indentHeuristic": "true",
    "diff.interHunkContext": "0",
    "diff.mnemonicPrefix": "false",
    "diff.noprefix": "false",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    # Git's own limit differs between versions. This one follows the move of a large package and
    # still takes seconds.
    "diff.renameLimit": "5000",
    "diff.renames": "true",
    "diff.submodule": "short",
    "diff.suppressBlankEmpty": "false",
    "format.pretty": "medium",
    "i18n.logOutputEncoding": "UTF-8",
    "log.decorate": "false",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "mailmap.blob": "",
    "mailmap.file": "",
    "status.renameLimit": "5000",
    "status.renames": "true",
}
#: No setting switches off a user's diff programs, so these commands are told to.
_DIFFING = ("diff", "log", "show")
_UNSET = (
    # Git sets these for its hooks, and they would point our commands at the hook's repository.
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_CONFIG", "GIT_DIFF_OPTS"),
    *("GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_LITERAL_PATHSPECS"),
)
#: With these, git never locks, prompts or translates, and reads history as every clone has it.
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_GRAFT_FILE": "",
    "LC_ALL": "C",
}


def run(
    folder: Path, *arguments: str, feed: bytes = b"", variables: Mapping[str, str] | None = None
) -> "subprocess.CompletedProcess[bytes]":
    """Run git in a folder, and return the finished process whatever its exit status.

    Args:
        folder: Where to run it.
        arguments: The git command and its arguments.
        feed: What to write to its stdin.
        variables: Environment variables to add or override.

    Raises:
        OSError: Git is not installed.
    """
    return subprocess.run(
        _command(folder, arguments),
        input=feed,
        capture_output=True,
        env=_environment() | dict(variables or {}),
        check=False,
    )


def output_or_none(folder: Path, *arguments: str) -> str | None:
    """Return the output of a short git command, or None if it fails or git is not installed."""
    try:
        done = run(folder, *arguments)
    except OSError:
        return None
    return os.fsdecode(done.stdout).rstrip("\r\n") if done.returncode == 0 else None


def stream_output(root: Path, *arguments: str, feed: bytes = b"") -> Generator[bytes, None, None]:
    """Yield the output of a git command in pieces. Closing the generator stops git.

    Raises:
        InputError: Git fails, or is not installed.
    """
    # Imported late, because importing `fourfold` loads pydantic.
    from fourfold.errors import InputError

    # Files rather than pipes, so that git never waits on one stream while we wait on another.
    with tempfile.TemporaryFile() as stdin_file, tempfile.TemporaryFile() as stderr_file:
        stdin_file.write(feed)
        stdin_file.seek(0)
        try:
            process = subprocess.Popen(
                _command(root, arguments),
                stdin=stdin_file,
                stdout=subprocess.PIPE,
                stderr=stderr_file,
                env=_environment(),
            )
        except OSError as error:
            raise InputError(f"{root}: cannot run git ({error.strerror}): install it") from None
        with process:
            assert process.stdout is not None
            try:
                while chunk := os.read(process.stdout.fileno(), _CHUNK):
                    yield chunk
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            stderr_file.seek(0)
            cause = " ".join(stderr_file.read().decode(errors="replace").split())
            raise InputError(f"{root}: git {arguments[0]} failed: {cause}")


def stream_fields(
    root: Path, *arguments: str, feed: bytes = b"", end: bytes = b"\0"
) -> Generator[bytes, None, None]:
    """Yield the output of a git command, split at each `end`. Raises InputError if git fails."""
    rest = b""
    for chunk in stream_output(root, *arguments, feed=feed):
        *whole, rest = (rest + chunk).split(end)
        yield from whole


def output_lines(root: Path, *arguments: str) -> list[str]:
    """Return the lines that a git command prints. Raises InputError if git fails."""
    return [line.decode(errors="replace") for line in stream_fields(root, *arguments, end=b"\n")]


def _command(folder: Path, arguments: Sequence[str]) -> list[str]:
    verb, *rest = arguments
    settings = [word for pair in _SETTINGS.items() for word in ("-c", "=".join(pair))]
    # `check-ignore` refuses the option, `grep` is given patterns, and `push` would hand it on to
    # the user's hooks.
    literal = [] if verb in ("check-ignore", "grep", "push") else ["--literal-pathspecs"]
    own_diff = ["--no-ext-diff", "--no-textconv"] if verb in _DIFFING else []
    return ["git", "-C", str(folder), *literal, *settings, verb, *own_diff, *rest]


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _UNSET} | _VARIABLES
