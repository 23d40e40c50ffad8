"""Fetch, join and push, until no other clone has come between."""

from collections import Counter

from fourfold import InputError, Memory, StoreError
from fourfold.errors import AccessError
from fourfold.memory import Progress
from fourfold.model.records import Record
from fourfold_services.git.checkout import locate
from fourfold_services.runtime.repository_evidence import RepositoryEvidence
from fourfold_services.sync import naming
from fourfold_services.sync.notes import RemoteNotes

#: Each round that is lost is another clone's win, so this many can sync at the same moment.
_ROUNDS = 10


class Synced(Record):
    remote: str
    ref: str
    received: dict[str, int]
    sent: dict[str, int]
    """What would be sent, if nothing was pushed."""
    pushed: bool
    waiting: int
    notices: list[str]


def sync(
    memory: Memory, notes: RemoteNotes, *, push: bool = True, progress: Progress | None = None
) -> Synced:
    received, tip = Counter[str](), notes.fetch()
    seen = RepositoryEvidence(notes.root, locate(notes.root))
    for _ in range(_ROUNDS):
        theirs, listed = notes.read(tip), naming.read(notes.names(tip))
        own, shared = naming.agree(memory, seen, listed, has_pages=bool(theirs))
        try:
            done = memory.exchange(theirs)
        except AccessError:
            raise
        except InputError as error:
            advice = "Nothing was stored. Mend it with `git notes edit`, and push that ref."
            damaged = str(error).startswith(notes.ref) and "newer Fourfold" not in str(error)
            raise InputError(f"{error}. {advice}" if damaged else str(error)) from None
        received.update(done.received)
        memory.register(own)  # Some of what came may have been written under an alias.
        changed = sorted(done.pages.values()) != sorted(theirs.values())
        due = push and (changed or (bool(theirs) and len(shared) > len(listed)))
        refusal = notes.push(done.pages, naming.write(shared), tip) if due else None
        if refusal is None or tip == (tip := notes.fetch()):
            break
    notices = memory.catch_up(progress)
    if refusal is not None:
        raise StoreError(
            f"{notes.remote} refused the push, so nothing was sent; what it had is stored here. "
            f"Try again, or use --no-push. Git said: {refusal}"
        )
    return Synced(
        remote=notes.remote,
        ref=notes.ref,
        received=dict(received),
        sent=done.sent,
        pushed=due,
        waiting=done.waiting,
        notices=notices,
    )
