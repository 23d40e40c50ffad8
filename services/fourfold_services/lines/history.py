"""Reads a checkout's history as far as it is asked for, and keeps what it has read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from fourfold.errors import InputError
from fourfold_services.git.blame import IGNORED_REVISIONS
from fourfold_services.git.commands import run, stream_output
from fourfold_services.git.hunks import (
    BARE_PATCH,
    Change,
    Patch,
    file_log,
    parse_patches,
    split_lines,
)
from fourfold_services.git.log import Commit
from fourfold_services.git.position import is_partial, shallow_boundary
from fourfold_services.git.searching import grep

#: No more of one commit's diff is read. A larger one imports or generates files.
_MOST_BYTES = 3_000_000
#: Renames are followed this many times.
_MOST_RENAMES = 10
_PARTIAL = "This is a partial clone, so the history of lines is not read: git would download it."


class FileLog:
    """The changes to one path, newest first."""

    def __init__(self, root: Path, revision: str, path: str, notices: set[str]) -> None:
        self.path, self._notices = path, notices
        self._stream = file_log(root, revision, path)
        self._changes: list[Change] = []
        self._by_blob: dict[str, list[int]] = defaultdict(list)
        self._finished = False

    def get(self, index: int) -> Change | None:
        while not self._finished and len(self._changes) <= index:
            self._read()
        return self._changes[index] if index < len(self._changes) else None

    def maker_of(self, blob: str, after: int) -> int | None:
        """Return the index of the change that made the version which change `after` began with."""
        while not (later := [n for n in self._by_blob[blob] if n > after]) and not self._finished:
            self._read()
        # A commit with a wrong date may be listed before one of its children.
        return next(iter(later or self._by_blob[blob]), None)

    def read_all(self) -> list[Change]:
        while not self._finished:
            self._read()
        return self._changes

    def stop(self) -> bool:
        """Stop git, and return whether the whole log had been read."""
        self._stream.close()
        return self._finished

    def _read(self) -> None:
        try:
            change = next(self._stream)
        except (StopIteration, InputError) as end:
            self._finished = True
            if isinstance(end, InputError):
                self._notices.add(f"Git could not read all the history of {self.path}.")
            return
        self._by_blob[change.patches[0].blob].append(len(self._changes))
        self._changes.append(change)


class History:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.notices: set[str] = set()
        """What could not be read."""
        self._logs: dict[tuple[str, str], FileLog] = {}
        self._diffs: dict[tuple[str, str], list[Patch]] = {}
        self._files: dict[tuple[str, str], list[str] | None] = {}
        self._found: dict[tuple[str, str, str], dict[tuple[str, int], str]] = {}

    @property
    def size(self) -> int:
        """How many logs it holds."""
        return len(self._logs)

    def log(self, revision: str, path: str) -> FileLog | None:
        """Return a file's log from a commit, given as a full sha. Call `stop` afterwards."""
        if not self.is_readable:
            return None
        if (revision, path) not in self._logs:
            self._logs[revision, path] = FileLog(self.root, revision, path, self.notices)
        return self._logs[revision, path]

    def changes(self, revision: str, path: str) -> Iterator[Change]:
        """Yield every change to a file, through its renames."""
        for _ in range(_MOST_RENAMES):
            if not ((log := self.log(revision, path)) and (changes := log.read_all())):
                return
            yield from changes
            first = changes[-1].commit
            own = next((p for p in self.diff(first) if p.path == path), None)
            if not (own and own.old_path and own.old_path != path):
                return
            revision, path = first.parents[0], own.old_path

    def diff(self, commit: Commit, parent: int = 0) -> list[Patch]:
        """Return all that a commit changed. It is empty for a commit without parents."""
        if not commit.parents:
            return []
        if (ends := (commit.parents[parent], commit.sha)) not in self._diffs:
            data = bytearray()
            output = stream_output(self.root, "diff-tree", "-r", "-M", *BARE_PATCH, *ends, "--")
            # If the clone lacks one of its files, those before it are still of use.
            with closing(output), suppress(InputError):
                while len(data) < _MOST_BYTES and (chunk := next(output, b"")):
                    data += chunk
            self._diffs[ends] = parse_patches(bytes(data))
        return self._diffs[ends]

    def lines(self, revision: str, path: str) -> list[str] | None:
        """Return a file's lines at a commit, or None if it had no such file."""
        if (revision, path) not in self._files:
            done = run(self.root, "cat-file", "blob", f"{revision}:{path}")
            text = done.stdout.decode(errors="replace")
            self._files[revision, path] = None if done.returncode else split_lines(text)
        return self._files[revision, path]

    def grep(
        self, revision: str, text: str, suffix: str, around: int
    ) -> dict[tuple[str, int], str]:
        """Return the lines of a commit's files that hold a text, with the lines around them."""
        if (revision, text, suffix) not in self._found:
            found = grep(self.root, text, [f"-C{around}"], revision, suffix)
            self._found[revision, text, suffix] = found
        return self._found[revision, text, suffix]

    def is_cut_off(self, commit: Commit) -> bool:
        """Whether a shallow clone ends at this commit, which then seems to write every line."""
        return not commit.parents and commit.sha in self._boundary

    def is_ignored(self, commit: Commit) -> bool:
        """Whether the project lists the commit as one that changes no meaning."""
        return commit.sha in self._ignored

    def stop(self) -> None:
        """Stop the git processes of logs that were not read to their end, and forget those."""
        self._logs = {key: log for key, log in self._logs.items() if log.stop()}

    @cached_property
    def is_readable(self) -> bool:
        if partial := is_partial(self.root):
            self.notices.add(_PARTIAL)
        return not partial

    @cached_property
    def _boundary(self) -> tuple[str, ...]:
        return shallow_boundary(self.root)

    @cached_property
    def _ignored(self) -> frozenset[str]:
        file = self.root / IGNORED_REVISIONS
        text = file.read_text("utf-8", "replace") if file.is_file() else ""
        return frozenset(re.findall(r"^[ \t]*([0-9a-f]{40,64})\b", text.lower(), re.M))
