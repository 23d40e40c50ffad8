"""What a token may not see never shows, and what it may not write is never written."""

import json
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from fourfold import Atom, Memory
from fourfold.admin.hosting import Host
from fourfold.model.access import Access
from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.remote import calls
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from tests.library import notes
from tests.services.server.service import bearer

#: Only hidden notes say this.
SECRET = "zanzibar"
OPEN_DOMAINS = ("requirements", "code", "architecture")
NEED = notes.requirement(
    "The kiosk gateway must handle 900 requests per second.", "LIB-1", "2025-05-01"
)
CHOICE = notes.decision(
    "One kiosk gateway serves LIB-1, says the Kiosk team.",
    "ADR-1",
    "2025-02-10",
    attributes={"paths": ["gate.py"]},
)
OUTAGE = notes.incident(
    f"The kiosk gateway of ADR-1 failed at 200 requests per second, says {SECRET}.",
    "INC-1",
    "2025-04-10",
    attributes={"severity": "sev1"},
)


@pytest.fixture
def team(location, open_memory):
    memory = open_memory(model=None, viewer="ines")
    choice, outage, need = (notes.add(memory, draft) for draft in (CHOICE, OUTAGE, NEED))
    subject = memory.name_subject("Kiosk team", "team").id
    memory.link(need, subject)
    diary = notes.add(
        memory, notes.fact(f"ADR-1 is a {SECRET} of a gateway", author="ines", private=True)
    )
    atoms = [
        Atom(content="Kiosks restart nightly"),
        Atom(content=f"{SECRET} is down", kind="blocker", domain="infrastructure"),
    ]
    captured = memory.capture(f"Kiosks restart nightly, and {SECRET} is down", atoms)
    hold = memory.hold(f"Half way through {SECRET}").id
    (finding,), (revision,) = memory.findings(), memory.revisions()
    assert SECRET in finding.sentence and SECRET in revision.context

    def token(name="omar", **access):
        return Host(memory).create(name, Access(**access), None)[1]

    tokens = {
        "domains": token(domains=OPEN_DOMAINS),
        "subjects": token(read_only=True, subjects=(subject,)),
        "reads": token("ines", read_only=True),
        "whole": token(),
    }
    context = ProjectContext.find(store=str(location), project=memory.status().project)
    http = TestClient(build_app(MemoryProvider(context), SERVER_NAMES), "http://127.0.0.1")
    hidden = [outage, captured.trace, captured.notes[1].id, finding.id, revision.id]
    with http:
        yield SimpleNamespace(**locals())


def rpc_calls(team, note):
    """One call of each method, aimed at `note` where it takes one."""
    draft = notes.fact("Kiosk gateways of ADR-1 need a second look").model_dump(mode="json")
    named = {"ids": [note]}
    return {
        "search": {"query": "gateway requests kiosks down"},
        "traverse": {"question": "Why is there one kiosk gateway?", "limit": 20},
        "context": {"task": "kiosk gateway requests down"},
        "get": named,
        "notes": {},
        "findings": {"state": None},
        "revisions": {},
        "status": {},
        "export": {},
        "catch_up": {},
        "bookmarks": {},
        "subjects": {},
        "subject": {"name": "Kiosk team"},
        "mentions": {},
        "coverage": {},
        "timeline": {},
        "agenda": {},
        "dossier": {"note": note},
        "standings": {"stages": ["active"]},
        "purged": {},
        "withdrawn": {},
        "repositories": {},
        "register": {"repository": {"name": "x"}},
        "merged_commits": {"repo": "x"},
        "check": {"files": [{"path": "gate.py"}]},
        "backgrounds": {"sources": [{"kind": "file", "name": "gate.py", "about": "gateway"}]},
        "rulings": {"changes": [{"path": "gate.py", "added": ["gateway"], "new": ["gateway"]}]},
        "exchange": {"pages": {}},
        "deliveries": {},
        "add": {
            "draft": NEED.model_dump(mode="json")
            | {"ref": "LIB-2", "content": f"{NEED.content} See ADR-1."}
        },
        "record": {"drafts": [draft]},
        "load": {"name": "x", "base64": ""},
        "capture": {"text": "x", "notes": [{"content": "The gateway is back", "corrects": note}]},
        "hold": {"text": "Looking at the gateway"},
        "use": named,
        "pin": named,
        "suppress": named,
        "restore": named,
        "governing": {"path": "gateway.py"},
        "mark_outdated": {"causes": {note: "gateway.py is gone"}},
        "revise": {"note": note, "context": "Looked at."},
        "link": {"source": note, "target": team.need, "type": "relates_to"},
        "resolve": {"blocker": note},
        "keep": {"suggestion": note},
        "discard": {"suggestion": note},
        "share": {"note": note},
        "undo": {"revision": note},
        "take_back": {"name": note, "other": team.need},
        "give_verdict": {"choices": [{"action": "reject", "source": note, "target": team.need}]},
        "verdicts": {},
        "settle": {"finding": note, "state": "open"},
        "name_subject": {"name": "Gate team"},
        "split_subject": {"name": "Kiosk team", "new": "Desk team", "notes": [note]},
        "merge_subjects": {"name": "Gate team", "into": "Kiosk team"},
        "set_bookmarks": {"values": {"a": "b"}},
        "tune": {},
        "untune": {},
        "dream": {},
        "undream": {},
        "deliver": {"provider": "generic", "event": "", "body": "{}"},
        "take_deliveries": {"limit": 1},
        "file_deliveries": {"readings": []},
        "replay": {},
        "claim_findings": {"project": "x"},
        "unclaim_findings": {"ids": [], "seconds": 0},
        "retire": named,
        "purge": named | {"apply": False},
    }


