import csv
import io
import json

import jsonschema
import pytest
from openapi_spec_validator import validate

from fourfold_services.server.web.routes import API_ROUTES
from tests.library import notes
from tests.library.notes import add, between, decision, get, incident, requirement
from tests.services.server.web import site

OF_HIDDEN_DOMAINS = ["file?path=src/ledger.py", "lead-up?id=INC-1"]
LEDGER = notes.module("The ledger", path="src/ledger.py")
#: Every route that reads, with each way of asking that could bring up another note.
READS = [
    "why?q=LIB-1",
    "why?q=why one loans ledger for kiosks",
    "why?q=LIB-2&as_of=2025-12-01",
    "note?id=ADR-1",
    "note?id=LIB-2",
    "review",
    "review?effect=answer&words=wombat",
    "verdicts",
    "coverage",
    "coverage.csv",
    "timeline",
    "changes",
    "start",
    "questions",
    "health",
    *OF_HIDDEN_DOMAINS,
]
JSON = {"Content-Type": "application/json"}
REJECTION = {"action": "reject", "source": "LIB-1", "target": "ADR-1"}


@pytest.fixture
def served(served):
    add(served.memory, LEDGER)
    return served


def read_all(client, without=()):
    replies = {read: client.get(f"/api/{read}") for read in READS if read not in without}
    assert {read: r.text for read, r in replies.items() if r.status_code != 200} == {}
    return {read: reply.text for read, reply in replies.items()}


def writes(served):
    suggestion = site.suggest(served.memory, "Shelve returns before noon.")
    caveat = served.memory.revisions("ADR-1")[0].id
    return [
        ("verdict", REJECTION),
        ("verdicts", {"choices": [REJECTION | {"seen": "accepted"}]}),
        ("verdict", {"action": "undo", "id": caveat}),
        ("verdict", {"action": "revise", "id": "ADR-1", "context": "Reviewed."}),
        ("verdict", {"action": "dismiss", "id": served.memory.findings()[0].id}),
        *(("suggestion", {"action": a, "id": suggestion}) for a in ("keep", "share", "discard")),
    ]


def test_these_tests_reach_every_route(served):
    tried = {read.partition("?")[0] for read in READS} | {path for path, _ in writes(served)}
    assert {f"/api/{path}" for path in tried} == {endpoint.path for endpoint in API_ROUTES}


@pytest.mark.slow
def test_the_description_is_valid_and_replies_keep_to_it(served):
    client = served.client()
    described = client.get("/api/openapi.json").json()
    validate(described)
    replies = [client.get(f"/api/{read}") for read in [*READS, "note?id=ADR-404", "why"]]
    replies += [client.post(f"/api/{path}", json=body) for path, body in writes(served)[:6]]
    for reply in replies:
        operation = described["paths"][reply.url.path][reply.request.method.lower()]
        ((kind, content),) = operation["responses"][str(reply.status_code)]["content"].items()
        assert reply.headers["content-type"].startswith(kind)
        if "schema" in content:
            schema = content["schema"] | {"components": described["components"]}
            jsonschema.Draft202012Validator(schema).validate(reply.json())


def test_once_a_token_exists_every_route_needs_one(served):
    served.token()
    for client in (served.client(), served.client("ff_wrong")):
        for endpoint in API_ROUTES:
            assert client.request(*endpoint.methods, endpoint.path, json={}).status_code == 401
        assert client.get("/").status_code == 200


@pytest.mark.slow
def test_anothers_private_notes_change_no_reply(served):
    client = served.client(served.token("bob"))
    before = read_all(client)
    own = {"private": True, "author": "ann"}
    add(
        served.memory,
        requirement("Wombat renewals, by ADR-1.", "LIB-90", "2025-01-11", **own),
        decision("A wombat ledger for LIB-2 and loans.", "ADR-90", "2025-04-01", **own),
        incident(
            "Wombats hit ADR-1.", "INC-90", "2025-05-01", attributes={"service": "den"}, **own
        ),
    )
    site.propose(served.memory, "LIB-7", "ADR-90")
    served.memory.link("LIB-90", "ADR-90")
    served.memory.discard(site.suggest(served.memory, "Comb the wombat."))
    suggestion = site.suggest(served.memory, "Feed the wombat.")
    assert read_all(client) == before
    assert "ombat" in read_all(served.client(served.token("ann")))["coverage.csv"]
    for reply in (
        client.get("/api/note?id=ADR-90"),
        client.post("/api/verdict", json=REJECTION | {"target": "ADR-90"}),
        client.post("/api/suggestion", json={"action": "share", "id": suggestion}),
    ):
        assert reply.status_code == 404
        assert "ombat" not in reply.text


def test_a_domain_out_of_a_tokens_sight_changes_no_reply(empty):
    memory = empty.memory
    add(memory, notes.NEED, notes.CHOICE, notes.DEMAND, site.UNASKED, site.UNMET)
    client = empty.client(empty.token(domains=("requirements", "architecture")))
    before = read_all(client, OF_HIDDEN_DOMAINS)
    add(memory, notes.CHANGE, site.RELEASE, site.OUTAGE, notes.CEILING, site.FLOOD, LEDGER)
    site.propose(memory, "INC-2", "ADR-9")
    memory.link("INC-2", "LIB-7", accept=False)
    assert read_all(client, OF_HIDDEN_DOMAINS) == before
    assert json.loads(before["health"])["partial"]
    for read in ("note?id=INC-1", *OF_HIDDEN_DOMAINS):
        assert client.get(f"/api/{read}").status_code == 404
    hidden = [
        REJECTION | {"source": "INC-1"},
        {"action": "dismiss", "id": memory.findings()[0].id},
        {"action": "undo", "id": memory.revisions("ADR-1")[0].id},
    ]
    assert [client.post("/api/verdict", json=body).status_code for body in hidden] == [404] * 3


