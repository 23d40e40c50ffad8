"""Asks git about the files of a checkout: which it tracks, which differ, and their attributes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fourfold_services.git.commands import stream_fields
from fourfold_services.git.paths import decode_path

SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class TrackedFile(NamedTuple):
    path: str
    location: Path
    mode: str
    blob: str
    skip_worktree: bool
    """Git does not expect the file on disk, as outside a sparse checkout."""


class StatusEntry(NamedTuple):
    state: str
    """The two letters of `git status --porcelain`, such as `??`, `!!` or `R `."""
    path: str
    """The path of a folder ends in a slash."""
    location: Path
    old_path: str
    """The path that the file was renamed or copied from, if it was."""


def tracked_files(root: Path) -> Iterator[TrackedFile]:
    """Yield the files of git's index."""
    for entry in stream_fields(root, "ls-files", "-z", "--stage", "-t"):
        details, name = entry.split(b"\t", 1)
        tag, mode, blob, _ = details.decode().split()
        yield TrackedFile(decode_path(name), root / os.fsdecode(name), mode, blob, tag == "S")


def status_entries(root: Path) -> Iterator[StatusEntry]:
    """Yield what differs from the last commit, including what is untracked or ignored."""
    options = ("--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
    entries = stream_fields(root, "status", "--porcelain", "-z", "--find-renames", *options)
    for entry in entries:
        state, name = entry[:2].decode(), entry[3:]
        old_path = decode_path(next(entries)) if {"R", "C"} & set(state) else ""
        yield StatusEntry(state, decode_path(name), root / os.fsdecode(name), old_path)


def file_attributes(
    root: Path, locations: Iterable[Path], names: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield the path, name and value of each of these `.gitattributes` that a file has."""
    start = len(os.fsencode(root).rstrip(b"/")) + 1
    feed = b"".join(os.fsencode(location)[start:] + b"\0" for location in locations)
    answers = stream_fields(root, "check-attr", "-z", "--stdin", *names, feed=feed)
    for path, name, value in zip(answers, answers, answers, strict=True):
        if value != b"unspecified":
            yield decode_path(path), name.decode(), decode_path(value)
