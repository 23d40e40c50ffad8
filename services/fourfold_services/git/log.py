"""Reads commits and the files that they change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from fourfold_services.git.commands import output_lines, stream_fields
from fourfold_services.git.paths import decode_path

_START = b"\x01"
#: What `parse_commit` takes.
COMMIT_FIELDS = "%H%x00%P%x00%at%x00%ct%x00%aN%x00%aE%x00%B"
_FORMAT = f"--format=%x01{COMMIT_FIELDS}"
_FIELDS_AFTER_SHA = 6
_BOT = re.compile(
    r"\[bot\]|[-_ ](?:ro)?bot$|^(?:bot|dependabot|renovate|github[- ]actions?)$", re.I
)


@dataclass(frozen=True)
class FileChange:
    status: str
    """Git's letter: `A`dded, `D`eleted, `R`enamed; any other means edited."""
    path: str
    old_path: str = ""
    blob: str = ""
    """The id of its content after the change, if the change is committed."""


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    authored: datetime
    committed: datetime
    author: str
    email: str
    message: str
    changes: list[FileChange] = field(default_factory=list)
    """How it differs from its first parent."""

    @property
    def is_by_bot(self) -> bool:
        return any(map(_BOT.search, (self.author, self.email.partition("@")[0])))


def log(root: Path, selection: Sequence[str], scope: str = "") -> Iterator[Commit]:
    """Yield the commits that `selection` names and that touch the folder `scope`, parents first."""
    output = stream_fields(
        root,
        *("log", "-z", _FORMAT, "--encoding=UTF-8", "--no-notes", "--no-color"),
        *("--reverse", "--topo-order", "--raw", "--no-abbrev", "--diff-merges=first-parent"),
        *selection,
        *(("--full-diff", "--", scope) if scope else ("--",)),
    )
    commit = None
    for token in output:
        token = token.lstrip(b"\n")
        if token.startswith(_START):
            if commit:
                yield commit
            commit = parse_commit(token[1:], *(next(output) for _ in range(_FIELDS_AFTER_SHA)))
        elif token and commit:
            *_, blob, score = token.decode().split()
            old_path = decode_path(next(output)) if score[0] in "RC" else ""
            commit.changes.append(FileChange(score[0], decode_path(next(output)), old_path, blob))
    if commit:
        yield commit


def list_commits(root: Path, revisions: Sequence[str], scope: str) -> Iterator[Commit]:
    """Do the same as `log` without detecting renames, which is much quicker.

    A commit that moves a file then lists both of its paths.
    """
    return log(root, ["--no-renames", *revisions], scope)


def count_commits(root: Path, revisions: Sequence[str], scope: str) -> int:
    return int(
        output_lines(root, "rev-list", "--count", *revisions, "--", *filter(None, [scope]))[0]
    )


def parse_commit(*raw: bytes) -> Commit:
    # Git does not convert a message in Latin-1 that declares no encoding.
    sha, parents, authored, committed, *text = (part.decode(errors="replace") for part in raw)
    author, email, message = text
    times = _parse_time(authored), _parse_time(committed)
    return Commit(sha, tuple(parents.split()), *times, author, email, message)


def _parse_time(seconds: str) -> datetime:
    """Parse a commit's time. Histories converted from other systems have missing and impossible
    ones.
    """
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)
