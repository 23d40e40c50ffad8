"""Clones that know one repository by different names."""

import pytest

from tests.services.sync.test_sync import RECORD, at, rows, sync, verdicts
from tests.support.command import add, run, run_json
from tests.support.repositories import Repository

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("hashing", "first"), [("sha1", "ada"), ("sha256", "bob")])
def test_verdicts_meet_their_notes_whoever_syncs_first(tmp_path, hashing, first):
    (tmp_path / "prototype").mkdir()
    ada = Repository(tmp_path / "prototype", create=False)
    ada.git("init", "-qb", "main", f"--object-format={hashing}")
    sha = ada.commit("Start", {"docs/adr/0001-log.md": RECORD})
    run("ingest", *at(ada))
    origin = ada.clone(tmp_path / "origin.git", "--bare")
    ada.git("remote", "add", "origin", str(origin.root))
    bob = origin.clone(tmp_path / "shop")
    run("ingest", *at(bob))
    clones = {"ada": ada, "bob": bob}
    for name, clone in clones.items():
        asked = add("requirements", f"What {name} wants.", *at(clone))
        run("review", "accept", asked, "ADR-1", "--reason", name, *at(clone))
    before = run_json("show", "ADR-1", *at(clones[first]))["notes"][0]["id"]

    for clone in sorted(clones.values(), key=lambda one: one is not clones[first]) * 2:
        assert sync(clone)["waiting"] == 0
    for clone in clones.values():
        assert sorted(verdicts(clone)) == [("ada", "accepted"), ("bob", "accepted")]
        assert [n["id"] for n in rows(clone, "note") if n["kind"] == "decision"] == [before]
        assert [n["ref"] for n in rows(clone, "note") if n["kind"] == "commit"] == [sha]
        assert run_json("ingest", *at(clone))["new"] == 0 and not sync(clone)["pushed"]
