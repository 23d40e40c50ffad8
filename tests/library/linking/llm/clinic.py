"""A few notes of an invented product, and ways to read what became of them."""

from fourfold import Draft


def note(domain, kind, content, day, **fields):
    return Draft(domain=domain, kind=kind, content=content, at=f"2025-03-{day:02}", **fields)


NEED = note("requirements", "requirement", "Patients get a reminder before each visit.", 1)
CHOICE = note("architecture", "decision", "Send each reminder by SMS from a nightly batch.", 2)
COMMIT = note("code", "commit", "Text patients from the nightly batch", 3)
OUTAGE = note(
    "infrastructure",
    "incident",
    "The SMS gateway failed above 600 messages per minute, and the nightly reminder batch stalled.",
    4,
)
GROWTH = note(
    "requirements", "requirement", "The SMS gateway must send 5000 messages per minute.", 5
)
INSTANT = note(
    "requirements", "requirement", "A reminder goes out the moment a visit moves.", 6, ref="CL-9"
)


def add(memory, *drafts):
    return [memory.add(draft).note.id for draft in drafts]


def between(memory, a, b):
    links = memory.get([a])[0].links
    return {(k.type, k.state, k.origin) for k in links if b in k.ends}


def graph(memory):
    return [record for record in memory.export() if record["record"] != "header"]


def queue(memory):
    return next((job for job in memory.status().jobs if job.stage == "refine"), None)