def tool_calls(team, note):
    each = {
        f"{domain}_{verb}": arguments
        for domain in (*OPEN_DOMAINS, "infrastructure")
        for verb, arguments in (
            ("search", {"query": "gateway kiosks down"}),
            ("add", {"content": "The gateway of ADR-1 must handle 800 requests per second."}),
        )
    }
    return each | {
        "cross_domain_traverse": {"start": note},
        "cross_domain_get": {"ids": [note], "files": True},
        "cross_domain_context": {},
        "cross_domain_list": {"kinds": ["trace", "hold", "fact", "incident", "blocker"]},
        "cross_domain_review": {"action": "accept", "source": note, "target": team.need},
        "cross_domain_capture": {"text": "x", "notes": [{"content": "It is up", "resolves": note}]},
        "cross_domain_hold": {"text": "Looking"},
        "cross_domain_use": {"ids": [note]},
    }


def call(team, holder, method, arguments):
    url, headers = f"{calls.PREFIX}/{method}", bearer(team.tokens[holder])
    return team.http.post(url, json={"arguments": arguments}, headers=headers)


def mcp(team, holder, method, **params):
    headers = bearer(team.tokens[holder]) | {"Accept": "application/json"}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return team.http.post("/mcp/all", json=message, headers=headers).json()["result"]


def everything_said(team, holder, names):
    """By method or tool. A caller who names a hidden id is told it back, so that is taken out."""
    for note in names:
        for method, arguments in rpc_calls(team, note).items():
            if note == names[0] or note in json.dumps(arguments):
                reply = call(team, holder, method, arguments)
                assert reply.status_code in (200, 400, 403, 404), (method, reply.text)
                yield method, reply.text.replace(note, "") if reply.is_error else reply.text
        for tool, arguments in tool_calls(team, note).items():
            if note == names[0] or note in json.dumps(arguments):
                reply = mcp(team, holder, "tools/call", name=tool, arguments=arguments)
                said = json.dumps(reply)
                assert "Fourfold failed" not in said, tool
                yield tool, said.replace(note, "") if reply.get("isError") else said


sqlite_only = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@sqlite_only
def test_these_tests_know_every_method_and_tool(team):
    assert set(rpc_calls(team, "")) == {*calls.served(), "load", "export", "catch_up"}
    listed = mcp(team, "whole", "tools/list")["tools"]
    assert set(tool_calls(team, "")) == {tool["name"] for tool in listed}


@pytest.mark.slow
@sqlite_only
@pytest.mark.parametrize("holder", ["domains", "subjects"])
def test_a_limited_token_is_told_nothing_of_other_notes(team, holder):
    hidden = [*team.hidden, team.diary, team.hold]
    assert team.choice in call(team, holder, "traverse", {"start": team.need}).text
    for name, said in everything_said(team, holder, [team.choice, *hidden]):
        assert not [word for word in (SECRET, "INC-1", *hidden) if word in said], name
    assert notes.get(team.memory, team.outage).current
    assert team.finding.id in [finding.id for finding in team.memory.findings()]


