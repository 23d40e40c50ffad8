import getpass
import socket
from pathlib import Path

import pytest

from fourfold_services.runtime.project import ProjectContext
from tests.support.command import add, exported, refusal, run, run_json


def test_flags_beat_variables_which_beat_the_file(folder, monkeypatch):
    add("code", "Carts expire.")
    assert run_json("status")["project"] == "default"
    (folder / "fourfold.toml").write_text('project = "file"')
    monkeypatch.setenv("FOURFOLD_PROJECT", "")
    assert run_json("status")["project"] == "file"
    monkeypatch.setenv("FOURFOLD_PROJECT", "variable")
    assert run_json("status")["project"] == "variable"
    assert run_json("status", "--project", "flag")["project"] == "flag"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (b'projcet = "a"', "'projcet' is not a setting; use project"),
        (b"project = 7", "project: Input should be a valid string"),
        (b"\nproject = ", "end of document"),
        (b"\xff", "can't decode"),
    ],
)
def test_a_bad_settings_file_is_named(folder, text, said):
    (folder / "fourfold.toml").write_bytes(text)
    message = refusal("status")
    assert str(folder / "fourfold.toml") in message
    assert said in message


def test_a_bad_variable_or_flag_is_named(monkeypatch):
    assert "--project" in refusal("status", "--project", " ")
    assert "nowhere: no such folder" in refusal("status", "--root", "nowhere")
    monkeypatch.setenv("FOURFOLD_ALLOW_UNAUTHENTICATED", "perhaps")
    assert "FOURFOLD_ALLOW_UNAUTHENTICATED" in refusal("status")


def test_the_default_store_is_in_gits_common_directory(repository, monkeypatch):
    repository.commit("Begin", {"src/cart.py": ""})
    repository.git("worktree", "add", "-q", "../other")
    monkeypatch.chdir("../other/src")
    add("code", "Carts expire.")
    assert Path(run_json("status")["store"]).parent == repository.root / ".git/fourfold"
    assert repository.git("status", "--porcelain") == ""


def test_a_path_in_the_file_is_relative_to_the_file(repository, monkeypatch):
    repository.write({"fourfold.toml": 'store = "data/notes.db"', "src/cart.py": ""})
    monkeypatch.chdir("src")
    add("code", "Carts expire.")
    assert (repository.root / "data/notes.db").exists()


def test_a_model_in_the_file_is_a_folder_only_if_there_is_one(folder, monkeypatch):
    monkeypatch.delenv("FOURFOLD_MODEL")
    monkeypatch.setenv("FOURFOLD_TRUST", "1")
    (folder / "fourfold.toml").write_text('model = "models/small"')
    assert ProjectContext.find().settings.model == "models/small"
    (folder / "models/small").mkdir(parents=True)
    assert ProjectContext.find().settings.model == str(folder / "models/small")


def test_the_client_or_a_flag_can_name_the_repository(folder, tmp_path, monkeypatch):
    note = add("code", "Carts expire.")
    monkeypatch.chdir(tmp_path)
    assert note in run("export", "--root", folder)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder))
    assert note in run("export")


def test_the_author_is_the_setting_else_gits_else_the_login(repository, monkeypatch):
    add("code", "First")
    repository.git("config", "user.email", "dev@example.invalid")
    add("code", "Second")
    monkeypatch.setenv("FOURFOLD_AUTHOR", "release-bot")
    add("code", "Third")
    assert {note["content"]: note["author"] for note in exported("note")} == {
        "First": getpass.getuser(),
        "Second": "dev@example.invalid",
        "Third": "release-bot",
    }


@pytest.mark.parametrize(
    "command", ["why carts", "search carts", "show abcd", "findings", "status", "export", "reindex"]
)
def test_reading_makes_no_store_and_says_what_to_do(folder, command):
    assert "fourfold ingest" in refusal(*command.split())
    assert list(folder.iterdir()) == []


def test_no_password_is_printed(monkeypatch):
    monkeypatch.setenv("FOURFOLD_NEO4J_PASSWORD", "s3cret-apart")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        store = f"bolt://neo4j:s3cret/in@url@{place}"
        said = refusal("status", "--store", store) + refusal("init", "--store", store)
    project = ProjectContext.find(store=store)
    assert place in said
    assert project.store_name == f"bolt://{place}"
    assert "s3cret" not in said + repr(project)
