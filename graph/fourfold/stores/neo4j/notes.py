"""Writing notes, with their versions, keys, passages and vectors."""

from collections.abc import Mapping, Sequence

import numpy as np

from fourfold.model.entries import Entry, Passage, fold
from fourfold.stores.neo4j.clauses import Parameters, seek, utc
from fourfold.stores.neo4j.database import Run
from fourfold.stores.neo4j.locking import FIRST_ARRIVAL
from fourfold.stores.neo4j.names import (
    domain_label,
    passage_uid,
    tokens,
    uid,
    uids,
    vector_property,
)
from fourfold.stores.neo4j.statements import Batch
from fourfold.stores.records import NoteWrite

# A stamp is `writes + touches`. Readers take no lock and may see a commit half applied, so `record`
# begins with its own count of writes: an old entry can then never be read with a new stamp.
_NOTES = f"""
    UNWIND $rows AS row
    MERGE (n:Note {{uid: row.uid}})
    ON CREATE SET n:$(row.label), n.arrival = {FIRST_ARRIVAL} + row.arrival,
        n.writes = 0, n.touches = 0
    SET n += row.properties, n.writes = n.writes + 1
    SET n.record = toString(n.writes) + ' ' + row.record
    FOREACH (version IN row.versions |
        MERGE (n)<-[:VERSION_OF]-(v:Version {{version: version.version}})
        SET v += version)"""

# A key is a node for each note that has it, so that its index gives the newest few of thousands.
_KEYS = f"""
    UNWIND $rows AS row
    {seek("n", "row.uid")}
    WITH n, row.names AS names, [(n)<-[:FINDS]-(key) | key] AS keys
    WITH n, names, keys, [key IN keys | key.name] AS had
    FOREACH (key IN [key IN keys WHERE key.name IN names AND key.at <> n.at] | SET key.at = n.at)
    FOREACH (key IN [key IN keys WHERE NOT key.name IN names] | DETACH DELETE key)
    FOREACH (name IN [name IN names WHERE NOT name IN had] |
        CREATE (n)<-[:FINDS]-(:Key {{name: name, at: n.at, arrival: n.arrival}}))"""

_PASSAGES = f"""
    UNWIND $rows AS row
    {seek("n", "row.note")}
    MERGE (p:Passage {{uid: row.uid}})
    ON CREATE SET p:$(row.label)
    SET p += row.properties
    MERGE (p)-[:PART_OF]->(n)"""

# The bytes come back exactly and quickly; the floats beside them are what Neo4j searches.
_VECTORS = """
    UNWIND $rows AS row
    MATCH (p:Passage {uid: row.uid}) USING INDEX p:Passage(uid)
    SET p.vector = row.bytes, p.embedded = row.property
    WITH p, row
    CALL db.create.setNodeVectorProperty(p, row.property, row.floats)"""

_CLEAR_VECTORS = """
    MATCH (n:Note) USING INDEX n:Note(uid) WHERE n.uid STARTS WITH $project
    CALL (n) {
        MATCH (n)<-[:PART_OF]-(p) WHERE p.embedded IS NOT NULL
        WITH p, p.embedded AS property
        REMOVE p[property], p.vector, p.embedded
    }
    RETURN n.id ORDER BY n.arrival"""


def write_notes(batch: Batch, project: str, writes: Sequence[NoteWrite]) -> None:
    """Write notes. One that comes twice gets its last entry and keys, and the parts of both."""
    by_id: dict[str, list[NoteWrite]] = {}
    for write in writes:
        by_id.setdefault(write.entry.id, []).append(write)
    batch.add(_NOTES, rows=[_note_row(project, own, n) for n, own in enumerate(by_id.values())])
    batch.add(
        _KEYS,
        rows=[
            {"uid": uid(project, id), "names": uids(project, group[-1].keys)}
            for id, group in by_id.items()
        ],
    )
    passages = {
        (write.entry.id, passage.id): _passage_row(project, write.entry, passage)
        for write in writes
        for passage in write.passages
    }
    batch.add(_PASSAGES, rows=list(passages.values()))


def write_vectors(batch: Batch, project: str, vectors: Mapping[tuple[str, str], bytes]) -> None:
    rows = []
    for (note, passage), vector in vectors.items():
        floats = np.frombuffer(vector, "<f4").tolist()
        rows.append(
            {
                "uid": passage_uid(project, note, passage),
                "bytes": vector,
                "floats": floats,
                "property": vector_property(len(floats)),
            }
        )
    batch.add(_VECTORS, rows=rows)


def clear_vectors(run: Run, project: str) -> list[str]:
    """Remove the project's vectors, and return its notes' ids in the order first stored."""
    return [id for (id,) in run(_CLEAR_VECTORS, project=uid(project))]


def _note_row(project: str, writes: Sequence[NoteWrite], arrival: int) -> Parameters:
    entry = writes[-1].entry
    versions = {version.version: version for write in writes for version in write.versions}
    note = fold(entry, entry.latest)
    searched = {
        "id": entry.id,
        "shelf": uid(project, entry.domain),
        "domain": entry.domain,
        "kind": entry.kind,
        "owner": entry.owner,
        "since": entry.since,
        "at": note.at,
    }
    # For people who write their own Cypher. Fourfold reads `record`.
    readable = {
        "project": project,
        "title": note.title,
        "content": note.content,
        "status": note.status,
        "stage": note.stage,
        "context": note.context or None,
        "ref": note.ref,
        "repo": note.repo,
        "path": note.path,
        "url": note.url,
        "author": note.author,
        "keywords": list(note.keywords) or None,
        "tags": list(note.tags) or None,
        "caveats": list(note.caveats) or None,
    }
    return {
        "uid": uid(project, entry.id),
        "label": entry.domain.capitalize(),
        "arrival": arrival,
        "properties": readable | searched,
        "record": entry.model_dump_json(),
        "versions": [
            {"version": number, "changed": version.changed, "record": version.model_dump_json()}
            for number, version in versions.items()
        ],
    }


def _passage_row(project: str, entry: Entry, passage: Passage) -> Parameters:
    words = tokens(passage.terms.split(" "))
    return {
        "uid": passage_uid(project, entry.id, passage.id),
        "note": uid(project, entry.id),
        "label": domain_label(project, entry.domain),
        "properties": {
            "id": passage.id,
            "position": passage.position,
            "text": passage.text,
            "terms": passage.terms,
            # Each token has spaces of its own, so that a scan can count it as a substring.
            "tokens": "".join(f" {word} " for word in words),
            "length": len(words),
            "since": utc(passage.since),
            "until": utc(passage.until),
        },
    }
