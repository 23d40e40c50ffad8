"""The worker's jobs, in this process."""

import json
import os
import time
from pathlib import Path

import pytest

from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks import cache, handler, spool
from fourfold_services.hooks.capture import MAX_SUGGESTIONS
from fourfold_services.runtime.project import ProjectContext
from tests.services.hooks.claude import entry
from tests.services.server.service import in_thread, token
from tests.support.command import exported, run, run_json


class Hooks:
    def __init__(self, root):
        self.place, self.transcript = HookFiles(str(root)), root.parent / "t.jsonl"
        self.place.prepare()
        self.desk = handler.HookHandler(self.place)

    def request(self, **more):
        now = os.environ.get("FOURFOLD_NOW")
        return {"root": self.place.root, "thread": "main", "now": now, "agent": "", **more}

    def hear(self, ending, **more):
        task = self.request(session="s", heard=time.time(), llm=False, **more)
        spool.put(self.place, ending, task)
        self.desk.drain()

    def prompt(self, text):
        self.hear(spool.MESSAGE, prompt=text)

    def end(self, *entries):
        with self.transcript.open("a") as stream:
            stream.writelines(json.dumps(one) + "\n" for one in entries)
        self.hear(spool.TRANSCRIPT, transcript=str(self.transcript))

    def answer(self, action, **more):
        return self.desk.answer(self.request(action=action, session="s", **more))

    def lines(self, action, **more):
        parts = self.answer(action, **more)["parts"]
        return "\n".join(line for part in parts for line in part["lines"].values())

    def start(self):
        return self.lines("start")

    def edit(self, path):
        return self.lines("edit", tool="Edit", cwd=self.place.root, input={"file_path": path})


@pytest.fixture
def hooks(repository, monkeypatch):
    monkeypatch.setenv("FOURFOLD_AUTHOR", "ada")
    yield (hooks := Hooks(repository.root))
    hooks.desk.close()


def titles(*flags):
    return sorted(note["title"] for note in run_json("list", *flags)["notes"])


@pytest.mark.slow
def test_what_is_heard_is_private_until_it_is_shared(hooks, monkeypatch):
    hooks.prompt("My landlord called. [correction] Prices are in cents.")
    hooks.end(entry("assistant", "It turns out that Go files have tabs."))
    assert "Prices are in cents." in hooks.start()
    assert "1 suggestion (" in hooks.start()
    assert "1 recent private note (" in hooks.start()
    assert "tabs" not in hooks.start()
    assert "landlord" not in run("export")
    assert "Prices are in cents." in run("search", "cents")
    (note,) = run_json("list", "--tag", "overheard")["notes"]
    with monkeypatch.context() as other:
        other.setenv("FOURFOLD_AUTHOR", "bob")
        assert titles() == titles("--kind", "suggestion") == []
    run("review", "share", note["id"])
    assert "private note" not in hooks.start()
    monkeypatch.setenv("FOURFOLD_AUTHOR", "bob")
    assert titles() == ["Prices are in cents."]


def test_recalled_text_is_not_captured_again(hooks):
    run("capture", "Migrations are never edited after a release.", "--kind", "convention")
    before = exported("note")
    hooks.prompt("[fact] Migrations are never edited after a release")
    hooks.end(entry("assistant", f"{hooks.start()}\n[convention] {hooks.start()}"))
    assert exported("note") == before


@pytest.mark.slow
def test_suggestions_are_few_and_a_discarded_one_stays_away(hooks):
    hooks.end(*(entry("assistant", f"We decided to lock table {n} first.") for n in range(30)))
    first, *others = run_json("list", "--kind", "suggestion")["notes"]
    assert len(others) == 2
    run("review", "discard", first["id"])
    hooks.end(entry("assistant", first["title"]))
    assert len(titles("--kind", "suggestion")) == 2
    for n in range(MAX_SUGGESTIONS):
        hooks.end(entry("assistant", f"We decided to keep column {n}."))
    assert len(titles("--kind", "suggestion")) == MAX_SUGGESTIONS
    assert titles() == []


def test_a_transcript_does_not_undo_a_newer_hold(hooks):
    typed, older = (
        entry("user", "[hold] At the parser."),
        entry("assistant", "[hold] At the lexer."),
    )
    hooks.prompt("[hold] At the parser.")
    assert "At the parser." in hooks.start()
    run("hold", "At the printer.")
    hooks.end(older)
    assert "At the printer." in hooks.start()
    run("hold", "--done")
    hooks.end(typed)
    assert hooks.start() == ""
    hooks.end(entry("assistant", "[hold] One."), entry("assistant", "[hold] Two."))
    assert "Two." in hooks.start()


