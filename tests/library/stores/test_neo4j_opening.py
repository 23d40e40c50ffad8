"""Reaching a Neo4j, and what is said when that fails."""

import logging
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing, contextmanager, suppress
from functools import partial

import neo4j
import pytest
import trustme

from fourfold.errors import StoreError
from fourfold.stores.neo4j import Neo4jStore, schema
from fourfold.stores.neo4j.address import parse
from fourfold.stores.records import Change

SECRET = "s3cr/et@:#?x"


@pytest.fixture
def refusal(caplog):
    """The message of a store that does not open. It comes soon, and no log shows the password."""

    def refusal(url, **settings):
        started = time.monotonic()
        with caplog.at_level(logging.DEBUG), pytest.raises(StoreError) as caught:
            Neo4jStore(url, **settings)
        assert time.monotonic() - started < 10
        assert "s3cr" not in caplog.text + "".join(traceback.format_exception(caught.value))
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def cypher(own_neo4j):
    auth = ("neo4j", own_neo4j.password)
    with neo4j.GraphDatabase.driver(f"bolt://{own_neo4j.address}", auth=auth) as driver:
        yield lambda query, **parameters: driver.execute_query(query, parameters).records


@contextmanager
def listening(converse):
    """A server on loopback that is not quite a Neo4j."""

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client:
                    converse(client)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def like_neo4j(release, client):
    """Speaks that release's Bolt: answers HELLO with its name, and all else with SUCCESS."""
    major, minor = {"4.4.30": (4, 4), "5.10.0": (5, 3)}[release]
    reply = b"\xb1\x70\xa1\x86server\x8cNeo4j/" + release.encode()
    with client.makefile("rb") as incoming:
        incoming.read(20)
        client.sendall(bytes([0, 0, minor, major]))
        while header := incoming.read(2):
            if not incoming.read(int.from_bytes(header)):
                client.sendall(len(reply).to_bytes(2) + reply + b"\0\0")
                reply = b"\xb1\x70\xa1\x86fields\x90"


def like_neo4j_3(client):
    """Has no version of Bolt in common with the driver."""
    client.recv(20)
    client.sendall(bytes(4))


def like_a_web_server(client):
    client.recv(20)
    client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")


def like_a_frozen_server(client):
    while client.recv(100):
        pass


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("neo4j://db", ("neo4j://db:7687", "neo4j", None)),
        ("bolt+ssc://ann:p%40ss@[::1]:1/", ("bolt+ssc://[::1]:1", "ann", "p@ss")),
        (f"neo4j+s://ann:{SECRET}@db.test", ("neo4j+s://db.test:7687", "ann", SECRET)),
    ],
)
def test_a_url_may_hold_credentials_which_it_never_shows(url, expected):
    address = parse(url)
    assert (str(address), address.user, address.password) == expected
    assert "password" not in repr(address)


@pytest.mark.parametrize("rest", [f"u:{SECRET}", f"u:{SECRET}@", f"u:{SECRET}@db:99999", "db/s3cr"])
def test_a_malformed_url_is_not_echoed(refusal, rest):
    assert "write neo4j://host:7687" in refusal(f"neo4j://{rest}")


@pytest.mark.parametrize("scheme", ["neo4j", "bolt"])
def test_a_closed_port_is_reported(refusal, scheme):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        message = refusal(f"{scheme}://neo4j:{SECRET}@{address}")
    assert message.startswith(f"Neo4j at {scheme}://{address} cannot be reached")


@pytest.mark.parametrize(
    ("scheme", "converse", "expected"),
    [
        ("bolt", partial(like_neo4j, "5.10.0"), "upgrade to Neo4j 5.26"),
        ("neo4j", partial(like_neo4j, "4.4.30"), "upgrade to Neo4j 5.26"),
        ("bolt", like_neo4j_3, "upgrade to Neo4j 5.26"),
        ("neo4j", like_neo4j_3, "upgrade to Neo4j 5.26"),
        ("neo4j", like_a_web_server, "its Bolt port"),
        ("neo4j", like_a_frozen_server, "cannot be reached"),
    ],
)
def test_a_server_that_will_not_do_is_reported(refusal, scheme, converse, expected):
    with listening(converse) as address:
        assert expected in refusal(f"{scheme}://{address}", password=SECRET)


