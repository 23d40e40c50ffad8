"""Reads the files and hunks that a range of git history changes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from fourfold.errors import InputError
from fourfold.model.changes import ChangedFile
from fourfold.text.trailers import undone_names
from fourfold_services.check.edits import FileEdit
from fourfold_services.git.blobs import read_blobs
from fourfold_services.git.commands import (
    output_or_none,
    stream_fields,
    stream_output,
)
from fourfold_services.git.hunks import BARE_PATCH, Hunk, Patch, parse_patches, split_lines
from fourfold_services.git.paths import decode_path
from fourfold_services.git.position import USUAL_DEFAULTS, is_shallow
from fourfold_services.lines.comments import syntax_of
from fourfold_services.lines.file_kinds import is_guarded, is_prose
from fourfold_services.sources.exclusions import MAX_BYTES
from fourfold_services.sources.git.messages import parse, revert_citations

_DEFAULT_BRANCHES = (
    "origin/HEAD",
    *(f"{remote}{name}" for remote in ("origin/", "") for name in USUAL_DEFAULTS),
)
_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)", re.DOTALL)
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "-M")
#: A larger tree of untracked files was not written by hand.
_MOST_UNTRACKED = 50
#: More commits than this are no one change, and their messages are not read.
_MOST_COMMITS = 1_000
_SHALLOW_ADVICE = (
    "this clone is shallow, so run `git fetch --unshallow` "
    "(on GitHub, set `fetch-depth: 0`; on GitLab, `GIT_DEPTH: 0`)"
)


@dataclass(frozen=True)
class Diff:
    root: Path
    name: str
    ends: tuple[str, ...]
    """Two commits, or one that is compared with the working tree."""

    @classmethod
    def of(cls, root: Path, range: str | None) -> Self:
        """Parse a range.

        `A..B` and `A...B` mean what they do in git. `A` alone means every change since the merge
        base with A, including those in the working tree.
        """
        range = (range or "").strip() or _default_branch(root)
        if not (parts := _RANGE.fullmatch(range)):
            return cls(root, range, (_merge_base(root, range, "HEAD"),))
        base, head = parts[1] or "HEAD", parts[3] or "HEAD"
        first = _merge_base(root, base, head) if parts[2] == "..." else _require_commit(root, base)
        return cls(root, range, (first, _require_commit(root, head)))

    def files(self) -> list[ChangedFile]:
        listed = stream_fields(self.root, *_DIFF, "--name-status", "-z", *self.ends, "--")
        words = (field.decode(errors="backslashreplace") for field in listed)
        files = []
        for status in words:
            former = next(words) if status[0] in "RC" else None
            files.append(ChangedFile(path=next(words), former=former, deleted=status == "D"))
        return files

    def hunks(self, file: ChangedFile) -> list[Hunk]:
        own = (p for p in self._patches if (p.path or p.old_path) == file.path)
        return [hunk for patch in own for hunk in patch.hunks]

    def edits(self) -> list[FileEdit]:
        """Return the changes to text files, with each file's earlier text.

        Untracked files count too, since lines may have moved into one.
        """
        patches = [p for p in self._patches if p.body and not is_prose(p.path or p.old_path or "")]
        blobs = read_blobs(self.root, {p.old_blob for p in patches if p.old_path}, MAX_BYTES)
        edits = [
            FileEdit(path, p.old_path or path, _lines(blobs.get(p.old_blob, b"")), p.hunks)
            for p in patches
            if (path := p.path or p.old_path) and (p.old_blob in blobs or not p.old_path)
        ]
        return [*edits, *(self._untracked() if len(self.ends) == 1 else ())]

    def undone_names(self) -> list[str]:
        """Return the reasons that the diff's own commits revert, or say that they mean to undo."""
        commits = f"{self.ends[0]}..{self.ends[1] if len(self.ends) > 1 else 'HEAD'}"
        listed = ("log", "-z", f"-{_MOST_COMMITS}", "--format=%B", commits, "--")
        texts = [text.decode(errors="replace") for text in stream_fields(self.root, *listed)]
        reverted = (c.target for text in texts for c in revert_citations(parse(text)))
        return [*reverted, *(name for text in texts for name in undone_names(text))]

    @cached_property
    def _patches(self) -> list[Patch]:
        def read(*paths: str | None) -> list[Patch]:
            options = (*_DIFF, *BARE_PATCH, *self.ends, "--", *filter(None, paths))
            return parse_patches(b"".join(stream_output(self.root, *options)))

        with suppress(InputError):
            return read()
        # The clone lacks a version of some file, which must not hide the others.
        patches = []
        for file in self.files():
            with suppress(InputError):
                patches += read(file.former, file.path)
        return patches

    def _untracked(self) -> Iterator[FileEdit]:
        names = stream_fields(self.root, "ls-files", "-z", "--others", "--exclude-standard")
        for name in islice(
            filter(lambda one: _is_source(decode_path(one)), names), _MOST_UNTRACKED
        ):
            file, path = self.root / os.fsdecode(name), decode_path(name)
            with suppress(OSError):
                if file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_BYTES:
                    data = file.read_bytes()
                    if b"\0" not in data:
                        yield FileEdit(path, path, [], [Hunk(1, [], 1, _lines(data))])


def _is_source(path: str) -> bool:
    """A backup such as `app.py.orig` has the old lines too, which must not pass for a move."""
    return is_guarded(path) and bool(syntax_of(path))


def _lines(data: bytes) -> list[str]:
    return split_lines(data.decode(errors="replace"))


def _default_branch(root: Path) -> str:
    if name := next((name for name in _DEFAULT_BRANCHES if _find_commit(root, name)), None):
        return name
    advice = _SHALLOW_ADVICE if is_shallow(root) else "give a range, such as develop...HEAD"
    raise InputError(f"{root}: there is no default branch to compare with: {advice}")


def _merge_base(root: Path, base: str, head: str) -> str:
    if fork := output_or_none(
        root, "merge-base", _require_commit(root, base), _require_commit(root, head)
    ):
        return fork
    advice = (
        _SHALLOW_ADVICE if is_shallow(root) else f"write {base}..{head} to compare them as they are"
    )
    raise InputError(f"{base} and {head} have no commit in common here: {advice}")


def _require_commit(root: Path, name: str) -> str:
    if sha := _find_commit(root, name):
        return sha
    advice = _SHALLOW_ADVICE if is_shallow(root) else "check its spelling, or fetch it"
    raise InputError(f"{name!r:.100} is not a commit in {root}: {advice}")


def _find_commit(root: Path, name: str) -> str | None:
    if "\0" in name or name.startswith(("-", "^")):
        return None
    return output_or_none(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
