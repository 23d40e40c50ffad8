"""Each test breaks a store in one way. Doctor must find that, and put it right."""

import threading

import pytest

from fourfold import Memory, StoreError
from fourfold.admin.doctor import Doctor
from fourfold.admin.flaws import MEANINGS
from fourfold.schema.keys import keys_of
from fourfold.stores.records import Change, Job, NoteWrite
from fourfold.stores.sqlite import SqliteStore
from tests.library import notes
from tests.library.models import write_model
from tests.support.command import CHECKOUT, attempt, run, run_json
from tests.system.faults.damage import filled, flaws, gist, records, tamper

PASSAGE = "MATCH (n)<-[:PART_OF]-(p {position: 0})"
OF_NOTE = "WHERE note = :pk AND position = 0"
#: By what must be found: the note, and how to break it in SQL and in Cypher.
BREAKS = {
    "stale_keys": (
        "ADR-2",
        "DELETE FROM keys WHERE note = :pk",
        "MATCH (n)<-[:FINDS]-(key) DETACH DELETE key",
    ),
    "stale_passages": (
        "ADR-2",
        f"UPDATE passages SET text = 'Something else.' {OF_NOTE}",
        f"{PASSAGE} SET p.text = 'Something else.'",
    ),
    "stale_word_index": (
        "ADR-2",
        "INSERT INTO words (words) VALUES ('delete-all')",
        f"{PASSAGE} SET p.tokens = ' other '",
    ),
    "stale_word_counts": (
        None,
        "UPDATE word_counts SET count = count + 2; INSERT INTO word_counts"
        " VALUES (:project, 'ghost', 'code', 1)",
        "MATCH (w:Word) WHERE w.uid STARTS WITH $project SET w.code = w.code + 2",
    ),
    "missing_vectors": (
        "ADR-2",
        f"UPDATE passages SET vector = NULL {OF_NOTE}",
        f"{PASSAGE} REMOVE p.vector, p.embedded, p.embedding_16",
    ),
    "misshapen_vectors": (
        "ADR-2",
        f"UPDATE passages SET vector = x'0000803f' {OF_NOTE}",
        f"{PASSAGE} SET p.vector = [1, 2, 3, 4]",
    ),
    "missing_version": (
        "ADR-2",
        "DELETE FROM versions WHERE note = :pk",
        "MATCH (n)<-[:VERSION_OF]-(v) DETACH DELETE v",
    ),
    "dangling_link": (
        "ADR-2",
        "INSERT INTO links SELECT project, source, 'gone', type, state, confidence, since,"
        " authority, replace(body, target, 'gone') FROM links WHERE source = :id LIMIT 1",
        "MATCH (n)-[old:SUPERSEDES]->(o) CREATE (n)-[r:SUPERSEDES]->({id: 'gone'})"
        " SET r = properties(old), r.record = replace(old.record, o.id, 'gone')",
    ),
    "leftovers": (
        "ADR-2",
        "INSERT INTO keys VALUES ('ghost', 999)",
        "CREATE (:Key {name: $project + 'ghost', at: n.at, arrival: 0})",
    ),
    "half_made_revision": (
        "ADR-1",
        "UPDATE passages SET until = since WHERE note = :pk AND text LIKE 'Superseded by%'",
        "MATCH (n)<-[:PART_OF]-(p) WHERE p.text STARTS WITH 'Superseded by' SET p.until = p.since",
    ),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def memory(location, model):
    with filled(location, model=model) as memory:
        yield memory


def repaired(memory):
    left = Doctor(memory).repair()
    memory.catch_up()
    return left == [] and flaws(memory) == {}


def test_each_flaw_is_found_alone_and_repaired_without_loss(memory):
    before = records(memory)
    assert flaws(memory) == {}
    for kind, how in BREAKS.items():
        tamper(memory, *how)
        assert list(flaws(memory)) == [kind]
        assert repaired(memory), kind
        assert records(memory) == before, kind
    assert notes.ids(memory.search("circulation"))[0] == notes.get(memory, "ADR-2").id


def test_a_note_that_was_torn_out_leaves_nothing_behind(memory, location):
    with Memory(location, memory._project, model=None) as other:
        assert notes.get(other, "ADR-1").status == "superseded"  # It now has a copy.
        for name in ("ADR-2", "CFG-1"):
            tamper(memory, name, "DELETE FROM notes WHERE pk = :pk", "REMOVE n:Note")
        assert set(flaws(memory)) == {
            *("dangling_link", "dangling_finding", "half_made_revision"),
            *("leftovers", "stale_word_counts"),
        }
        assert repaired(memory)
        assert notes.get(other, "ADR-1").current
        assert not [k for k in notes.get(other, "ADR-1").links if k.type == "supersedes"]
    notes.add(memory, notes.SUCCESSOR)
    assert notes.get(memory, "ADR-1").status == "superseded"


def test_a_revision_without_its_link_and_a_link_without_its_revision(memory):
    store, project, before = memory._store, memory._project, gist(memory)
    old = notes.get(memory, "ADR-1")
    entry = store.entries(project, [old.id])[old.id].entry
    bare = entry.but(revisions=tuple(r for r in entry.revisions if not r.status))
    store.commit(project, Change(notes=[NoteWrite(bare, keys_of(bare))]))
    assert flaws(memory)["half_made_revision"] == (old.id,)
    assert repaired(memory) and gist(memory) == before
    store.commit(project, Change(dropped_links=[k for k in old.links if k.type == "supersedes"]))
    assert flaws(memory) == {"half_made_revision": (old.id,)}
    assert repaired(memory) and gist(memory) == before


def test_a_job_for_no_note_is_removed(memory):
    memory._store.commit(memory._project, Change(queued=[Job("gone", "link")]))
    assert flaws(memory) == {"leftovers": ("link gone",)}
    assert repaired(memory)


def test_an_earlier_version_cannot_be_made_up(memory):
    notes.add(memory, notes.edited(notes.NEED, content="Loans can be renewed twice."))
    cypher = "MATCH (n)<-[:VERSION_OF]-(v {version: 1}) DETACH DELETE v"
    tamper(memory, "LIB-1", "DELETE FROM versions WHERE note = :pk AND version = 1", cypher)
    assert [flaw.kind for flaw in Doctor(memory).repair()] == ["missing_version"]


def test_a_damaged_record_is_named_and_nothing_is_written(memory, location):
    id = notes.get(memory, "LIB-2").id
    sql = "UPDATE entries SET body = substr(body, 1, 40) WHERE note = :pk"
    tamper(memory, "LIB-2", sql, "SET n.record = left(n.record, 40)")
    with Memory(location, memory._project, model=None) as other:
        with pytest.raises(StoreError, match="damaged; `fourfold doctor` says more"):
            other.get([id])
        journal = other._store.journal(other._project, None)
        assert [(f.kind, f.where) for f in Doctor(other).repair()] == [("damaged", (f"note {id}",))]
        assert other._store.journal(other._project, None) == journal
        assert notes.get(other, "ADR-2").content == notes.SUCCESSOR.content


def test_a_store_that_is_being_written_has_no_flaws(memory):
    writer = threading.Thread(
        target=lambda: [notes.add(memory, notes.fact(f"Shelf s{n} is full.")) for n in range(8)]
    )
    writer.start()
    while writer.is_alive():
        assert flaws(memory) == {}
        writer.join(0.05)


def test_the_command_fails_until_it_has_repaired(tmp_path):
    store = ("--store", tmp_path / "s.db")
    with filled(store[1], "default") as memory:
        tamper(memory, *BREAKS["stale_keys"])
    found = attempt("doctor", *store)
    assert (found.exit_code, "problem  stale_keys" in found.stdout) == (1, True)
    assert "doctor --repair" in found.stderr
    assert "repaired stale_keys" in run("doctor", "--repair", *store)
    assert run_json("doctor", *store)["healthy"]


def test_overwritten_pages_are_reported_and_left_as_they_are(tmp_path):
    file = tmp_path / "s.db"
    with filled(file, "default") as memory:
        assert isinstance(memory._store, SqliteStore)
    data = file.read_bytes()
    file.write_bytes(damaged := data[:-16_384] + b"\xff" * 16_384)
    found = attempt("doctor", "--repair", "--store", file)
    assert (found.exit_code, "problem  damaged" in found.stdout) == (1, True)
    assert file.read_bytes() == damaged


def test_the_docs_name_every_flaw():
    page = (CHECKOUT / "docs" / "faults.md").read_text("utf-8")
    assert [kind for kind in MEANINGS if f"`{kind}`" not in page] == []
