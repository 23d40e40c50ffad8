"""The history of verdicts: who decided what and when, and whether it still stands.

An entry holds ids and no text, so a reader sees it only through notes that they may see. Like the
undo log, it stays in its store and its backups.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.identity import digest
from fourfold.model.records import Record, Revision
from fourfold.model.times import Moment
from fourfold.model.verdicts import PastAction, Reviewer, Standing, Thing

PREFIX = "history "
#: The state in which each action leaves a link or a finding.
STATES = {
    "accept": "accepted",
    "reject": "rejected",
    "resolve": "resolved",
    "dismiss": "dismissed",
    "reopen": "open",
}


class Ruled(Record):
    """What a verdict did to one thing."""

    action: PastAction
    on: Thing
    notes: tuple[str, ...]
    """A link's ends, or the note that the thing belongs to and then its evidence."""
    record: str = ""
    """The id of the finding or the revision."""
    type: str | None = None
    made: tuple[str, ...] = ()
    """The notes that keeping or sharing a note added."""
    retired: bool = False
    """Whether it retired the note, which an earlier verdict may have done instead."""

    @classmethod
    def of_revision(cls, action: PastAction, revision: Revision) -> "Ruled":
        notes = (revision.note, *revision.evidence)
        return cls(action=action, on="revision", notes=notes, record=revision.id)

    @property
    def thing(self) -> str:
        return self.record or pair_id(self.notes)


class HistoryEntry(Ruled):
    verdict: str
    """The entries of a verdict on a group share this id."""
    at: Moment
    by: Reviewer
    author: str | None
    taken_back: bool = False

    @property
    def key(self) -> str:
        return f"{PREFIX}{self.thing} {self.verdict}"


def pair_id(ends: Iterable[str]) -> str:
    return digest(sorted(ends))


def write(work: UnitOfWork, entry: HistoryEntry) -> None:
    work.state[entry.key] = entry.model_dump_json(exclude_defaults=True)


def entries_on(work: UnitOfWork, thing: str) -> list[HistoryEntry]:
    """Return the entries on one thing, oldest first."""
    prefix = f"{PREFIX}{thing} "
    pending = {key: value for key, value in work.state.items() if key.startswith(prefix)}
    return _parse({**work.view.state(prefix), **pending})


def visible_verdicts(view: View) -> dict[str, list[HistoryEntry]]:
    """Return, by verdict, the entries whose notes the viewer may all see."""
    entries, found = _parse(view.state(PREFIX)), defaultdict(list)
    seen = view.notes(id for entry in entries for id in entry.notes).keys()
    for entry in entries:
        if seen >= set(entry.notes):
            found[entry.verdict].append(entry)
    return found


def standing_entry(work: UnitOfWork, thing: str) -> HistoryEntry | None:
    """Return the entry of the verdict that is in force on a thing, if the history has it."""
    live = [entry for entry in entries_on(work, thing) if not entry.taken_back]
    return live[-1] if live and _holds(work, live[-1]) else None


def mark_taken_back(work: UnitOfWork, thing: str) -> None:
    """Mark the verdict that is in force on a thing. Call this before restoring the thing."""
    if entry := standing_entry(work, thing):
        write(work, entry.but(taken_back=True))


def standing_of(work: UnitOfWork, entry: HistoryEntry) -> Standing:
    if entry.taken_back:
        return "taken_back"
    return "standing" if standing_entry(work, entry.thing) == entry else "replaced"


def who_and_when(entry: HistoryEntry) -> str:
    agent = f"an agent of {entry.author}" if entry.author else "an agent"
    who = agent if entry.by == "agent" else entry.author or "a person"
    return f"by {who} on {entry.at:%Y-%m-%d at %H:%M} UTC"


def _holds(work: UnitOfWork, entry: HistoryEntry) -> bool:
    """Whether the thing is as the verdict left it. A sync or an import writes no history."""
    first, left = entry.notes[0], (STATES.get(entry.action), entry.by)
    if (note := work.note(first)) is None:
        return False
    if entry.on == "pair":
        links = work.between(*entry.notes)
        return any((k.state, k.origin) == left and k.type == entry.type for k in links)
    if entry.on == "finding":
        return any(
            (f.state, f.origin) == left for f in work.findings([first]) if f.id == entry.record
        )
    if entry.on == "revision":
        undone = entry.action == "undo"
        return any(r.id == entry.record and r.undone == undone for r in work.revisions(first))
    return note.status == "retired"


def _parse(stored: Mapping[str, str | None]) -> list[HistoryEntry]:
    entries = map(HistoryEntry.model_validate_json, filter(None, stored.values()))
    return sorted(entries, key=lambda entry: (entry.at, entry.key))