def test_a_read_only_token_cannot_write(served):
    attempts, client = writes(served), served.client(served.token(read_only=True))
    before = read_all(client)
    for path, body in attempts:
        reply = client.post(f"/api/{path}", json=body)
        assert (reply.status_code, reply.json()["error"]) == (403, "this token can only read")
    assert read_all(client) == before


def test_another_site_cannot_make_it_write(served):
    client, body = served.client(), json.dumps(REJECTION)
    for status, headers in [
        (403, JSON | {"Origin": "http://localhost:8001"}),
        (403, JSON | {"Origin": "http://127.0.0.1:8000"}),
        (403, JSON | {"Origin": "https://elsewhere.example"}),
        (403, JSON | {"Origin": "null"}),
        (403, JSON | {"Sec-Fetch-Site": "same-site"}),
        (415, {"Content-Type": "text/plain"}),
        (415, {"Content-Type": "application/x-www-form-urlencoded"}),
        (415, {}),
    ]:
        for path in ("/api/verdict", "/api/suggestion"):
            refused = client.post(path, content=body, headers=headers).status_code
            assert refused == status, headers
    asking = {"Origin": "http://localhost:8001", "Access-Control-Request-Method": "POST"}
    assert (
        "access-control-allow-origin" not in client.options("/api/verdict", headers=asking).headers
    )
    assert client.get("/api/verdict", params=REJECTION).status_code == 405
    assert between(served.memory, "LIB-1", "ADR-1") == {("decided_by", "accepted")}

    reply = client.post("/api/verdict", content=body, headers=JSON | {"Origin": site.URL})
    assert "set-cookie" not in reply.headers
    assert between(served.memory, "LIB-1", "ADR-1") == {("decided_by", "rejected")}


def test_bad_input_gets_one_sentence(served):
    client = served.client()
    for address, cause in {
        "why": "q: Field required",
        "why?q=x&as_of=yesterday": "as_of: 'yesterday' is not a date",
        "why?q=x&limit=0": "limit",
        "review?topic=gossip": "topic: 'gossip' is not one of",
        "changes?before=soon": "before: 'soon' is not a date",
        "lead-up?id=ADR-1": "is not an incident",
        "health?x=1": "x: no such argument",
        "timeline?servce=x": "did you mean service?",
    }.items():
        reply = client.get(f"/api/{address}")
        assert (reply.status_code, cause in reply.json()["error"]) == (400, True), reply.text
    for body, status in {
        b"{": 400,
        b"[]": 400,
        b"\xff": 400,
        b"[" * 50_000: 400,
        b'{"action": "undo", "id": "\\ud800"}': 404,
        b'{"\\ud800": 1}': 400,
        b" " * 70_000: 413,
    }.items():
        assert client.post("/api/verdict", content=body, headers=JSON).status_code == status


def test_reading_makes_no_store(empty, tmp_path):
    reply = empty.client().get("/api/health")
    assert (reply.status_code, reply.json()["empty"]) == (404, True)
    assert not list(tmp_path.glob("*.db"))


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_cell_of_the_download_is_a_formula(empty, separator):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "a;=2+2", 'b;"=3', "\uff1d4", 'Größe, "quoted"']
    for number, title in enumerate(titles):
        add(empty.memory, requirement(f"Need {number}", f"=R{number}", title=title))
        add(empty.memory, decision(f"Choice {number}", title=title))
    text = empty.client().get("/api/coverage.csv").content.decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@\uff1d"))]
    assert separator == ";" or {"'=1+1", "'=R0", 'Größe, "quoted"'} <= set(cells)


def test_a_suggestion_is_kept_shared_or_discarded(served):
    client = served.client(served.key)
    texts = {"keep": "Shelve returns early.", "share": "Stamp atlases twice.", "discard": "Hum."}
    for action, text in texts.items():
        body = {"action": action, "id": site.suggest(served.memory, text)}
        assert client.post("/api/suggestion", json=body).status_code == 200
    assert "suggestion" not in client.get("/api/review").json()["counts"]
    kept = {n.title: get(served.memory, n.id).private for n in served.memory.notes(kinds=["fact"])}
    assert kept == {texts["keep"]: True, texts["share"]: False}


def test_blank_and_null_arguments_count_as_left_out(served):
    client = served.client()
    assert client.get("/api/review?topic=&limit=").json() == client.get("/api/review").json()
    reply = client.post("/api/verdict", json=REJECTION | {"reason": None})
    assert (reply.status_code, reply.headers["cache-control"]) == (200, "no-store")


def test_no_documentation_page_is_served(served):
    for path in ("/docs", "/redoc", "/openapi.json"):
        reply = served.client().get(path)
        assert (reply.status_code, reply.text) == (404, "Not Found")
