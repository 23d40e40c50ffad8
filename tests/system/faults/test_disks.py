"""A disk that is full or read-only: one message, and what was stored is intact."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import neo4j
import pytest

from fourfold import Memory, StoreError
from tests.library import notes
from tests.support.command import add, attempt, refusal, run, run_json
from tests.system.faults.damage import filled, flaws, records

resource = pytest.importorskip("resource")
LONG = " ".join(f"word{number}" for number in range(9_000))


@pytest.fixture
def disk(tmp_path):
    """A real one of 2 MB."""
    (place := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", place]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("only root can mount a disk")
    yield place
    subprocess.run(["umount", "--lazy", place], check=True)


@contextmanager
def full(disk, room=0):
    filler = disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(disk).free - room))
    yield
    filler.unlink()


def one_line(said):
    assert said.startswith("fourfold: ") and said.count("\n") == 1, said
    return said


@pytest.mark.parametrize("room", [0, 16_384, 49_152])
def test_a_full_disk(disk, room):
    store = ("--store", disk / "s.db")
    add("code", "Tabs, not spaces.", *store)
    before = run("export", *store)
    with full(disk, room):
        assert "full" in one_line(refusal("add", "code", LONG, *store))
        assert "full" in one_line(refusal("backup", disk / "b.db", *store))
        assert [file.name for file in disk.iterdir() if "s.db" not in file.name] == ["filler"]
    assert run("export", *store) == before and run_json("doctor", *store)["healthy"]
    add("code", "Now there is room.", *store)


def test_a_running_process_reads_on_a_full_disk_and_writes_again_afterwards(disk):
    with filled(disk / "s.db") as memory:
        before = records(memory)
        with full(disk):
            with pytest.raises(StoreError, match="the disk is full"):
                memory.add(notes.fact(LONG))
            assert records(memory) == before and memory.search("ledger").notes
        notes.add(memory, notes.fact("Now there is room."))
        assert flaws(memory) == {}


def test_a_file_that_may_not_grow(tmp_path):
    """The same fault without root, as under a quota."""
    with filled(tmp_path / "s.db") as memory:
        before, limits = records(memory), resource.getrlimit(resource.RLIMIT_FSIZE)
        size = (tmp_path / "s.db-wal").stat().st_size
        with pytest.raises(StoreError, match="full"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
            try:
                memory.add(notes.fact(LONG))
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (records(memory), flaws(memory)) == (before, {})


def test_a_read_only_disk_can_still_be_asked(disk):
    store = ("--store", disk / "s.db")
    add("code", "Tabs, not spaces.", *store)
    before = (disk / "s.db").read_bytes()
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    assert "read-only" in one_line(refusal("add", "code", "Spaces.", *store))
    assert "Tabs" in run("search", "tabs", *store)
    assert "read-only" in attempt("doctor", *store).stdout
    assert run_json("backup", "b.db", *store)["projects"] == {"default": 1}
    assert (disk / "s.db").read_bytes() == before


@pytest.mark.skipif(getattr(os, "geteuid", int)() == 0, reason="root may write anything")
def test_a_read_only_file(tmp_path):
    with filled(tmp_path / "s.db", "p") as memory:
        before = records(memory)
    (tmp_path / "s.db").chmod(0o444)
    with Memory(tmp_path / "s.db", "p", model=None) as memory:
        with pytest.raises(StoreError, match="read-only"):
            memory.add(notes.fact("Spaces."))
        assert records(memory) == before


def test_a_neo4j_that_refuses_writes(neo4j_url, monkeypatch):
    """In a transaction for reading, the server itself refuses the first statement that writes."""
    with filled(neo4j_url) as memory:
        before = records(memory)
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="is read-only"):
            patch.setattr(neo4j, "WRITE_ACCESS", neo4j.READ_ACCESS)
            memory.add(notes.fact("Spaces."))
        assert (records(memory), flaws(memory)) == (before, {})
