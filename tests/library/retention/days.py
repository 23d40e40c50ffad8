"""A clock that the tests move, and notes as an agent captures them."""

from datetime import UTC, datetime, timedelta

from fourfold import Draft


class Calendar:
    def __init__(self):
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def wait(self, days):
        self.now += timedelta(days=days)


def captured(content, kind="fact", domain="code", owner=None, tags=(), **attributes):
    fields = {"author": owner, "private": bool(owner), "tags": tags, "attributes": attributes}
    return Draft(domain=domain, kind=kind, content=content, source="capture", **fields)


def standing(memory, id):
    stages = ["active", "pinned", "promoted", "stale", "review", "archived", "merged", "suppressed"]
    return next(note for note in memory.standings(stages) if note.id == id)
