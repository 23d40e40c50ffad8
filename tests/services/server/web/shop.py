"""A small repository with a forge, reasons in its history, secrets, a release and an incident."""

from functools import partial
from types import SimpleNamespace

from tests.support.command import run

FORGE = "https://github.com/acme/shop"
SECRETS = ("Hunter2Hunter2", "k9Xv2LmQ7wZp", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC")
POOL = f'''# Copyright (c) 2024 Acme. All rights reserved.
import os

PASSWORD = "{SECRETS[0]}"
# -----BEGIN PRIVATE KEY-----
# {SECRETS[2]}{SECRETS[2]}
# -----END PRIVATE KEY-----


def connect(url):
    # A prime, so that clients do not all retry at once.
    return Pool(url, timeout={{}})
'''
VALUES = f"""banner: {SECRETS[1]}
worker:
  # Kept low, because the bank allows few connections.
  maxConnections: {{}}
"""
COMPOSE = "services:\n  web:\n    image: shop:1\n  wombat:\n    image: wombat:2\n"
#: Nearly as long as a quote may be.
WHY = (
    "The proxy drops a quicker client, because it checks its peers only once a minute. "
    "A client that gave up sooner opened a second connection while the first was still being set "
    "up, and the proxy then closed both of them. That is what {sha} got wrong in src/pool.py:12, "
    "and what customers saw as a blank page in #7. Waiting longer costs nothing on a healthy "
    "network, so there is no need for a setting. We tried a keep-alive first, but the proxy "
    "ignores those, and its makers have said that they will not change it."
)
POSTMORTEM = """# Checkout outage

Date: 2024-01-09

## Summary

Checkout was down for an hour.

## Root cause

Raising `maxConnections` in {sha} caused the outage, because the bank refused the connections.
"""


def build(repository, store):
    """The clock moves a day at each commit, from 1 January 2024."""
    repository.git("remote", "add", "origin", f"{FORGE}.git")
    files = {"src/pool.py": POOL.format(30), "deploy/values.yaml": VALUES.format(5)}
    files["deploy/compose.yaml"] = COMPOSE
    first = repository.commit("Connect", files)
    message = f"Raise the timeout (#12)\n\n{WHY.format(sha=first[:7])}"
    fix = repository.commit(message, {"src/pool.py": POOL.format(67)})
    repository.commit("Indent with tabs", {"src/pool.py": POOL.format(67).replace("    ", "\t")})
    for step in range(3):
        repository.commit(f"Describe step {step}", {"README.md": f"# Shop\n\nStep {step}.\n"})
    cause = repository.commit("Allow more workers", {"deploy/values.yaml": VALUES.format(50)})
    repository.git("tag", "v1.0")
    repository.commit("Greet customers", {"src/greeting.py": "GREETING = 1\n"})
    repository.time = repository.time.replace(day=11)
    report = {"docs/postmortems/2024-01-09-checkout.md": POSTMORTEM.format(sha=cause[:7])}
    repository.commit("Write up the outage", report)
    (ingest := partial(run, "ingest", "--store", store))()
    return SimpleNamespace(repository=repository, first=first, fix=fix, ingest=ingest)
