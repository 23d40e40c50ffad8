import pytest

from fourfold_services.runtime.project import ProjectContext
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import Hooks
from tests.support.command import attempt, exported, refusal, run, run_json


@pytest.mark.slow
def test_event_records_each_type_in_one_line(repository):
    head = repository.commit("Add the till", {"till.txt": "1"})
    run("ingest", ".")
    run("event", "test", "Unit tests", "--status", "passed")
    run("event", "deploy", "--version", "1.4")
    run("event", "incident", "Tills freeze", "--service", "shop", "--id", "INC-9")
    run("event", "incident", "--id", "INC-9", "--status", "resolved")
    run("event", "usage", "--metric", "card payments a day", "--value", "410")
    notes = {note["kind"]: note for note in exported("note")}
    assert notes["deploy"]["title"] == "Deployed shop 1.4 to production"
    assert notes["deploy"]["attributes"]["commits"] == [head]
    assert (notes["incident"]["title"], notes["incident"]["ref"]) == ("Tills freeze", "INC-9")
    assert notes["incident"]["attributes"]["state"] == "resolved"
    assert notes["feedback"]["content"] == "card payments a day: 410"
    assert {"deployed_in", "caused_by"} <= {link["type"] for link in exported("link")}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["launch"], "is not one of deploy"),
        (["deploy", "--service", "x", "--sha", "tip"], "sha: 'tip' is not"),
        (["test", "--status", "green"], "give one of passed, failed"),
        (["incident", "--status", "resolved"], "id: needed"),
        (["usage", "--metric", "visits"], "value: needed"),
    ],
)
def test_a_bad_event_is_refused_with_its_cause(arguments, cause):
    assert cause in refusal("event", *arguments)


def test_status_lists_the_names_that_nothing_maps(folder):
    (folder / "fourfold.toml").write_text('[services]\nboarding = "Gates"\n')
    for name in ("gates", "boarding", "galley"):
        run("event", "deploy", "--service", name)
    assert run_json("status")["unmapped_services"] == ["galley"]
    assert "galley" in run("status")


def test_a_failed_delivery_is_listed_and_can_be_replayed_or_discarded(monkeypatch):
    from fourfold_services.sources.events import forges
    from fourfold_services.webhooks import worker

    with ProjectContext.find().open(create=True) as memory, monkeypatch.context() as broken:
        hooks = Hooks(memory)
        broken.setattr(forges, "_commit_draft", None)
        good, bad = p.push(p.commit("a", 1)), p.github("release", action="published")
        ids = [hooks.store(event)[0].id for event in (good, bad, p.alert(1))]
        assert len([n for n in worker.process_inbox(memory, hooks.settings) if "failed" in n]) == 2
    assert [one["id"] for one in run_json("deliveries")["failed"]] == ids[:2]
    assert "no failed delivery" in refusal("deliveries", "--replay", "ffff0")
    assert "failed (github release" in run("deliveries", "--replay", ids[0][:8])
    assert sorted(note["kind"] for note in exported("note")) == ["commit", "incident"]
    assert "id: missing" in run("deliveries", "--replay")
    assert run_json("deliveries", "--discard")["failed"] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('notify_url = "https://example.invalid/x"', "put it in FOURFOLD_NOTIFY_URL"),
        ('github_secret = "x"', "put it in FOURFOLD_GITHUB_SECRET"),
        ('services = { a = ["x"], b = ["X"] }', "'X' names both 'a' and 'b'"),
    ],
)
def test_the_settings_file_holds_no_secret_and_no_name_with_two_meanings(
    folder, line, cause, monkeypatch
):
    monkeypatch.setenv("FOURFOLD_TRUST", "1")
    (folder / "fourfold.toml").write_text(line)
    assert cause in refusal("status")


def test_an_event_about_an_unknown_note_is_sent_with_a_warning():
    resolve = ("event", "incident", "--id", "INC-9", "--status", "resolved")
    assert "No note is called INC-9" in attempt(*resolve).stderr
    assert "No note is called" not in attempt(*resolve).stderr