def test_a_transcript_that_lagged_is_read_again(hooks, monkeypatch):
    hooks.end()
    hooks.transcript.write_text(json.dumps(entry("assistant", "[fact] It came late.")))
    monkeypatch.setattr(handler, "_LAG_SECONDS", 0)
    hooks.desk.drain()
    assert titles() == ["It came late."]
    assert not spool.waiting_tasks(hooks.place, (spool.TRANSCRIPT, spool.AGAIN))


def test_a_purge_leaves_no_text_and_is_not_undone_by_the_transcript(hooks, folder, monkeypatch):
    monkeypatch.setattr(cache, "SETTLED_SECONDS", 0)
    said = "[correction] The vault is in Zanzibar."
    hooks.prompt(said)
    hooks.start()
    spool.put(hooks.place, spool.MESSAGE, {"prompt": said})

    def holders():
        return [f for f in Path(hooks.place.folder).iterdir() if "Zanzibar" in f.read_text()]

    assert len(holders()) == 2
    with ProjectContext.find().open() as memory:
        memory.purge([note.id for note in memory.notes()])
    cache.clear(folder)
    assert holders() == []
    hooks.end(entry("user", f"{said}\n[fact] Another thing."))
    assert titles() == ["Another thing."]
    assert "Zanzibar" not in run("export")


def test_a_kept_start_is_dropped_when_anything_behind_it_changes(hooks, folder, monkeypatch):
    hooks.prompt("[correction] Prices are in cents.")
    hooks.start()
    assert cache.load_answer(hooks.place, "main") is None  # The store has only just changed.
    monkeypatch.setattr(cache, "SETTLED_SECONDS", 0)
    with ProjectContext.find().open() as memory:  # While it is open, writes reach only the log.
        for change in (
            lambda: memory.hold("At the parser."),
            lambda: memory.hold("At the lexer.."),
            lambda: (folder / "fourfold.toml").write_text("# Changed\n"),
        ):
            hooks.start()
            assert "cents" in str(cache.load_answer(hooks.place, "main"))
            assert cache.load_answer(hooks.place, "topic") is None
            change()
            assert cache.load_answer(hooks.place, "main") is None


def test_a_start_that_can_fade_follows_the_clock(hooks, folder, monkeypatch):
    monkeypatch.setattr(cache, "SETTLED_SECONDS", 0)
    (folder / "fourfold.toml").write_text("[forgetting.kinds.preference]\nworking = true\n")
    monkeypatch.setenv("FOURFOLD_NOW", "2030-01-01")
    hooks.prompt("[preference] Tabs in Go files.")
    assert "Tabs" in hooks.start()
    assert cache.load_answer(hooks.place, "main") is None
    monkeypatch.setenv("FOURFOLD_NOW", "2030-02-01")
    assert "Tabs" not in hooks.start()


def test_a_files_notes_follow_the_store_and_outlast_the_clock(hooks, folder, monkeypatch):
    (folder / "pay.py").touch()
    hooks.prompt("[fact] pay.py is generated.")
    assert "is generated" in hooks.edit("pay.py")
    with ProjectContext.find().open() as memory:
        memory.purge([note.id for note in memory.notes()])
        assert hooks.edit("pay.py") == ""
    hooks.prompt("[fact] pay.py is long.")
    monkeypatch.setenv("FOURFOLD_NOW", "2099-01-01")
    assert "is long" in hooks.edit("pay.py")


def remembers(hooks, folder):
    (folder / "pay.py").touch()
    hooks.end(entry("assistant", "[fact] pay.py rounds half to even.\n[hold] At the parser."))
    assert "half to even" in hooks.edit("pay.py")
    assert "At the parser." in hooks.start()
    assert hooks.edit("other.py") == ""


def test_a_note_that_names_a_file_comes_with_that_file(hooks, folder):
    remembers(hooks, folder)


def test_hooks_work_on_neo4j(neo4j_url, hooks, folder, monkeypatch):
    monkeypatch.setenv("FOURFOLD_STORE", neo4j_url)
    monkeypatch.setenv("FOURFOLD_PROJECT", f"hooks-{time.time_ns()}")
    remembers(hooks, folder)


@pytest.mark.slow
def test_hooks_work_through_the_service(hooks, folder, monkeypatch):
    secret = token("ada")
    with in_thread() as url:
        monkeypatch.setenv("FOURFOLD_STORE", url)
        monkeypatch.setenv("FOURFOLD_TOKEN", secret)
        remembers(hooks, folder)
    hooks.prompt("[fact] The service has stopped.")
    hooks.prompt("Nothing to keep.")
    assert len(spool.waiting_tasks(hooks.place)) == 1
    assert "cannot be reached" in hooks.answer("start")["fault"]


def test_a_blocker_that_is_said_again_is_open_again(hooks):
    hooks.prompt("[blocker] The sandbox is down.")
    run("review", "resolve", run_json("list", "--kind", "blocker")["notes"][0]["id"])
    assert "sandbox is down" not in hooks.start()
    hooks.prompt("[blocker] The sandbox is down.")
    assert "sandbox is down" in hooks.start()
