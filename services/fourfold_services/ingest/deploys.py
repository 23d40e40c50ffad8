"""Records a repository's tags as releases and, if the settings say so, its merges as deploys."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import PurePosixPath

from fourfold import Citation, Draft
from fourfold.memory import MemoryAPI
from fourfold.model.releases import ReleaseName, VersionKey, parse_release_name
from fourfold.text.changelogs import changelog_entries
from fourfold.text.pieces import clip, sentences
from fourfold_services.git.commands import output_lines, output_or_none
from fourfold_services.git.log import list_commits
from fourfold_services.git.position import Position, default_refs
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark
from fourfold_services.ingest.derived_notes import sync_derived
from fourfold_services.ingest.parts import existing_notes
from fourfold_services.ingest.report import ReportBuilder
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.documents.subjects import is_changelog
from fourfold_services.sources.git.deploys import Deploys
from fourfold_services.sources.git.history import CommitGraph, Tag, list_tags

_QUOTE_CHARACTERS = 200


def sync_releases(
    memory: MemoryAPI,
    target: Target,
    position: Position,
    report: ReportBuilder,
) -> None:
    tags = _tags_so_far(target, position)
    changelogs = [
        mark
        for mark in Bookmarks(memory, target.repo).files().values()
        if mark.stamp and is_changelog(path := PurePosixPath(mark.path), path.stem)
    ]

    def make() -> Iterator[Draft]:
        if tags:
            deploys = _deploys(target, position, [tag.commit for tag in tags])
            folders = _series_folders(target, position, tags)
            entries = partial(_citations, _entries(memory, changelogs), folders.keys())
            yield from deploys.releases(tags, folders, entries)

    inputs = tags, position.cut, [(mark.path, mark.stamp) for mark in changelogs]
    sync_derived(memory, target, report, "releases", "deploy", inputs, make)


def sync_merge_deploys(
    memory: MemoryAPI, target: Target, position: Position, environment: str, report: ReportBuilder
) -> None:
    tip = _published_tip(target, position) if environment else None

    def make() -> Iterator[Draft]:
        if tip:
            yield from _deploys(target, position, [tip]).merges(tip, environment)

    if tip or not environment:
        sync_derived(memory, target, report, "deploys", "deploy", (tip, environment), make)


def _deploys(target: Target, position: Position, tips: list[str]) -> Deploys:
    service = target.repo.rpartition("/")[2]
    return Deploys(target.repo, service, CommitGraph(target.root, tips), position.cut)


def _published_tip(target: Target, position: Position) -> str | None:
    """Return the newest commit of the checkout that the default branch's remote has too."""
    remote = [ref for ref in default_refs(target.root) if ref.startswith("refs/remotes/")]
    if remote:
        return output_or_none(target.root, "merge-base", position.head, *remote)
    return next(iter(position.merged_tips), None)


def _tags_so_far(target: Target, position: Position) -> list[Tag]:
    """Return the tags of the checkout's history, and those made on other branches before its end.

    A clone that is checked out at an old commit also has the tags that came after it.
    """
    tags = list(list_tags(target.root))
    if not tags:
        return []
    seconds = output_lines(target.root, "log", "-1", "--format=%ct", position.head, "--")[-1]
    later = [tag for tag in tags if tag.committed.timestamp() > int(seconds or 0)]
    own = {tag.name for tag in list_tags(target.root, f"--merged={position.head}")} if later else ()
    unseen = {tag.name for tag in later if tag.name not in own}
    return [tag for tag in tags if tag.name not in unseen]


def _folder_of(series: str) -> str:
    return series.rpartition("/")[2]


def _series_folders(target: Target, position: Position, tags: list[Tag]) -> dict[str, set[str]]:
    """Return the commits of each series of tags that is named after a folder, as in a monorepo."""
    names = {name.series for tag in tags if (name := parse_release_name(tag.name))}
    if len(names) < 2:
        return {}
    wanted = {_folder_of(series) for series in names} - {"", target.repo.rpartition("/")[2].lower()}
    tree = output_lines(target.root, "ls-tree", "-r", "-d", "--name-only", position.head)
    wanted &= {path.rpartition("/")[2].lower() for path in tree}
    found = defaultdict(set)
    for commit in list_commits(target.root, [position.head], "") if wanted else ():
        folders = {part for change in commit.changes for part in change.path.lower().split("/")}
        for folder in wanted & folders:
            found[folder].add(commit.sha)
    return {series: found[_folder_of(series)] for series in names if _folder_of(series) in wanted}


def _entries(memory: MemoryAPI, changelogs: list[FileMark]) -> dict[VersionKey, list[Citation]]:
    """Return a citation of each changelog entry, by its version."""
    found = defaultdict(list)
    for note in existing_notes(memory, [id for mark in changelogs for id in mark.notes]):
        path = note.path or ""
        texts = {e.version: note.content[e.start : e.end] for e in changelog_entries(note.content)}
        # A project may keep one file for each release.
        if in_name := re.search(r"\d+(?:\.\d+)+", PurePosixPath(path).name):
            texts.setdefault(in_name[0], note.content)
        for version, text in texts.items():
            if name := parse_release_name(version):
                quote = clip(" ".join(sentences(text[:2_000])), _QUOTE_CHARACTERS)
                found[name.version].append(Citation(target=path, type="relates_to", quote=quote))
    return found


def _citations(
    entries: Mapping[VersionKey, list[Citation]], with_folders: Collection[str], name: ReleaseName
) -> list[Citation]:
    """Return the entry of a release: that in its series' folder, or else the topmost of no
    series."""
    found = entries.get(name.version, [])
    folders = {_folder_of(series) for series in with_folders}
    own = {_folder_of(name.series)} & folders
    fitting = [c for c in found if folders & set(c.target.lower().split("/")) >= own]
    fitting = [c for c in fitting if own or folders.isdisjoint(c.target.lower().split("/"))]
    return sorted(fitting, key=lambda citation: (citation.target.count("/"), citation.target))[:1]
