"""One project's nodes and relationships in Neo4j, as plain JSON."""

import base64
import json
from datetime import datetime

import neo4j

from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.neo4j import schema
from fourfold.stores.neo4j.names import domain_label, uid

_NODES = """
    MATCH (n) WHERE n.uid STARTS WITH $project OR n:Key AND n.name STARTS WITH $project
        OR n:Version AND EXISTS { (n)-->(note) WHERE note.uid STARTS WITH $project }
    RETURN elementId(n), labels(n), properties(n),
        [(n)-[r]->(other) | [type(r), elementId(other), properties(r)]]"""

_LOAD = """
    UNWIND $nodes AS row CREATE (n:$(row.labels)) SET n = row.properties
    WITH collect(n) AS nodes UNWIND range(0, size(nodes) - 1) AS place
    UNWIND $nodes[place].out AS out WITH nodes[place] AS a, nodes[out[1]] AS b, out
    CREATE (a)-[r:$(out[0])]->(b) SET r = out[2]"""


def dump(database, project):
    rows = database.read(_NODES, project=uid(project))
    places = {row[0]: place for place, row in enumerate(rows)}
    nodes = [
        {"labels": labels, "properties": own, "out": [[t, places[to], p] for t, to, p in out]}
        for _, labels, own, out in rows
    ]
    return json.dumps(
        {"project": project, "version": schema.VERSION, "nodes": nodes}, default=_spelled
    )


def load(database, text, project):
    """Under another project's name, so that one server can take it many times."""
    old = json.loads(text)["project"]
    text = text.replace(uid(old), uid(project)).replace(f'"{old}"', f'"{project}"')
    for domain in DOMAIN_NAMES:
        text = text.replace(domain_label(old, domain), domain_label(project, domain))
    nodes = json.loads(text, object_hook=_read)["nodes"]
    database.writing(lambda run: run(_LOAD, nodes=nodes))


def migrate(database, text):
    """The steps that opening takes, on a server whose other projects are up to date."""
    for step in schema.STEPS[json.loads(text)["version"] :]:
        for statement in step:
            while database.define(statement):
                pass


def _spelled(value):
    if isinstance(value, neo4j.time.DateTime):
        return {"$time": value.to_native().isoformat()}
    return {"$bytes": base64.b64encode(value).decode()}


def _read(value):
    if "$time" in value:
        return datetime.fromisoformat(value["$time"])
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value
