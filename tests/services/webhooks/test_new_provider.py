"""Adding a provider as a contributor would, and using a provider without a delivery."""

import hmac
import sys

import httpx2
import pytest

from fourfold import InputError, Memory
from fourfold_services.config.settings import Settings
from fourfold_services.sources.events import providers
from fourfold_services.sources.events.mapping import map_payload
from fourfold_services.sources.events.providers import PROVIDERS
from tests.services.server.service import in_thread
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import SECRET, Hooks, eventually
from tests.support.command import exported

MODULE = """
from fourfold_services.sources.events import signatures
from fourfold_services.sources.events.operations import Deploy
from fourfold_services.sources.events.provider import EventProvider, Handler

def shipped(event):
    service = event.service(event.body["app"])
    return [Deploy(event.body["id"], event.received, service, "production").draft()]

PROVIDER = EventProvider(
    name="shipit",
    event_of=lambda headers, body: body["event"],
    handlers={"shipped": Handler(shipped, "infrastructure")},
    verify=signatures.github,
)
"""


@pytest.fixture
def shipit(tmp_path, monkeypatch):
    (tmp_path / "shipit.py").write_text(MODULE)
    monkeypatch.setattr(providers, "__path__", [*providers.__path__, str(tmp_path)])
    loaded = providers.load_providers([*providers.PROVIDER_MODULES, "shipit"])
    monkeypatch.setitem(PROVIDERS, "shipit", loaded["shipit"])
    yield
    del sys.modules[f"{providers.__name__}.shipit"]


@pytest.mark.slow
def test_a_new_provider_gets_a_route_and_a_secret(shipit, monkeypatch):
    monkeypatch.setenv("FOURFOLD_SHIPIT_SECRET", SECRET)
    raw = b'{"event": "shipped", "id": "d-1", "app": "gates"}'

    def status(url, secret):
        code = hmac.digest(secret.encode(), raw, "sha256").hex()
        headers = {"X-Hub-Signature-256": f"sha256={code}"}
        return httpx2.post(f"{url}/webhooks/shipit", content=raw, headers=headers).status_code

    with in_thread() as url:
        assert (status(url, "wrong"), status(url, SECRET)) == (401, 202)
        (note,) = eventually(lambda: exported("note"))
    assert (note["title"], note["source"]) == ("Deployed gates to production", "webhook/shipit")


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("push", p.push(p.commit("scanner", 1))),
        ("jira:issue_created", p.jira("jira:issue_created", 1)),
        ("incident.triggered", p.page("triggered", 1)),
    ],
)
def test_a_payload_gives_the_same_notes_with_and_without_a_delivery(hooks, tmp_path, name, event):
    def essentials(rows):
        return [(row["id"], row["content"], row["source"], row["attributes"]) for row in rows]

    hooks.send(event)
    with Memory(tmp_path / "pulled.db", model=None) as memory:
        memory.record(map_payload(PROVIDERS[event.provider], name, event.body, Settings()).drafts)
        memory.catch_up()
        assert essentials(Hooks(memory).notes()) == essentials(hooks.notes()) != []


def test_a_payload_of_an_unknown_event_is_refused():
    with pytest.raises(InputError, match="github: unknown event star"):
        map_payload(PROVIDERS["github"], "star", {}, Settings())
