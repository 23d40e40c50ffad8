"""Says which domains are empty, and the one command that would fill each."""

import re
from collections.abc import Mapping

from fourfold.schema.domains import DOMAINS

_FORGES = ("github", "gitlab")


def empty_domains(notes: Mapping[str, Mapping[str, int]], repo: str | None) -> dict[str, str]:
    """Return the command that would fill each domain that has no note of its own kinds.

    A README or a guide is a fact, and does not count: it states no requirement and no decision.
    """
    host = (repo or "").partition("/")[0]
    tracker = next((name for name in _FORGES if re.search(rf"\b{name}\b", host)), "jira")
    commands = {
        "requirements": f"fourfold pull {tracker}",
        "code": "fourfold ingest .",
        "architecture": 'fourfold add architecture "We chose X, because Y."',
        "infrastructure": "fourfold event deploy",
    }
    return {
        # Before the first ingest, that is what to try for every domain.
        name: commands[name if notes else "code"]
        for name, domain in DOMAINS.items()
        if not any(notes.get(name, {}).get(kind) for kind in domain.own_kinds)
    }


def gap_line(domain: str, command: str) -> str:
    missing = {
        "requirements": "requirements",
        "code": "commits or code",
        "architecture": "decisions",
        "infrastructure": "configuration, deploys or incidents",
    }
    return f"{domain}: no {missing[domain]} yet; run `{command}`"
