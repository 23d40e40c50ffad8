"""A small ferry company's history. Nothing in it cites anything: likeness must link it."""

from fourfold import Draft

_NOTES = {
    "board": (
        "requirements",
        "requirement",
        "01-10",
        "Passengers board with a QR code ticket on their phone.",
        {},
    ),
    "meals": (
        "requirements",
        "requirement",
        "01-11",
        "Passengers can order meals to their cabin.",
        {},
    ),
    "gates": (
        "architecture",
        "decision",
        "01-20",
        "Validate QR tickets at the boarding gates against a central ticket server.",
        {},
    ),
    "galley": (
        "architecture",
        "decision",
        "01-21",
        "Cabin meal orders go to the galley printer through a message queue.",
        {},
    ),
    "scan": (
        "code",
        "commit",
        "02-01",
        "Scan the QR ticket at the gate and ask the ticket server",
        {"paths": ["gate/scanner.py"]},
    ),
    "order": (
        "code",
        "commit",
        "02-02",
        "Queue cabin meal orders for the galley",
        {"paths": ["galley/orders.py"]},
    ),
    "typo": (
        "code",
        "commit",
        "02-05",
        "Fix typo in the QR ticket boarding message",
        {"paths": ["gate/texts.py"]},
    ),
    "server": (
        "infrastructure",
        "config",
        "02-06",
        "The ticket server runs on one virtual machine.",
        {},
    ),
    "spring": ("infrastructure", "deploy", "02-10", "Version 3", {"commits": ["aaaaaa1"]}),
    "summer": ("infrastructure", "deploy", "03-01", "Version 4", {"commits": ["bbbbbb2"]}),
    "jam": (
        "infrastructure",
        "incident",
        "03-02",
        "The ticket server stalled and the boarding gates stopped. "
        "It handles at most 20 scans per second.",
        {"severity": "sev1"},
    ),
    "rush": (
        "requirements",
        "requirement",
        "04-01",
        "The gates must validate 6,000 QR tickets a minute when the big ship is boarding.",
        {},
    ),
}
_SHAS = {"order": "aaaaaa1" + "0" * 33, "scan": "bbbbbb2" + "0" * 33}

DRAFTS = {
    key: Draft(
        domain=domain,
        kind=kind,
        at=f"2025-{day}",
        content=content,
        attributes=attributes,
        ref=_SHAS.get(key),
    )
    for key, (domain, kind, day, content, attributes) in _NOTES.items()
}
BOARDING = {"board", "gates", "scan", "server", "jam", "rush"}
CATERING = {"meals", "galley", "order"}


class Ferry:
    def __init__(self, memory, order=DRAFTS):
        self.memory = memory
        self.replies = {key: memory.add(DRAFTS[key]) for key in order}
        self.ids = {key: reply.note.id for key, reply in self.replies.items()}
        self.keys = {id: key for key, id in self.ids.items()}

    def links(self, state="accepted"):
        records = (r for r in self.memory.export() if r["record"] == "link" and r["state"] == state)
        return {(self.keys[r["source"]], r["type"], self.keys[r["target"]]): r for r in records}

    def ask(self, question=None, **options):
        return [
            self.keys.get(n.id, n.title) for n in self.memory.traverse(question, **options).notes
        ]