def test_wrong_credentials_and_databases_are_reported(refusal, own_neo4j):
    assert "FOURFOLD_NEO4J_PASSWORD" in refusal(own_neo4j.url, password=SECRET)
    assert "FOURFOLD_NEO4J_PASSWORD" in refusal(f"bolt://{own_neo4j.address}")
    assert "FOURFOLD_NEO4J_USER" in refusal(own_neo4j.url, user="nobody")
    assert "FOURFOLD_NEO4J_DATABASE" in refusal(own_neo4j.url, database="absent")


@pytest.mark.parametrize(
    ("scheme", "trusted"),
    [("bolt", False), ("neo4j+ssc", False), ("neo4j+s", True), ("bolt+s", True), ("neo4j", True)],
)
def test_every_scheme_reaches_the_store(own_neo4j, project, scheme, trusted):
    store = Neo4jStore(
        f"{scheme}://{own_neo4j.address}",
        user="neo4j",
        password=own_neo4j.password,
        database="neo4j",
        ca_file=str(own_neo4j.ca_file) if trusted else None,
    )
    with closing(store):
        store.commit(project, Change(state={"key": scheme}))
        assert store.state(project, "") == {"key": scheme}


def test_a_certificate_that_is_not_trusted_is_refused(refusal, own_neo4j, tmp_path):
    other = tmp_path / "other.pem"
    assert "no PEM certificate" in refusal(own_neo4j.url, ca_file=str(other))
    trustme.CA().cert_pem.write_to_path(other)
    assert "not trusted" in refusal(own_neo4j.url, ca_file=str(other))
    for scheme in ("neo4j+s", "bolt+s"):
        assert "not trusted" in refusal(f"{scheme}://{own_neo4j.address}", password=SECRET)


def test_a_store_from_a_newer_release_is_refused(refusal, own_neo4j, cypher):
    Neo4jStore(own_neo4j.url).close()
    cypher("MATCH (s:Fourfold) SET s.version = s.version + 1")
    try:
        assert "upgrade Fourfold" in refusal(own_neo4j.url)
    finally:
        cypher("MATCH (s:Fourfold) SET s.version = s.version - 1")


FIRST_USE = """
import sys
from fourfold.model.scope import Scope
from fourfold.stores.interface import Filter
from fourfold.stores.neo4j import Neo4jStore
from tests.library.stores.records import searchable, towards

print(flush=True)
url, project = input().split()
store = Neo4jStore(url)
store.commit(project, searchable(*((str(i), f"t{i}", i / 2, {}) for i in range(300))))
print(store.nearest(Scope(project), Filter("code"), towards(0)[None], 1))
print(store.matching(Scope(project), Filter("code"), [["t7"]], 1))
store.close()
"""


@pytest.mark.usefixtures("migrating")
def test_several_processes_create_the_schema_at_once(own_neo4j, cypher, project, pytestconfig):
    for kind, things in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
        for (name,) in cypher(f"SHOW {things} YIELD name WHERE name STARTS WITH 'fourfold_'"):
            cypher(f"DROP {kind} $name", name=name)
    cypher("MATCH (s:Fourfold) DELETE s")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", FIRST_USE]
    processes = [
        subprocess.Popen(command, cwd=pytestconfig.rootpath, text=True, bufsize=1, **pipes)
        for _ in range(4)
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(f"{own_neo4j.url} {project}\n")
    for process in processes:
        output, errors = process.communicate(timeout=120)
        assert output == "[['0']]\n[['7']]\n", errors
    assert [tuple(row) for row in cypher("MATCH (s:Fourfold) RETURN s.version")] == [
        (schema.VERSION,)
    ]
    states = cypher("SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'fourfold_'")
    created = sum(one.startswith("CREATE") for step in schema.STEPS for one in step)
    assert [row["state"] for row in states] == ["ONLINE"] * (1 + created)
    [[notes]] = cypher("MATCH (n:Note {project: $project}) RETURN count(n)", project=project)
    assert notes == 300
