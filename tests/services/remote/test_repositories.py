"""A repository that is renamed, with the team's service as its store."""

import pytest

from tests.services.remote.test_commands import ADR
from tests.services.server.service import in_thread, token
from tests.support.command import run, run_json

pytestmark = pytest.mark.slow


def test_a_teammates_clone_of_the_new_name_meets_the_same_notes(repository, tmp_path, monkeypatch):
    store, new = str(tmp_path / "team.db"), "https://example.com/acme/store.git"
    monkeypatch.setenv("FOURFOLD_TOKEN", token("ines", f"--store={store}"))
    repository.commit("Start", {"docs/0001-queue.md": ADR})
    repository.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    with in_thread(folder=tmp_path, store=store) as url:
        ours = "--store", url, "--root", repository.root
        run("ingest", *ours)
        run("hold", "Labels are next", *ours)
        repository.git("remote", "set-url", "origin", new)
        assert "Labels are next" in run("context", *ours)

        clone = repository.clone(tmp_path / "elsewhere/store")
        clone.git("remote", "set-url", "origin", new)
        theirs = "--store", url, "--root", clone.root
        assert run_json("ingest", *theirs)["new"] == 0
        assert run_json("search", "queue", "--repo", "example.com/acme/store", *theirs)["notes"]
