"""A person's own notes follow them into every repository."""

import pytest

from fourfold import Atom, Memory
from fourfold_services.config import user_files
from tests.services.server.service import in_thread, token
from tests.support.command import add, exported, run, run_json
from tests.support.repositories import Repository

LIKING = "I prefer short commit subjects."


def note_it():
    said = run_json("capture", LIKING, "--kind", "preference", "--scope", "personal")
    return said["notes"][0]["id"]


@pytest.fixture
def elsewhere(repository, tmp_path):
    """Another repository, in which the same person has another address."""
    other = Repository(tmp_path / "other")
    repository.git("config", "user.email", "ada@work.invalid")
    other.git("config", "user.email", "ada@home.invalid")
    return other.root


@pytest.mark.slow
def test_they_are_there_in_a_repository_that_has_no_store_yet(elsewhere, monkeypatch):
    id = note_it()
    monkeypatch.chdir(elsewhere)
    for command in (["context"], ["search", "commit subjects"], ["list"], ["show", id]):
        assert LIKING in run(*command)
    run("tend", "pin", id)
    assert exported("note") == []
    assert LIKING in run("export", "--project", "~ada@work.invalid")
    run("purge", id, "--yes")
    assert LIKING.encode() not in user_files.personal_store().read_bytes()


def test_an_author_who_is_named_sees_only_their_own(monkeypatch):
    monkeypatch.setenv("FOURFOLD_AUTHOR", "ines")
    note_it()
    monkeypatch.setenv("FOURFOLD_AUTHOR", "omar")
    assert LIKING not in run("context") + run("list")


def test_those_in_a_repositorys_own_store_move_out(elsewhere, monkeypatch):
    add("code", "Carts expire.")
    store = run_json("status")["store"]
    for text in (LIKING, "I read diffs in the terminal."):
        with Memory(store, model=None, viewer="ada@work.invalid") as memory:
            memory.capture(text, [Atom(content=text, kind="preference")], scope="personal")
        run("status")
    assert run("context").count(LIKING) == 1
    monkeypatch.chdir(elsewhere)
    assert len(run_json("list")["notes"]) == 2


def test_a_backup_holds_them(repository, tmp_path):
    note_it()
    run("backup", tmp_path / "backup.db")
    user_files.personal_store().unlink()
    assert LIKING not in run("context")
    run("backup", tmp_path / "backup.db", "--restore")
    assert LIKING in run("context")


def test_purging_a_shared_one_erases_its_personal_original(repository):
    shared = run_json("review", "share", note_it())
    assert [note["private"] for note in exported("note")] == [False]
    run("purge", shared.get("note", shared)["id"], "--yes")
    assert LIKING.encode() not in user_files.personal_store().read_bytes()


@pytest.mark.slow
def test_they_are_read_beside_a_service_and_never_sent_to_it(tmp_path, monkeypatch):
    team = str(tmp_path / "team.db")
    monkeypatch.setenv("FOURFOLD_TOKEN", token("ines", "--store", team))
    with in_thread(store=team) as url:
        monkeypatch.setenv("FOURFOLD_STORE", url)
        run("capture", "Commit subjects name the ticket.", "--kind", "convention")
        id = note_it()
        for command in (["context"], ["search", "commit subjects"], ["list"]):
            assert (said := run(*command)).count(LIKING) == 1
            assert "name the ticket" in said
        run("tend", "pin", id)
        assert LIKING not in run("export", "--store", team, "--project", "~ines", "--all-private")
        run("review", "share", id)
        assert LIKING in run("export")
        assert run("context").count(LIKING) == 1
