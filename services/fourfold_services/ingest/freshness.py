"""Tells whether a store is up to date with a checkout."""

from pathlib import Path

from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold_services.format.wording import count
from fourfold_services.git.checkout import find_checkout
from fourfold_services.git.commands import output_or_none
from fourfold_services.git.position import existing_commits, head_of
from fourfold_services.ingest.bookmarks import Bookmarks
from fourfold_services.runtime.identify import look_up
from fourfold_services.runtime.repository_evidence import RepositoryEvidence

_ADVICE = "run `fourfold ingest .` at its root"


def behind(memory: MemoryAPI, folder: Path) -> str | None:
    """Return a notice for the user if `folder` is in a checkout whose last commit is not ingested.

    Uncommitted edits do not count, because finding them would slow down every question.
    """
    checkout = find_checkout(folder)
    if checkout is None or (head := head_of(checkout.root)) is None:
        return None
    repo = look_up(memory, RepositoryEvidence(checkout.root, checkout))
    try:
        histories = Bookmarks(memory, repo).histories()
    except AccessError:
        # A token that may not read bookmarks may not ingest either.
        return None
    if not histories:
        return f"The repository {repo} has not been ingested: {_ADVICE}."
    if any(mark.head == head for mark in histories.values()):
        return None
    # Someone who ingests only some folders is told only about those.
    scopes = [""] if "" in histories else list(histories)
    marks = [histories[scope] for scope in scopes]
    if not all(mark.head for mark in marks):
        return f"The last ingest of {repo} did not finish: {_ADVICE}."
    read = [f"^{sha}" for sha in existing_commits(checkout.root, (mark.head for mark in marks))]
    paths = filter(None, scopes)
    unread = int(
        output_or_none(checkout.root, "rev-list", "--count", head, *read, "--", *paths) or 0
    )
    if read and unread:
        return f"The store is {count(unread, 'commit')} behind this checkout: {_ADVICE}."
    if read and scopes != [""]:
        return None
    return f"The store was filled from another commit than the one checked out: {_ADVICE}."
