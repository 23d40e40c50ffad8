"""A backup is taken while writers run, and is restored on either store."""

import stat
import threading

import pytest

from fourfold import InputError, Memory
from fourfold.admin import backups
from fourfold.admin.hosting import Host
from fourfold.stores import paging
from tests.library import notes
from tests.library.models import write_model
from tests.services.server.service import token
from tests.support.command import add, refusal, run, run_json
from tests.system.faults.damage import filled, flaws, records


def generation(number):
    """Two notes that are only ever written together, and lie far apart in a backup."""
    return [notes.fact(f"The count is {number}.", ref) for ref in ("FIRST-1", "LAST-1")]


@pytest.mark.parametrize(
    ("location", "only"),
    [("sqlite", True), ("sqlite", False), ("neo4j", True)],
    indirect=["location"],
)
def test_a_backup_is_of_one_moment_while_writers_run(location, tmp_path, monkeypatch, only):
    monkeypatch.setattr(paging, "_PAGE", 2)
    with filled(location) as memory, Memory(location, memory._project, model=None) as other:
        if isinstance(location, str):  # Other tests' projects are on this server too.
            assert memory._project in memory._store.projects()
            monkeypatch.setattr(memory._store, "projects", lambda: [memory._project])
        first, last = generation(0)
        memory.record([first, *(notes.fact(f"Shelf s{n}") for n in range(12)), last])
        stop, written = threading.Event(), []

        def write():
            while not stop.wait(0.002):
                written.append(other.record(generation(len(written) + 1)))

        writer = threading.Thread(target=write)
        writer.start()
        try:
            while len(written) < 2:
                assert writer.is_alive() and not stop.wait(0.01)
            acknowledged = len(written)
            backups.back_up(memory, tmp_path / "backup.db", only=only)
        finally:
            stop.set()
            writer.join()
        with Memory(tmp_path / "backup.db", memory._project, model=None) as copy:
            first, last = copy.get(["FIRST-1", "LAST-1"])
            assert first.content == last.content and first.version > acknowledged
            assert flaws(copy) == {}


def test_a_backup_is_restored_on_the_other_store_with_its_vectors(location, neo4j_url, tmp_path):
    model = write_model(tmp_path / "model")
    other = tmp_path / "other.db" if isinstance(location, str) else neo4j_url
    with filled(location, model=model, viewer="ada") as memory:
        notes.add(memory, notes.fact("The car is parked.", author="ada", private=True))
        notes.add(memory, notes.edited(notes.NEED, content="Loans can be renewed twice."))
        memory.purge([purged := notes.add(memory, notes.fact("A home address."))])
        memory.record([notes.fact("Not yet linked.")])
        backups.back_up(memory, tmp_path / "backup.db", only=True)
        with Memory(other, memory._project, model=model, viewer="ada") as restored:
            backups.restore(restored, tmp_path / "backup.db")
            assert (records(restored), flaws(restored)) == (records(memory), {})
            assert (restored.status(), restored.purged()) == (memory.status(), [purged])
            assert restored.search("automobile").notes[0].title == "The car is parked."
            with pytest.raises(InputError, match="already has notes"):
                backups.restore(restored, tmp_path / "backup.db")


def test_it_holds_every_project_and_the_tokens(folder):
    add("code", "Tabs, not spaces.")
    add("code", "Spaces, not tabs.", "--project", "other")
    secret = token("ada")
    done = run_json("backup", "all.db")
    assert (done["projects"], done["tokens"]) == ({"default": 1, "other": 1}, True)
    assert stat.S_IMODE((folder / "all.db").stat().st_mode) == 0o600
    done = run_json("backup", "one.db", "--only")
    assert (done["projects"], done["tokens"]) == ({"default": 1}, False)
    assert "2 notes of 2 projects, and the tokens" in run(
        "backup", "all.db", "--restore", "--store", "new.db"
    )
    assert "Spaces" in run("search", "tabs", "--store", "new.db", "--project", "other")
    with Memory("new.db") as memory:
        assert Host(memory).verify(secret).name == "ada"
    assert sorted(f.name for f in folder.glob("*.db*")) == ["all.db", "new.db", "one.db"]


def test_an_interrupted_restore_is_finished_by_the_next(tmp_path, monkeypatch):
    with filled(tmp_path / "s.db", "p") as memory, Memory(tmp_path / "t.db", "p") as target:
        backups.back_up(memory, tmp_path / "backup.db")
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(target._store, "vocabulary", lambda _: 1 / 0)
            backups.restore(target, tmp_path / "backup.db")
        backups.restore(target, tmp_path / "backup.db")
        assert (records(target), flaws(target)) == (records(memory), {})


def test_what_cannot_be_done_is_refused(folder):
    add("code", "Tabs, not spaces.")
    run("backup", "b.db")
    assert "replaces nothing" in refusal("backup", "b.db")
    assert "cannot be written" in refusal("backup", "no/such/b.db")
    (folder / "cut.db").write_bytes((folder / "b.db").read_bytes()[:20_000])
    assert "cut.db: it is damaged" in refusal("backup", "cut.db", "--restore", "--store", "n.db")
    assert "no project named x" in refusal(
        "backup", "b.db", "--restore", "--only", "--project", "x"
    )
    assert "where the service runs" in refusal("backup", "c.db", "--store", "http://127.0.0.1")


def test_nothing_is_no_backup(folder):
    (folder / "cut.db").touch()
    assert "is an empty file" in refusal("backup", "b.db", "--store", "cut.db")
    assert "is an empty file" in str(run_json("doctor", "--store", "cut.db"))
    assert (folder / "cut.db").stat().st_size == 0
    run("add", "code", "Retries use jitter.")
    assert "no project named typo" in refusal("backup", "b.db", "--only", "--project", "typo")
    assert not (folder / "b.db").exists()


def test_a_backup_is_not_taken_for_an_export(folder):
    run("add", "code", "Retries use jitter.")
    run("backup", "b.db")
    assert "backup --restore" in refusal("import", "b.db")


def test_a_backup_of_a_damaged_store_blames_the_store(folder):
    run("add", "code", "Retries use jitter.", "--store", "m.db")
    with (folder / "m.db").open("r+b") as file:
        file.seek(3 * 4096)
        file.write(b"\xff" * 8 * 4096)
    message = refusal("backup", "b.db", "--store", "m.db")
    assert "damaged" in message and "b.db" not in message
