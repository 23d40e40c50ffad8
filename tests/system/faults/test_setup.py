"""What doctor says of everything around the store."""

import json
from pathlib import Path

from tests.library import notes
from tests.library.models import write_model
from tests.services.server.service import in_thread, token
from tests.support.command import add, attempt, run


def said(*flags):
    """By name, the last that is not ok, or else the last."""
    done = attempt("doctor", "--json", *flags)
    report = json.loads(done.stdout)
    assert done.exit_code == (not report["healthy"])
    checks = sorted(report["checks"], key=lambda check: check["state"] != "ok")
    return {check["name"]: f"{check['state']}: {check['says']}" for check in checks}


def test_an_empty_folder_has_only_warnings_and_gets_no_store(folder, monkeypatch):
    monkeypatch.setenv("FOURFOLD_PROJCT", "shop")
    checks = said()
    assert (
        checks["settings"]
        == "warning: FOURFOLD_PROJCT is not a setting: did you mean FOURFOLD_PROJECT?"
    )
    assert "not a repository" in checks["git"] and "fourfold init" in checks["clients"]
    assert checks["store"].startswith("warning: Nothing is stored yet")
    assert list(folder.iterdir()) == []


def test_clients_and_hooks_whose_program_is_gone(repository, folder):
    repository.commit("Start")
    run("init", "--hooks")
    checks = said()
    assert all(line.startswith("ok") for line in checks.values()), checks
    assert checks["hooks"] == "ok: installed for Claude Code and git"
    for name, check in (
        (".mcp.json", "clients"),
        (".claude/settings.json", "hooks"),
        (".git/hooks/post-commit", "hooks"),
    ):
        text = (folder / name).read_text()
        (folder / name).write_text(text.replace("/fourfold", "/moved/fourfold"))
        assert (line := said()[check]).startswith("problem") and name in line
        (folder / name).write_text(text)
    (folder / ".mcp.json").write_text("{")
    assert said()["clients"].startswith("problem")


def test_git_that_is_missing_or_shallow(repository, tmp_path, monkeypatch):
    repository.commit("Start"), repository.commit("Go on")
    assert "shallow" in said("--root", repository.clone(tmp_path / "c", "--depth", "1").root)["git"]
    monkeypatch.setenv("PATH", "")
    assert "not on the PATH" in said()["git"]


def test_a_model_that_works_differs_or_is_not_here(tmp_path):
    own, other = write_model(tmp_path / "own"), write_model(tmp_path / "other", seed=1)
    add("code", "The car is parked.", "--model", own)
    assert said("--model", "auto")["model"].startswith(f"ok: {own} loads")
    assert "fourfold reindex" in said("--model", other)["model"]
    assert said("--model", "nobody/no-such-model")["model"].startswith("warning")


def test_a_model_that_is_missing_or_cut_off_loses_nothing(open_memory, tmp_path):
    for name, keep in (("model.onnx", 99), ("tokenizer.json", 99), ("model.onnx", None)):
        model = write_model(tmp_path / f"{name} {keep}")
        file = Path(model, name)
        whole = file.read_bytes()
        file.write_bytes(whole[:keep]) if keep else file.unlink()
        memory = open_memory(file.parent.name, model=model)
        (notice,) = memory.add(notes.fact("The car is parked.")).notices
        assert name in notice and "by words alone" in notice
        assert len(memory.search("parked").notes) == 1
        add("code", "Tabs.")
        assert (line := said("--model", model)["model"]).startswith("problem") and name in line
        file.write_bytes(whole)
        memory = open_memory(file.parent.name, model=model)
        assert memory.catch_up() == [] and len(memory.search("automobile").notes) == 1


def test_the_service_and_the_token(monkeypatch):
    add("code", "Tabs, not spaces.")
    secret = token("ada")
    assert said()["tokens"] == "ok: 1 of 1 are valid"
    with in_thread() as url:
        assert "needs a token" in said("--store", url)["service"]
        monkeypatch.setenv("FOURFOLD_TOKEN", secret)
        assert said("--store", url)["service"].startswith(f"ok: {url} takes the token")
        run("token", "revoke", "ada")
        assert "refused the token" in said("--store", url)["service"]
    assert "cannot be reached" in said("--store", url)["service"]
    assert "lets nobody in" in said()["tokens"]


def test_a_clock_that_is_behind_the_store(monkeypatch):
    add("code", "Tabs, not spaces.")
    monkeypatch.setenv("FOURFOLD_NOW", "2001-01-01")
    assert "this clock is behind" in said()["clock"]
