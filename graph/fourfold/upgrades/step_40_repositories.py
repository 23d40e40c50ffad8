"""Infers which repositories a project has, from its notes and ingest's bookmarks.

Whether two of them are the same is decided later, in a checkout, where git can be asked.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from itertools import count, islice

from fourfold.graph import repositories
from fourfold.joining import bookmarks
from fourfold.joining.moving import move
from fourfold.model.records import Version
from fourfold.model.repositories import SAMPLED_FILES, Repository
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages
from fourfold.stores.records import Change

#: This many of the commits at which notes were captured are kept, as some will have been rebased
#: away.
_MAX_CAPTURE_COMMITS = 20


def apply(store: Store, project: str, now: datetime) -> None:
    known = {name for one in repositories.read(store, project) for name in one.names}
    _separate_folders(store, project, known, now)
    marks = bookmarks.read(store, project)
    # The bookmarks under "" and "*" belong to no single repository.
    names, oldest = marks.keys() - {"", "*"}, dict[str, Version]()
    captured_at: dict[str, list[str]] = defaultdict(list)
    for page in pages(store, project, store.ids(project)):
        for entry in (stamped.entry for stamped in page):
            if not (repo := (version := entry.latest).repo):
                continue
            if version.source == "git":
                oldest[repo] = min(oldest.get(repo, version), version, key=lambda v: v.at)
            captured_at[repo] += version.strings("commit") if version.source == "capture" else []
            # A name that only a webhook or another clone gave is not known to have a checkout.
            if entry.kind == "hold" or captured_at[repo] or "/" not in repo:
                names.add(repo)
    found = [
        _infer_repository(name, marks.get(name, {}), oldest.get(name), captured_at[name])
        for name in sorted(names - known)
    ]
    if found:
        state = repositories.as_state(found)
        store.commit(project, Change(expected_state=dict.fromkeys(state), state=state))


def _infer_repository(
    name: str,
    marks: Mapping[tuple[str, str], bookmarks.Bookmark],
    oldest: Version | None,
    captured_at: list[str],
) -> Repository:
    read = [mark for (what, _), mark in marks.items() if what == "history"]
    tips = [sha for mark in read for sha in mark.get("merged") or [mark.get("head")] if sha]
    captured = list(dict.fromkeys(captured_at))[:_MAX_CAPTURE_COMMITS]
    files = [m for (what, _), m in marks.items() if what == "file"]
    files.sort(key=lambda mark: not mark.get("stamp"))
    return Repository(
        name=name,
        roots=(*([oldest.ref] if oldest and oldest.ref else []), *captured),
        tips=tuple(tips or captured),
        files={} if tips else {m["path"]: m["changed"] for m in files[:SAMPLED_FILES]},
        folder=next((mark["folder"] for mark in files if mark.get("folder")), ""),
        inferred=True,
    )


def _separate_folders(store: Store, project: str, known: set[str], now: datetime) -> None:
    """Give separate names to folders outside git that shared one. The largest keeps the name."""
    every = bookmarks.read(store, project)
    for name in every.keys() - known:
        sizes = Counter(m.get("folder", "") for m in every[name].values() if m.get("stamp"))
        free = (new for n in count(2) if (new := f"{name}~{n}") not in {*every, *known})
        for folder in islice(filter(None, dict(sizes.most_common())), 1, None):
            move(store, project, name, next(free), now, folder)
