"""Sync between clones of a bare remote."""

import json

import pytest

from fourfold_services.sync.notes import RemoteNotes
from tests.support.command import add, refusal, run, run_json
from tests.support.repositories import Repository

pytestmark = pytest.mark.slow

REF = "refs/notes/fourfold"
RECORD = "# 1. Use a log\n\n## Status\n\nAccepted\n\n## Decision\n\nAppend orders to a log.\n"


@pytest.fixture
def origin(repository, tmp_path):
    repository.commit("Start", {"docs/adr/0001-log.md": RECORD})
    repository.clone(tmp_path / "origin.git", "--bare")
    return Repository(tmp_path / "origin.git", create=False)


@pytest.fixture
def clone(origin, tmp_path):
    return lambda name: origin.clone(tmp_path / name / "shop")


def at(clone):
    return "--root", clone.root


def sync(clone, *flags):
    return run_json("sync", *at(clone), *flags)


def rows(clone, record):
    lines = map(json.loads, run("export", *at(clone)).splitlines())
    return [row for row in lines if row["record"] == record]


def contents(clone):
    return {row["content"] for row in rows(clone, "note")}


def verdicts(clone):
    return [(k["reason"], k["state"]) for k in rows(clone, "link") if k["origin"] == "person"]


def test_two_clones_that_push_at_once_converge(clone, origin, monkeypatch):
    ada, bob = clone("ada"), clone("bob")
    add("code", "Tabs, not spaces.", *at(ada))
    add("code", "Größe zählt.\u2028Immer.", *at(bob))
    push = RemoteNotes.push

    def overtaken(*arguments):
        monkeypatch.setattr(RemoteNotes, "push", push)
        sync(bob)
        return push(*arguments)

    monkeypatch.setattr(RemoteNotes, "push", overtaken)
    assert "Received: 1 note.\nSent: 1 note." in run("sync", *at(ada))
    assert not sync(bob)["pushed"]
    assert contents(ada) == contents(bob) == {"Tabs, not spaces.", "Größe zählt.\u2028Immer."}
    assert origin.git("rev-list", "--count", REF) == "2"

    # They are ordinary notes, which git's own upkeep leaves alone.
    origin.git("gc", "-q", "--prune=now")
    origin.git("notes", "--ref", REF, "prune")
    assert len(origin.git("notes", "--ref", REF, "list").splitlines()) == 2
    assert ada.git("status", "--short") == ""


def test_a_fresh_clone_rebuilds_and_verdicts_wait_for_their_notes(clone, origin):
    ada, bob = clone("ada"), clone("bob")
    run("ingest", *at(ada))
    asked = add("requirements", "Nothing may be lost.", *at(ada))
    run("review", "reject", asked, "ADR-1", "--reason", "unrelated", *at(ada))
    run("tend", "pin", "ADR-1", *at(ada))
    sync(ada)
    assert "Append orders" not in origin.git("grep", "-h", "", REF)

    early = sync(bob)
    assert (early["waiting"], early["pushed"]) == (1, False)
    run("ingest", *at(bob))
    assert (sync(bob)["waiting"], verdicts(bob)) == (0, [("unrelated", "rejected")])
    known = [[(n["id"], n["content"], n["stage"]) for n in rows(c, "note")] for c in (ada, bob)]
    assert known[0] == known[1]


def test_a_squash_loses_nothing(clone):
    ada = clone("ada")
    ada.git("checkout", "-qb", "work")
    sha = ada.commit("Flush after each order", {"log.py": "FLUSH = True\n"})
    run("ingest", *at(ada))
    add("code", "Flushing is slow on laptops.", *at(ada))
    run("review", "accept", sha, "ADR-1", "--reason", "it flushes", *at(ada))
    ada.git("checkout", "-q", "main")
    ada.git("merge", "-q", "--squash", "work")
    ada.commit("Flush (#4)")
    ada.git("branch", "-qD", "work")
    ada.git("push", "-q")
    run("ingest", *at(ada))
    sync(ada)

    bob = clone("bob")
    run("ingest", *at(bob))
    assert sync(bob)["waiting"] == 0
    assert ("it flushes", "accepted") in verdicts(bob)
    assert "Flushing is slow on laptops." in contents(bob)


def test_purged_text_leaves_the_notes_tree(clone, origin):
    ada, bob = clone("ada"), clone("bob")
    secret = add("code", "The spare key lies under the third flowerpot.", *at(ada))
    sync(ada), sync(bob)
    run("purge", secret, "--yes", *at(bob))
    sync(bob), sync(ada)
    assert "flowerpot" not in origin.git("grep", "-h", "", REF)
    assert contents(ada) == set()


def test_the_history_of_the_notes_can_be_dropped(clone, origin):
    ada = clone("ada")
    for said in ("Tabs, not spaces.", "Round half up."):
        add("code", said, *at(ada))
        sync(ada)
    ada.git("push", "-q", "origin", f":{REF}")
    assert sync(ada)["sent"]["notes"] == 2
    assert origin.git("rev-list", "--count", REF) == "1"


def test_what_goes_wrong_is_said_and_loses_nothing(clone, origin, repository):
    ada = clone("ada")
    add("code", "Tabs, not spaces.", *at(ada))
    assert "no remote" in refusal("sync")
    assert "is not one of origin" in refusal("sync", "--remote=--upload-pack=x", *at(ada))
    assert "--ref" in refusal("sync", "--ref", "a..b", *at(ada))
    assert sync(ada, "--no-push")["sent"]["notes"] == 1
    assert origin.git("for-each-ref", "refs/notes") == ""
    assert "syncs the project default" in refusal("sync", "--project", "other", *at(ada))

    origin.git("config", "receive.hideRefs", "refs/notes")
    assert "origin refused the push" in refusal("sync", *at(ada))
    origin.git("config", "--unset", "receive.hideRefs")
    assert sync(ada)["pushed"]

    origin.git("notes", "--ref", REF, "add", "-m", "not ours", "HEAD")
    assert f"note {origin.git('rev-parse', 'HEAD')}, line 1: not JSON" in refusal("sync", *at(ada))
    ada.git("remote", "set-url", "origin", str(ada.root / "gone"))
    assert "syncing with origin" in refusal("sync", *at(ada))
