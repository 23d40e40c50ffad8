"""A user's git settings change nothing that is read."""

from pathlib import Path

import pytest

from fourfold import Memory
from fourfold_services.check.diff import Diff
from fourfold_services.git.reachability import commit_time
from fourfold_services.ingest import ingest
from tests.services.sources.reading import record
from tests.support.repositories import Repository

pytestmark = pytest.mark.slow

SETTINGS = {
    "color.ui": "always",
    "color.diff": "always",
    "core.abbrev": "4",
    "core.quotePath": "false",
    "diff.external": "false",
    "diff.noprefix": "true",
    "diff.orderFile": "missing",
    "diff.renameLimit": "1",
    "diff.renames": "false",
    "format.pretty": "oneline",
    "i18n.logOutputEncoding": "UTF-16",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "mailmap.file": ".git/names",
    "notes.displayRef": "refs/notes/*",
    "status.branch": "true",
    "status.renames": "false",
    "status.showUntrackedFiles": "no",
}


def test_settings_variables_and_replaced_commits_change_nothing(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    shop = Repository(tmp_path / "shop")
    first = shop.commit("Größe", {"0001-ö.md": record(), "a.py": "# One.\n"})
    shop.commit("Move", {"0001-ö.md": None, "docs/0001-ö.md": record(title="Moved")})
    last = shop.commit("Edit", {"a.py": "# Two.\n"})
    shop.write({"new.py": "# New.\n", ".git/names": "Bob <someone@example.invalid>\n"})

    def read(store: str) -> object:
        with Memory(tmp_path / store, model=None) as memory:
            ingest(memory, [shop.root])
            versions = [r | {"recorded": 0} for r in memory.export() if r["record"] == "version"]
        diff = Diff.of(shop.root, f"{first}..{last}")
        return versions, [(f, diff.hunks(f)) for f in diff.files()], commit_time(shop.root, last)

    plain = read("plain.db")
    shop.git("notes", "add", "-m", "A note")
    shop.git("replace", "--graft", last)
    for key, value in SETTINGS.items():
        shop.git("config", key, value)
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    monkeypatch.setenv("GIT_GLOB_PATHSPECS", "1")
    assert read("set.db") == plain
