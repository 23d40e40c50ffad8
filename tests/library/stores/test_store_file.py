import sqlite3
from contextlib import closing

import pytest

from fourfold import Memory, StoreError
from tests.library.notes import NEED, add, fact, get


def execute(file, sql):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(sql)


@pytest.fixture
def file(tmp_path):
    with Memory(tmp_path / "new folder" / "store.db", model=None) as memory:
        add(memory, NEED)
        memory.record(fact(f"Shelf {n}") for n in range(50))
    return tmp_path / "new folder" / "store.db"


def refusal(file):
    """The message, once it is known that the file was left as it was."""
    before = file.read_bytes()
    with pytest.raises(StoreError) as caught, Memory(file, model=None) as memory:
        memory.search("shelf loan")
    assert file.read_bytes() == before
    assert str(file) in str(caught.value)
    return str(caught.value)


def test_a_store_opens_again_and_twice_at_once(file):
    with Memory(file, model=None) as one, Memory(file, model=None) as other:
        assert get(other, add(one, fact("Atlases"))).content == "Atlases"
        assert get(other, "LIB-1").content == NEED.content


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "diary.txt").write_text("Dear diary, " * 100)
    assert "not a Fourfold store" in refusal(tmp_path / "diary.txt")


def test_somebody_elses_database_is_refused(tmp_path):
    execute(tmp_path / "shop.db", "CREATE TABLE notes (text)")
    assert "not a Fourfold store" in refusal(tmp_path / "shop.db")


def test_a_newer_store_is_refused(file):
    execute(file, "PRAGMA user_version = 99")
    assert "upgrade Fourfold" in refusal(file)


def test_a_store_that_was_cut_short_is_refused(file):
    file.write_bytes(file.read_bytes()[:20_000])
    assert "damaged" in refusal(file)


def test_a_store_with_overwritten_pages_is_refused(file):
    data = file.read_bytes()
    file.write_bytes(data[:8_192].ljust(len(data), b"\xff"))
    assert "damaged" in refusal(file)


def test_a_store_with_a_damaged_record_is_refused(file):
    execute(file, "UPDATE entries SET body = substr(body, 1, 40)")
    assert "damaged" in refusal(file)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(StoreError, match="cannot be opened"):
        Memory(tmp_path)
