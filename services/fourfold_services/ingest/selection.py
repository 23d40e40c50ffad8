"""Which of the listed files are read, and by what."""

import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from fourfold_services.git.paths import printable
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.targets import Target
from fourfold_services.sources import exclusions
from fourfold_services.sources.files import Reader
from fourfold_services.sources.listing import Listing, list_folder, within


def add_ignored(target: Target, listing: Listing, equipment: ReaderRegistry) -> set[str]:
    """Git ignores most reports. Add each named file, and the reports in each named folder."""
    ignored = [path for path, reason in listing.left_out.items() if reason == exclusions.IGNORED]
    added = set()
    for location in target.named:
        name = _path(target, location)
        if any(within(name, path) for path in ignored):
            for path, listed in list_folder(target.root, location).files.items():
                if path == name or equipment.is_report(path):
                    listing.files[path] = listed
                    added.add(path)
    for path in ignored:
        if any(within(file, path) for file in added):
            del listing.left_out[path]
    return added


def readable(
    target: Target, listing: Listing, equipment: ReaderRegistry
) -> tuple[dict[str, Reader], set[str]]:
    """The paths to read, in the order of their readers, and those that count only for being named.

    The others are noted as left out.
    """
    named = {_path(target, location) for location in target.named}
    ranked, on_request = [], set()
    for path, listed in listing.files.items():
        reason = exclusions.by_name(path, listed.attributes)
        if exclusions.is_test_data(path) and equipment.is_data_file(path):
            reason = reason or exclusions.TEST_DATA
        if reason and path in named and reason != exclusions.ENCRYPTED:
            on_request.add(path)
        if reason and path not in on_request:
            listing.left_out[path] = reason
        elif reader := equipment.reader_of(path):
            ranked.append((equipment.readers.index(reader), path))
        else:
            listing.left_out[path] = exclusions.UNKNOWN_TYPE
    return {path: equipment.readers[rank] for rank, path in sorted(ranked)}, on_request


def vaults(target: Target, paths: Collection[str]) -> dict[str, dict[str, str]]:
    """For each page of an Obsidian vault, the pages of that vault by the names that links use."""

    @cache
    def vault_of(folder: Path) -> Path | None:
        if os.path.isdir(folder / ".obsidian"):  # noqa: PTH112, since it must not raise
            return folder
        is_top = folder == folder.parent or (target.in_git and folder == target.root)
        return None if is_top else vault_of(folder.parent)

    pages: dict[Path, list[str]] = {}
    for path in paths:
        if path.lower().endswith(".md") and (vault := vault_of((target.root / path).parent)):
            pages.setdefault(vault, []).append(path)
    return {path: names for held in pages.values() for names in [_names(held)] for path in held}


def _names(pages: Iterable[str]) -> dict[str, str]:
    """A link gives any ending of a page's path. Of namesakes, it means the one nearest the top."""
    names: dict[str, str] = {}
    for page in sorted(pages, key=lambda page: (page.count("/"), page)):
        steps = page[: -len(".md")].casefold().split("/")
        for start in range(len(steps)):
            names.setdefault("/".join(steps[start:]), page)
    return names


def _path(target: Target, location: Path) -> str:
    return printable(os.fsencode(location.relative_to(target.root).as_posix()))
