"""The files of a checkout as they are on disk, committed or not."""

import os
from dataclasses import replace
from pathlib import Path

from fourfold_services.git.commands import fields
from fourfold_services.git.log import FileChange
from fourfold_services.git.paths import printable
from fourfold_services.sources import exclusions
from fourfold_services.sources.listing import Listed, Listing

_LEFT_OUT_MODES = {b"120000": exclusions.SYMLINK, b"160000": exclusions.OTHER_REPOSITORY}
_ATTRIBUTES = ("linguist-vendored", "linguist-generated", "filter")
_STORE_FOLDER = b".fourfold"


def list_checkout(root: Path) -> tuple[Listing, list[FileChange]]:
    """The files, and the additions and renames that the next commit would make."""
    listing = Listing()
    for entry in fields(root, "ls-files", "-z", "--stage", "-t"):
        about, name = entry.split(b"\t", 1)
        tag, mode, blob, _ = about.split()
        path, location = printable(name), root / os.fsdecode(name)
        if mode in _LEFT_OUT_MODES:
            listing.left_out[path] = _LEFT_OUT_MODES[mode]
        elif tag == b"S" and not location.exists():
            listing.out_of_reach[path] = "outside the sparse checkout"
        else:
            listing.files[path] = Listed(location, blob.decode(), committed=True)
    pending = _add_uncommitted(root, listing)
    _add_attributes(root, listing)
    return listing, pending


def _add_uncommitted(root: Path, listing: Listing) -> list[FileChange]:
    options = ("--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
    entries = fields(root, "status", "--porcelain", "-z", "--find-renames", *options)
    pending = []
    for entry in entries:
        state, name = entry[:2].decode(), entry[3:]
        path = printable(name)
        old_path = printable(next(entries)) if {"R", "C"} & set(state) else ""
        if name.partition(b"/")[0] == _STORE_FOLDER:
            continue
        listing.files.pop(path, None)
        if state == "!!":
            listing.left_out[path] = exclusions.IGNORED
        elif path.endswith("/"):
            listing.left_out[path] = exclusions.OTHER_REPOSITORY
        else:
            listing.add_from_disk(path, root / os.fsdecode(name))
            if "R" in state:
                pending.append(FileChange("R", path, old_path))
            elif {"A", "C", "?"} & set(state):
                pending.append(FileChange("A", path))
    return pending


def _add_attributes(root: Path, listing: Listing) -> None:
    start = len(os.fsencode(root).rstrip(b"/")) + 1
    feed = b"".join(os.fsencode(file.location)[start:] + b"\0" for file in listing.files.values())
    answers = fields(root, "check-attr", "-z", "--stdin", *_ATTRIBUTES, feed=feed)
    for name, attribute, value in zip(answers, answers, answers, strict=True):
        if value != b"unspecified" and (file := listing.files.get(printable(name))):
            attributes = {**file.attributes, attribute.decode(): printable(value)}
            listing.files[printable(name)] = replace(file, attributes=attributes)
