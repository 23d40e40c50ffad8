"""Syncs with a remote: fetches, merges and pushes, and repeats if another clone pushed first."""

from collections import Counter

from fourfold import InputError, StoreError
from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI, Progress
from fourfold.model.records import Record
from fourfold_services.git.checkout import find_checkout
from fourfold_services.runtime.repository_evidence import RepositoryEvidence
from fourfold_services.sync import naming
from fourfold_services.sync.notes import RemoteNotes

#: A round is lost only when another clone's push succeeds, so this many can sync at once.
_MAX_ROUNDS = 10


class SyncResult(Record):
    remote: str
    ref: str
    received: dict[str, int]
    sent: dict[str, int]
    """If nothing was pushed, this is what would have been sent."""
    pushed: bool
    waiting: int
    notices: list[str]


def sync(
    memory: MemoryAPI, notes: RemoteNotes, *, push: bool = True, progress: Progress | None = None
) -> SyncResult:
    received, tip = Counter[str](), notes.fetch()
    evidence = RepositoryEvidence(notes.root, find_checkout(notes.root))
    for _ in range(_MAX_ROUNDS):
        theirs, listed = notes.read(tip), naming.read(notes.names(tip))
        own, shared = naming.agree_on_name(memory, evidence, listed, has_pages=bool(theirs))
        try:
            done = memory.exchange(theirs)
        except AccessError:
            raise
        except InputError as error:
            advice = "Nothing was stored. Fix it with `git notes edit`, and push that ref."
            damaged = str(error).startswith(notes.ref) and "newer Fourfold" not in str(error)
            raise InputError(f"{error}. {advice}" if damaged else str(error)) from None
        received.update(done.received)
        memory.register(own)  # Some of the received notes may have been written under an alias.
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
    return SyncResult(
        remote=notes.remote,
        ref=notes.ref,
        received=dict(received),
        sent=done.sent,
        pushed=due,
        waiting=done.waiting,
        notices=notices,
    )
