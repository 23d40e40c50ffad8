"""Lists the files of a checkout as they are on disk, committed or not."""

from dataclasses import replace
from pathlib import Path

from fourfold_services.git import working_tree
from fourfold_services.git.log import FileChange
from fourfold_services.sources import exclusions
from fourfold_services.sources.listing import ListedFile, Listing

_LEFT_OUT_MODES = {
    working_tree.SYMLINK_MODE: exclusions.SYMLINK,
    working_tree.SUBMODULE_MODE: exclusions.OTHER_REPOSITORY,
}
_ATTRIBUTES = ("linguist-vendored", "linguist-generated", "filter")
_STORE_FOLDER = ".fourfold"


def list_checkout(root: Path) -> tuple[Listing, list[FileChange]]:
    """Return the files, and the additions and renames that are not committed yet."""
    listing = Listing()
    for file in working_tree.tracked_files(root):
        if file.mode in _LEFT_OUT_MODES:
            listing.left_out[file.path] = _LEFT_OUT_MODES[file.mode]
        elif file.skip_worktree and not file.location.exists():
            listing.unavailable[file.path] = "outside the sparse checkout"
        else:
            listing.files[file.path] = ListedFile(file.location, file.blob, committed=True)
    pending = _add_uncommitted(root, listing)
    _add_attributes(root, listing)
    return listing, pending


def _add_uncommitted(root: Path, listing: Listing) -> list[FileChange]:
    pending = []
    for state, path, location, old_path in working_tree.status_entries(root):
        if path.partition("/")[0] == _STORE_FOLDER:
            continue
        listing.files.pop(path, None)
        if state == "!!":
            listing.left_out[path] = exclusions.IGNORED
        elif path.endswith("/"):
            listing.left_out[path] = exclusions.OTHER_REPOSITORY
        else:
            listing.add_from_disk(path, location)
            if "R" in state:
                pending.append(FileChange("R", path, old_path))
            elif {"A", "C", "?"} & set(state):
                pending.append(FileChange("A", path))
    return pending


def _add_attributes(root: Path, listing: Listing) -> None:
    locations = [file.location for file in listing.files.values()]
    for path, name, value in working_tree.file_attributes(root, locations, _ATTRIBUTES):
        if file := listing.files.get(path):
            listing.files[path] = replace(file, attributes={**file.attributes, name: value})
