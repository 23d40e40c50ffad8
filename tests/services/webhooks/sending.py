"""Sending events: straight into a memory, or signed and over HTTP."""

import hmac
import json
import ssl
import time
import uuid
from functools import partial

import httpx2

from fourfold_services.config.settings import Settings
from fourfold_services.sources.events.providers import PROVIDERS
from fourfold_services.webhooks.receiving import receive
from fourfold_services.webhooks.worker import process_deliveries

SECRET = "tide-tables"
#: Loading certificates takes longer than a request, and no test here uses TLS.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Hooks:
    def __init__(self, memory, **settings):
        self.memory, self.settings = memory, Settings(**settings)

    def store(self, event):
        """Under a new id, so that only the notes' own merging can make a repeat harmless."""
        headers = {"x-github-event": event.name, "x-github-delivery": uuid.uuid4().hex}
        return receive(self.memory, self.settings, PROVIDERS[event.provider], headers, event.body)

    def send(self, *events):
        """One at a time, each linked before the next arrives. Returns how the last fared."""
        fared = []
        for event in events:
            self.store(event)
            fared = process_deliveries(self.memory, self.settings)
            self.memory.catch_up()
        assert all(reading.fate != "failed" for reading in fared), fared
        return fared[0] if fared else None

    def rows(self, record):
        return [row for row in self.memory.export() if row["record"] == record]

    def notes(self, kind=None):
        found = [row for row in self.rows("note") if kind in (None, row["kind"])]
        return sorted(found, key=lambda row: (row["at"], row["id"]))

    def note(self, name):
        return self.memory.get([name])[0]

    def linked(self, name, type):
        """The other ends' refs, with each link's state."""
        note = self.note(name)
        links = [link for link in note.links if link.type == type]
        return {self.note(link.other(note.id)).ref: link.state for link in links}


def signed(event, raw, secret=SECRET):
    code = hmac.digest(secret.encode(), raw, "sha256").hex()
    return {
        "github": {"X-Hub-Signature-256": f"sha256={code}", "X-GitHub-Event": event.name},
        "gitlab": {"X-Gitlab-Token": secret},
        "jira": {"X-Hub-Signature": f"sha256={code}"},
        "pagerduty": {"X-PagerDuty-Signature": f"v1={'0' * 64}, v1={code}"},
    }.get(event.provider, {})


def post(url, event, headers=None, *, raw=None, secret=SECRET, client=None):
    raw = json.dumps(event.body).encode() if raw is None else raw
    headers = signed(event, raw, secret) | (headers or {})
    send = client.post if client else partial(httpx2.post, verify=NO_CERTIFICATES)
    return send(f"{url}/webhooks/{event.provider}", content=raw, headers=headers, timeout=60)


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found
