import base64
import hmac
import json
import socket
import time
from urllib.parse import quote_plus, urlsplit

import httpx2
import pytest

from tests.services.server.service import bearer, in_thread, token
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import SECRET, eventually, post
from tests.support.command import exported, refusal, run, run_json

pytestmark = pytest.mark.slow

PUSH = p.push(p.commit("scanner", 1))
DEPLOY = p.generic("deploy", service="gates", id="1")
SIGNED = [PUSH, p.gitlab("tag_push"), p.jira("jira:issue_created", 1), p.page("triggered", 1)]


@pytest.fixture
def secrets(monkeypatch):
    for event in SIGNED:
        monkeypatch.setenv(f"FOURFOLD_{event.provider.upper()}_SECRET", SECRET)


def test_a_signature_is_checked_on_the_raw_bytes_and_needs_no_token(secrets):
    holder = bearer(token("ci"))
    with in_thread() as url:
        for event in SIGNED:
            spaced = json.dumps(event.body, indent=3).encode()
            assert post(url, event, holder, secret="wrong").status_code == 401
            assert httpx2.post(f"{url}/webhooks/{event.provider}", content=b"{").status_code == 401
            assert post(url, event, raw=spaced).json()["status"] == "stored"
            assert post(url, event, raw=spaced).json()["status"] == "duplicate"
    assert sorted(n["kind"] for n in exported("note")) == ["commit", "incident", "requirement"]


def test_gitlabs_signing_token_is_checked_with_its_time(monkeypatch):
    key, event = b"k" * 32, p.gitlab("wiki_page")
    monkeypatch.setenv("FOURFOLD_GITLAB_SECRET", f"whsec_{base64.b64encode(key).decode()}")

    def status(url, age, key=key):
        stamp = str(int(time.time()) - age)
        code = hmac.digest(key, f"m1.{stamp}.{json.dumps(event.body)}".encode(), "sha256")
        signature = f"v1,old v1,{base64.b64encode(code).decode()}"
        headers = {"webhook-id": "m1", "webhook-timestamp": stamp, "webhook-signature": signature}
        return post(url, event, headers).status_code

    with in_thread() as url:
        assert [status(url, 5), status(url, 3600), status(url, 5, b"other")] == [202, 401, 401]


def test_a_token_writes_only_its_own_project_and_domains():
    elsewhere = bearer(token("ci", "--project", "other"))
    reader, coder = bearer(token("r", "--read-only")), bearer(token("c", "--domain", "code"))
    comment = {"id": 1, "note": "Hm.", "created_at": p.iso(1), "noteable_type": "Issue"}
    with in_thread() as url:
        for event in (DEPLOY, p.alert(1), p.cdevent("service.deployed", 1, "gates")):
            statuses = [post(url, event, who).status_code for who in ({}, reader, coder, elsewhere)]
            assert statuses == [401, 403, 403, 202]
        assert "FOURFOLD_GITHUB_SECRET is not set" in post(url, PUSH).json()["error"]
        assert post(url, p.gitlab("note", comment, issue={"iid": 1}), coder).status_code == 202
    assert exported("note") == []
    assert "may not write requirements" in run("deliveries")
    assert run("export", "--project", "other").count('"record": "note"') == 3


def test_bad_bodies_are_refused_with_the_cause_and_unknown_events_are_counted(monkeypatch):
    monkeypatch.setenv("FOURFOLD_WEBHOOK_MAX_BYTES", "50000")
    with in_thread() as url:
        for event, raw, cause in [
            (PUSH, b'{"ref": ', "line 1 column 9"),
            (PUSH, b"[]", "not a JSON object"),
            (PUSH, b"\xff\xfe\xfd", "not JSON"),
            (PUSH, b"[" * 40_000, "too deep"),
            (DEPLOY, b"{}", "type: give one of deploy"),
            (DEPLOY, b'{"type": "deploy"}', "service: needed"),
            (DEPLOY, b'{"type": "deploy", "servce": "x"}', "servce: no such field"),
            (DEPLOY, b'{"type": "test", "status": "passed", "at": "noon"}', "at: 'noon' is not"),
        ]:
            reply = post(url, event, raw=raw)
            assert (reply.status_code, cause in reply.json()["error"]) == (400, True), cause
        form = f"payload={quote_plus(json.dumps(PUSH.body))}".encode()
        assert post(url, PUSH, raw=form).status_code == 202
        assert post(url, p.github("star")).json()["status"] == "unknown"
        chunks = iter([b" " * 30_000] * 2)
        assert httpx2.post(f"{url}/webhooks/generic", content=chunks).status_code == 413
        with socket.create_connection(("127.0.0.1", urlsplit(url).port), 30) as wire:
            head = "POST /webhooks/github HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50001"
            wire.sendall(f"{head}\r\n\r\n".encode())  # And no body at all.
            assert b" 413 " in wire.recv(100)
        metrics = httpx2.get(f"{url}/metrics").text
        assert 'fourfold_webhooks_received_total{outcome="oversized",provider="github"}' in metrics
    assert run_json("status")["deliveries"] == {"recorded": 1, "unknown": 1}
    assert run_json("deliveries")["reasons"] == {"github: unknown event star": 1}


def test_event_goes_through_the_service_and_takes_its_names(monkeypatch, tmp_path):
    store = str(tmp_path / "team.db")
    secret = token("ci", "--store", store, "--domain", "infrastructure")
    monkeypatch.setenv("FOURFOLD_TOKEN", secret)
    with in_thread(store=store, services={"boarding": ["gates"]}) as url:
        monkeypatch.setenv("FOURFOLD_STORE", url)
        assert run_json("event", "deploy", "--service", "gates")["status"] == "stored"
        assert "limited to infrastructure" in refusal("event", "test", "--status", "passed")
        assert "needs a token" in refusal("deliveries")
        (note,) = eventually(lambda: run_json("search", "deployed")["notes"])
    assert note["title"] == "Deployed boarding to production"
