"""Chooses which of the listed files are read, and by which reader."""

import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from fourfold_services.git.paths import decode_path
from fourfold_services.ingest.reader_registry import ReaderRegistry
from fourfold_services.ingest.targets import Target
from fourfold_services.sources import exclusions
from fourfold_services.sources.config.formats import format_of
from fourfold_services.sources.copies import find_older_versions, find_translations
from fourfold_services.sources.documents import markup
from fourfold_services.sources.documents.subjects import is_changelog
from fourfold_services.sources.files import Reader
from fourfold_services.sources.listing import Listing, is_within, list_folder
from fourfold_services.sources.notes import conventions


def add_ignored(target: Target, listing: Listing, registry: ReaderRegistry) -> set[str]:
    """Add the git-ignored files that the user asked for to the listing, and return their paths.

    Those are each named file, and the test reports in each named folder: git usually ignores
    reports.
    """
    ignored = [path for path, reason in listing.left_out.items() if reason == exclusions.IGNORED]
    added = set()
    for location in target.named:
        name = _relative_path(target, location)
        if any(is_within(name, path) for path in ignored):
            for path, listed in list_folder(target.root, location).files.items():
                if path == name or registry.is_report(path):
                    listing.files[path] = listed
                    added.add(path)
    for path in ignored:
        if any(is_within(file, path) for file in added):
            del listing.left_out[path]
    return added


def choose_readers(
    target: Target, listing: Listing, registry: ReaderRegistry
) -> tuple[dict[str, Reader], set[str]]:
    """Choose the files to read, and record in the listing why each other one is left out.

    Returns:
        The reader of each path, in the order of the readers; and the paths that are read only
        because the user named them.
    """
    named = {_relative_path(target, location) for location in target.named}
    ranked, on_request = [], set()
    copies = _copies(listing)
    for path, listed in listing.files.items():
        reason = exclusions.reason_by_path(path, listed.attributes) or copies.get(path)
        if exclusions.is_test_data(path) and registry.is_data_file(path):
            reason = reason or exclusions.TEST_DATA
        if reason and path in named and reason != exclusions.ENCRYPTED:
            on_request.add(path)
        if reason and path not in on_request:
            listing.left_out[path] = reason
        elif reader := registry.reader_of(path):
            ranked.append((registry.readers.index(reader), path))
        else:
            listing.left_out[path] = exclusions.UNKNOWN_TYPE
    return {path: registry.readers[rank] for rank, path in sorted(ranked)}, on_request


def _copies(listing: Listing) -> dict[str, str]:
    """Return the reason to leave out each file that says what another one says."""
    files = {PurePosixPath(path): listed for path, listed in listing.files.items()}
    documents = [path for path in files if markup.is_document(path)]
    found = find_translations([str(path) for path in files if format_of(path)])
    found |= find_translations([str(path) for path in documents])
    # Release notes are kept by version too, but each version's are its own.
    found |= find_older_versions([str(path) for path in documents if not is_changelog(path, "")])
    # Each coding agent has its own name for the file of instructions.
    instructions = {files[path].stamp for path in documents if conventions.accepts(path)}
    return found | {
        str(path): "a copy of CLAUDE.md or AGENTS.md"
        for path in documents
        if files[path].stamp in instructions
        and files[path].committed
        and not conventions.accepts(path)
    }


def vault_pages(target: Target, paths: Collection[str]) -> dict[str, dict[str, str]]:
    """Return, for each page of an Obsidian vault, the paths of that vault's pages by link name."""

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
    return {
        path: names
        for held in pages.values()
        for names in [_pages_by_link_name(held)]
        for path in held
    }


def _pages_by_link_name(pages: Iterable[str]) -> dict[str, str]:
    """Return the page that each link name stands for.

    A link may give any ending of a page's path. If several fit, it means the one nearest the top.
    """
    names: dict[str, str] = {}
    for page in sorted(pages, key=lambda page: (page.count("/"), page)):
        steps = page[: -len(".md")].casefold().split("/")
        for start in range(len(steps)):
            names.setdefault("/".join(steps[start:]), page)
    return names


def _relative_path(target: Target, location: Path) -> str:
    return decode_path(os.fsencode(location.relative_to(target.root).as_posix()))
