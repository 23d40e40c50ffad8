"""Makes drafts from pushes. The GitHub and GitLab providers share this."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from fourfold import Draft, InputError
from fourfold.writing.commit_reports import LANDED
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.events.operations import (
    MAX_TITLE,
    checked_sha,
    without_empty,
)
from fourfold_services.sources.events.provider import Event, Skip, required_text, required_time
from fourfold_services.sources.git import messages
from fourfold_services.sources.git.commits import MAX_MESSAGE, MAX_PATHS

_BRANCH = "refs/heads/"
#: The default branches that are assumed if a payload names none.
_USUAL_DEFAULTS = ("main", "master")
_NO_COMMIT = re.compile("0+")


@dataclass(frozen=True)
class ForgeRepository:
    name: str
    """The same name that `ingest` gives a clone of it."""
    default_branch: str

    @classmethod
    def of(cls, body: object, key: str, *addresses: str) -> Self:
        """Read the repository under `key`, named by the first of the `addresses` fields that is
        valid.
        """
        names = (normalise_remote(json_fields.text(body, key, address)) for address in addresses)
        if not (name := next(filter(None, names), None)):
            raise InputError(f"{key}.{addresses[0]}: missing, or not a repository's address")
        return cls(name, json_fields.text(body, key, "default_branch"))

    def is_default(self, branch: str) -> bool:
        return branch in ((self.default_branch,) if self.default_branch else _USUAL_DEFAULTS)

    def other_branch(self, branch: str) -> str:
        """Return the branch's name, or "" if it is the default branch."""
        return "" if self.is_default(branch) else branch

    def service(self, event: Event, stated: str = "") -> str:
        """Return the `without_empty` service, or else the repository's.

        The settings can map a repository to a service by `name`, `owner/name` or `host/owner/name`.
        """
        if stated:
            return event.service(stated)
        return event.service(self.name.rpartition("/")[2], self.name.partition("/")[2], self.name)


def push_drafts(
    body: object, repository: ForgeRepository, at: datetime | None = None
) -> list[Draft]:
    """Return a draft for each commit of a push. Raises Skip unless it is to the default branch."""
    ref = required_text(body, "ref")
    if not ref.startswith(_BRANCH):
        raise Skip("a tag holds no new commits")
    if _NO_COMMIT.fullmatch(json_fields.text(body, "after")):
        raise Skip("a branch was deleted")
    if not repository.is_default(ref.removeprefix(_BRANCH)):
        raise Skip("only the default branch is recorded")
    commits = json_fields.items(body, "commits") or json_fields.items(body, "head_commit")
    if not commits:
        raise Skip("the push lists no commits")
    landed = max([required_time(commit, "timestamp") for commit in commits] + ([at] if at else []))
    return [_commit_draft(commit, repository.name, landed) for commit in commits]


def _commit_draft(commit: object, repo: str, landed: datetime) -> Draft:
    sha = checked_sha("commits.id", required_text(commit, "id"))
    raw = first_characters(json_fields.text(commit, "message"), MAX_MESSAGE)
    message, untitled = messages.parse(raw), f"Commit {sha[:12]}"
    changes = ("added", "modified", "removed")
    paths = {
        json_fields.text(path) for change in changes for path in json_fields.items(commit, change)
    }
    return Draft(
        domain="code",
        kind="commit",
        ref=sha,
        title=clip(message.title, MAX_TITLE) or untitled,
        content=message.text or untitled,
        at=required_time(commit, "timestamp"),
        author=clip(json_fields.text(commit, "author", "name"), MAX_TITLE),
        repo=repo,
        url=json_fields.text(commit, "url") or None,
        citations=tuple(messages.revert_citations(message, repo)),
        attributes={"paths": [*sorted(filter(None, paths))[:MAX_PATHS]]}
        | without_empty(
            {
                # A push does not give parents, so this is all that shows a merge.
                "merge": raw.startswith("Merge ") or None,
                "pull_request": message.pull_request,
                LANDED: landed.isoformat(),
            }
        ),
    )
