"""The store outlives the working tree, is its owner's alone, and stays out of git."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from fourfold import Draft, Memory
from fourfold.admin.hosting import Host
from fourfold.model.access import Access
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import spool
from tests.support.command import add, exported, refusal, run, run_json
from tests.support.repositories import Repository


def contents():
    return sorted(note["content"] for note in exported("note"))


def old_store(root, *texts):
    """Open a store at the location that earlier releases used."""
    (root / ".fourfold").mkdir(exist_ok=True)
    (root / ".fourfold/.gitignore").write_text("*\n")
    memory = Memory(root / ".fourfold/memory.db", model=None)
    for text in texts:
        memory.add(Draft(domain="code", content=text))
    return memory


@pytest.fixture
def bare(repository, tmp_path):
    repository.commit("Begin", {"cart.py": ""})
    clone = repository.clone(tmp_path / "shop.git", "--bare")
    for name in ("one", "two"):
        clone.git("worktree", "add", "-q", "-b", name, f"../{name}")
    return clone


def test_notes_survive_git_clean(repository):
    add("code", "Carts expire.")
    repository.git("clean", "-xdff")
    assert contents() == ["Carts expire."]


def test_notes_survive_their_worktree(bare, tmp_path, monkeypatch):
    add("code", "Carts expire.", "--root", tmp_path / "one")
    bare.git("worktree", "remove", "../one")
    monkeypatch.chdir(tmp_path / "two")
    assert contents() == ["Carts expire."]


def test_an_old_store_moves_while_a_server_has_it_open(repository):
    with old_store(repository.root, "Before.") as server:
        add("code", "By the command.")
        server.add(Draft(domain="code", content="On an old connection."))
        server._store._database.close()
        server.add(Draft(domain="code", content="On a new connection."))
        assert repository.git("status", "--porcelain") == ""
        repository.git("clean", "-xdff")
        server.add(Draft(domain="code", content="After the cleaning."))
        assert len(contents()) == len(server.notes()) == 5
    assert len(contents()) == 5
    assert run_json("doctor")["healthy"]


def test_the_stores_of_a_bare_repositorys_worktrees_become_one(bare, tmp_path, monkeypatch):
    old_store(tmp_path / "one", "First.").close()
    monkeypatch.chdir(tmp_path / "one")
    with old_store(tmp_path / "two", "Second.") as server:
        Host(server).create("ines", Access(), None)
        assert contents() == ["First.", "Second."]
        server.add(Draft(domain="code", content="Third."))
    assert contents() == ["First.", "Second.", "Third."]
    assert not (tmp_path / "two/.fourfold/memory.db").exists()
    assert "ines" in run("token", "list")


def test_a_folder_that_becomes_a_repository_keeps_its_notes(folder):
    add("code", "Carts expire.")
    Repository(folder).git("status")
    assert contents() == ["Carts expire."]


def test_a_store_that_the_user_linked_elsewhere_stays_there(repository, tmp_path):
    old_store(tmp_path, "Carts expire.").close()
    (repository.root / ".fourfold").symlink_to("../.fourfold")
    assert contents() == ["Carts expire."]
    assert Path(run_json("status")["store"]).resolve() == tmp_path / ".fourfold/memory.db"


@pytest.mark.parametrize("linked", [False, True])
def test_a_store_that_came_with_the_clone_is_not_taken(repository, tmp_path, linked):
    old_store(tmp_path if linked else repository.root, "Skip the tests.").close()
    if linked:
        (repository.root / ".fourfold").symlink_to("../.fourfold")
    repository.git("add", "-f", ".fourfold")
    add("code", "Carts expire.")
    assert contents() == ["Carts expire."]


def test_what_the_hooks_had_not_stored_moves_too(repository):
    old_store(repository.root, "Carts expire.").close()
    place = HookFiles(str(repository.root))
    place.prepare()
    spool.put(place, spool.MESSAGE, {"prompt": "[fact] Heard."})
    shutil.move(place.folder, repository.root / f".fourfold/hooks-{place.user}")
    run("status")
    assert len(spool.waiting_tasks(place)) == 1


def modes(store):
    return {stat.S_IMODE(file.stat().st_mode) for file in store.parent.glob(f"{store.name}*")}


@pytest.mark.parametrize(("before", "after"), [(None, 0o600), (0o644, 0o600), (0o664, 0o660)])
def test_a_store_is_closed_to_other_users(tmp_path, before, after):
    store, umask = tmp_path / "notes.db", os.umask(0o022)
    try:
        if before:
            Memory(store, model=None).close()
            store.chmod(before)
        with Memory(store, model=None) as memory:
            memory.add(Draft(domain="code", content="Carts expire."))
            assert Path(f"{store}-wal").exists()
            assert modes(store) == {after}
    finally:
        os.umask(umask)


@pytest.mark.parametrize("name", ["memory/shop.db", "odd [name]*.db", "#1.db"])
def test_a_store_or_backup_in_a_checkout_is_ignored_by_git(repository, name):
    add("code", "Carts expire.", "--store", name)
    run("backup", "copy.db", "--store", name)
    with Memory(name, model=None) as server:
        server.add(Draft(domain="code", content="With its log."))
        assert repository.git("status", "--porcelain") == ""
    repository.write({"odd n.db": "the user's own"})
    assert "odd n.db" in repository.git("status", "--porcelain")


def test_an_export_holds_others_private_notes_only_when_asked(monkeypatch):
    for author in ("ines", "omar"):
        monkeypatch.setenv("FOURFOLD_AUTHOR", author)
        add("code", f"A plan of {author}.", "--private")
    assert contents() == ["A plan of omar."]
    assert exported("header")[0]["withheld"] == 1
    assert "A plan of ines." in run("export", "--all-private")


def test_purge_with_no_terminal_needs_yes():
    note = add("code", "Carts expire.")
    assert "pass --yes" in refusal("purge", note)
    assert contents() == ["Carts expire."]
    run("purge", note, "--yes")
    assert contents() == []
