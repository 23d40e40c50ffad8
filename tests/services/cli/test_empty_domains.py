from tests.support.command import run, run_json


def test_ingest_and_status_name_each_empty_domain_and_its_command(repository, monkeypatch):
    monkeypatch.setenv("FOURFOLD_NOW", "2025-04-01T09:00:00Z")
    repository.git("remote", "add", "origin", "https://gitlab.example.invalid/acme/shop")
    repository.commit("Open the shop", {"README.md": "# Shop\n\nSells things.\n"})
    repository.git("tag", "v1.0")
    assert "requirements: no requirements yet; run `fourfold pull gitlab`" in run("ingest")
    status = run_json("status")
    assert list(status["empty_domains"]) == ["requirements", "architecture"]
    assert list(status["last_read"]) == ["ingest gitlab.example.invalid/acme/shop"]
    run("add", "architecture", "We chose X, because Y.")
    assert "no decisions yet" not in (shown := run("status"))
    assert "2025-04-01 09:00 UTC, ingest" in shown
