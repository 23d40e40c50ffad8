"""`tend`, `dream` and `purge`, on a store whose notes were captured some days ago."""

from datetime import timedelta

import pytest

from fourfold import Memory
from fourfold.model.times import now
from tests.library.retention.days import captured
from tests.support.command import exported, refusal, run, run_json


@pytest.fixture
def noted(folder, monkeypatch):
    monkeypatch.setenv("FOURFOLD_STORE", str(folder / "memory.db"))

    def noted(text, days_ago=0):
        then = now() - timedelta(days=days_ago)
        with Memory(folder / "memory.db", model=None, clock=lambda: then) as memory:
            return memory.add(captured(text)).note.id

    return noted


def stages(*arguments):
    return [note["stage"] for note in run_json("tend", *arguments)["notes"]]


@pytest.mark.slow
def test_tend_lists_what_fades_or_is_disputed_and_acts_on_it(noted):
    stale = noted("Glaze [red]sets[/red] overnight.", 6)
    noted("Clay dries.", 12)
    noted("The default branch is main."), noted("The default branch is trunk.")
    assert stages() == ["review", "stale"]
    listed = run("tend")
    assert all(words in listed for words in ("[red]sets", "Disputes for you", "may contradict"))
    assert [stages(action, stale[:8]) for action in ("pin", "unpin", "suppress")] == [
        ["pinned"],
        ["active"],
        ["suppressed"],
    ]
    assert (stages("list", "suppressed"), run_json("search", "glaze")["notes"]) == (
        ["suppressed"],
        [],
    )
    assert stages("restore", stale) == ["active"]
    assert "1 use" in run("tend", "use", stale, "--context", "mix a glaze")


def test_dream_has_a_dry_run_a_report_and_an_undo(noted):
    old = noted("Clay dries.", 30)
    assert "would make 1 change" in run("dream", "--dry-run")
    dream = run_json("dream")
    assert [(step["action"], step["note"]) for step in dream["steps"]] == [("archived", old)]
    assert "Nothing to change" in run("dream")
    assert "Undid 1 change" in run("dream", "--undo", dream["id"])
    assert stages() == ["review"]
    assert "no dream" in refusal("dream", "--undo")


def test_the_settings_file_sets_the_half_life(noted, folder):
    noted("Clay dries.", 30)
    (folder / "fourfold.toml").write_text("[forgetting.domains.code]\nhalf_life_days = 90\n")
    assert stages() == []
    (folder / "fourfold.toml").write_text("[forgetting]\nstrength = 7\n")
    assert "fourfold.toml: forgetting" in refusal("tend")


def test_purge_erases_and_says_what_it_cannot_reach(noted):
    id = noted("The gate code is on the whiteboard.")
    assert "Would erase 1 note" in run("purge", id[:8], "--dry-run")
    report = run("purge", id[:8], "--yes")
    assert all(words in report for words in ("Erased 1 note", "git history"))
    assert (exported("note"), [line["id"] for line in exported("tombstone")]) == ([], [id])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tend", "pin"], "Missing argument"),
        (["tend", "drop", "x"], "No such command 'drop'"),
        (["tend", "list", "old"], "is not one of active"),
        (["dream", "--undo", "--dry-run"], "give --dry-run, or --undo"),
        (["purge", "abcd"], "no note has"),
    ],
)
def test_bad_arguments_are_refused(noted, arguments, cause):
    noted("Clay dries.")
    assert cause in refusal(*arguments)


@pytest.mark.slow
def test_ingest_does_not_bring_a_purged_file_back(folder):
    def decide(name, hour):
        text = f"# Open at {hour}\n\n## Status\n\nAccepted\n\n## Decision\n\nWe open at {hour}.\n"
        (folder / "adr" / name).write_text(text)

    (folder / "adr").mkdir()
    decide("0001-gate.md", "six")
    decide("0002-yard.md", "nine")
    run("ingest", ".")
    run("purge", "adr/0001-gate.md", "--yes")
    decide("0001-gate.md", "seven")
    run("ingest", ".")
    assert [note["path"] for note in exported("note")] == ["adr/0002-yard.md"]