@pytest.mark.slow
@sqlite_only
def test_a_private_note_shows_to_no_other_token(team):
    for name, said in everything_said(team, "whole", [team.choice, team.diary, team.hold]):
        assert not [w for w in (team.diary, team.hold, "of a gateway", "Half way") if w in said], (
            name
        )
    assert notes.get(team.memory, team.diary).current
    assert team.diary in call(team, "reads", "search", {"query": SECRET}).text


@sqlite_only
def test_words_that_a_hidden_note_added_find_nothing(team):
    found = [
        call(team, h, "search", {"query": SECRET, "domain": "architecture"})
        for h in ("whole", "domains")
    ]
    assert [len(reply.json()["notes"]) for reply in found] == [1, 0]


def test_counts_hold_only_what_is_seen(team):
    for holder, count in (("domains", 3), ("subjects", 2)):
        status = call(team, holder, "status", {}).json()
        ids = [note["id"] for note in call(team, holder, "notes", {}).json()]
        seen = call(team, holder, "get", {"ids": ids}).json()
        links = {(k["source"], k["target"], k["type"]) for note in seen for k in note["links"]}
        assert (
            sum(n for kinds in status["notes"].values() for n in kinds.values())
            == len(ids)
            == count
        )
        assert sum(status["links"].values()) == len(links)
        assert status["findings"] == {}


@pytest.mark.slow
@sqlite_only
@pytest.mark.parametrize("holder", ["reads", "subjects"])
def test_a_read_only_token_changes_nothing(team, holder):
    def stored():
        return list(team.memory.export()), team.memory.deliveries(), team.memory.status()

    before = stored()
    list(everything_said(team, holder, [team.choice, *team.hidden, team.diary]))
    assert stored() == before


@sqlite_only
def test_a_token_writes_only_to_its_domains(team):
    def infrastructure():
        lines = team.memory.export()
        return [line for line in lines if line.get("domain") == "infrastructure"]

    before, blocker = infrastructure(), team.hidden[2]
    ending = notes.fact("All is well", attributes={"resolves": blocker})
    for draft, status in ((notes.edited(OUTAGE, content="Nothing"), 403), (ending, 404)):
        plain = draft.model_dump(mode="json")
        assert call(team, "domains", "add", {"draft": plain}).status_code == status
        assert call(team, "domains", "record", {"drafts": [plain]}).status_code == status
    assert infrastructure() == before


@sqlite_only
def test_a_private_note_is_the_tokens_whoever_it_names(team):
    forged = notes.fact("Ines wants out", author="ines", private=True).model_dump(mode="json")
    id = call(team, "whole", "add", {"draft": forged}).json()["note"]["id"]
    assert [call(team, h, "get", {"ids": [id]}).status_code for h in ("whole", "reads")] == [
        200,
        404,
    ]


@sqlite_only
def test_a_token_is_bound_to_its_project(team):
    with Memory(team.location, "other", model=None) as other:
        team.tokens["other"] = Host(other).create("omar", Access(), None)[1]
    assert call(team, "other", "search", {"query": "gateway"}).json()["notes"] == []
    envelope = {"project": team.context.settings.project, "arguments": {"query": "gateway"}}
    asked = team.http.post(
        f"{calls.PREFIX}/search", json=envelope, headers=bearer(team.tokens["other"])
    )
    assert asked.status_code == 403


@pytest.mark.slow
@sqlite_only
def test_every_route_that_tells_anything_needs_a_token(team):
    answered = set()
    for route in team.http.app.routes:
        path = route.path.format_map(dict.fromkeys(route.param_convertors, "github"))
        for method in getattr(route, "methods", None) or ["POST"]:
            reply = team.http.request(method, path, json={}, headers={"Origin": "http://127.0.0.1"})
            if reply.status_code not in (401, 404, 405) and not path.startswith("/static/"):
                answered.add(path)
    assert answered <= {"/healthz", "/", "/api/openapi.json"}
    limited = [
        team.http.get("/metrics", headers=bearer(team.tokens[h])) for h in ("domains", "reads")
    ]
    assert [reply.status_code for reply in limited] == [403, 200]
