"""Pushes, merges and reviews as notes: what GitHub's and GitLab's events have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from fourfold import Citation, Draft, InputError
from fourfold.writing.commit_reports import LANDED, REQUEST_TEXT
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import loose
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.events.operations import TITLE, checked_sha, paragraphs, stated
from fourfold_services.sources.events.provider import Event, Skip, needed, needed_time
from fourfold_services.sources.git import messages
from fourfold_services.sources.git.commits import MAX_MESSAGE, MAX_PATHS

_BRANCH = "refs/heads/"
#: Where a payload does not say.
_USUAL_DEFAULTS = ("main", "master")
_NO_COMMIT = re.compile("0+")


@dataclass(frozen=True)
class ForgeRepository:
    name: str
    """As `ingest` names a clone of it."""
    default_branch: str

    @classmethod
    def of(cls, body: object, key: str, *addresses: str) -> Self:
        names = (normalise_remote(loose.text(body, key, address)) for address in addresses)
        if not (name := next(filter(None, names), None)):
            raise InputError(f"{key}.{addresses[0]}: missing, or not a repository's address")
        return cls(name, loose.text(body, key, "default_branch"))

    def is_default(self, branch: str) -> bool:
        return branch in ((self.default_branch,) if self.default_branch else _USUAL_DEFAULTS)

    def other_branch(self, branch: str) -> str:
        return "" if self.is_default(branch) else branch

    def service(self, event: Event, stated: str = "") -> str:
        """The settings can map it by its own name, by `owner/name`, or with its host."""
        if stated:
            return event.service(stated)
        return event.service(self.name.rpartition("/")[2], self.name.partition("/")[2], self.name)


def pushed(body: object, repository: ForgeRepository, at: datetime | None = None) -> list[Draft]:
    ref = needed(body, "ref")
    if not ref.startswith(_BRANCH):
        raise Skip("a tag holds no new commits")
    if _NO_COMMIT.fullmatch(loose.text(body, "after")):
        raise Skip("a branch was deleted")
    if not repository.is_default(ref.removeprefix(_BRANCH)):
        raise Skip("only the default branch is current")
    commits = loose.items(body, "commits") or loose.items(body, "head_commit")
    if not commits:
        raise Skip("the push lists no commits")
    landed = max([needed_time(commit, "timestamp") for commit in commits] + ([at] if at else []))
    return [_commit(commit, repository.name, landed) for commit in commits]


def _commit(commit: object, repo: str, landed: datetime) -> Draft:
    sha = checked_sha("commits.id", needed(commit, "id"))
    raw = first_characters(loose.text(commit, "message"), MAX_MESSAGE)
    message, untitled = messages.parse(raw), f"Commit {sha[:12]}"
    changes = ("added", "modified", "removed")
    paths = {loose.text(path) for change in changes for path in loose.items(commit, change)}
    return Draft(
        domain="code",
        kind="commit",
        ref=sha,
        title=clip(message.title, TITLE) or untitled,
        content=message.text or untitled,
        at=needed_time(commit, "timestamp"),
        author=clip(loose.text(commit, "author", "name"), TITLE),
        repo=repo,
        url=loose.text(commit, "url") or None,
        citations=tuple(messages.reverted(message, repo)),
        attributes={"paths": [*sorted(filter(None, paths))[:MAX_PATHS]]}
        | stated(
            {
                # A push does not give parents, so this is all that shows a merge.
                "merge": raw.startswith("Merge ") or None,
                "pull_request": message.pull_request,
                LANDED: landed.isoformat(),
            }
        ),
    )


@dataclass(frozen=True)
class ReviewComment:
    id: str
    text: str
    author: str
    created: datetime
    updated: datetime | None = None
    verdict: str = ""
    path: str = ""
    url: str = ""
    withdrawn: bool = False


@dataclass(frozen=True)
class PullRequest:
    """A pull request, or a merge request."""

    repository: ForgeRepository
    number: str
    title: str
    sign: str = "#"

    def merged(
        self, shas: Sequence[str], base: str, body: str, at: datetime, author: str
    ) -> list[Draft]:
        """The commits that took it in: the first is known by its number. Until their push comes,
        its words stand in for their messages."""
        if not self.repository.is_default(base):
            raise Skip("only the default branch is current")
        message = messages.parse(paragraphs(self.title or f"Pull request {self.number}", body))
        if not (commits := [checked_sha("merge commit", sha) for sha in shas if sha]):
            raise InputError("merge_commit_sha: missing")
        if not re.fullmatch("[0-9]{1,18}", self.number):
            raise InputError(f"number: {self.number!r:.60} is not that of a pull request")
        return [
            Draft(
                domain="code",
                kind="commit",
                ref=sha,
                title=clip(message.title, TITLE),
                content=message.text,
                at=at,
                author=author,
                repo=self.repository.name,
                citations=tuple(messages.reverted(message, self.repository.name)),
                attributes={REQUEST_TEXT: message.text, LANDED: at.isoformat()}
                | ({"pull_request": int(self.number)} if sha == commits[0] else {}),
            )
            for sha in dict.fromkeys(commits)
        ]

    def review(self, remark: ReviewComment) -> Draft:
        """It is of work on a branch, and so revises nothing."""
        if not (remark.text or remark.verdict or remark.withdrawn):
            raise Skip("the review has neither words nor a verdict")
        name = f"{self.sign}{self.number}"
        title = clip(f"{remark.verdict.capitalize() or 'Review'}: {self.title or name}", TITLE)
        return Draft(
            domain="code",
            kind="review",
            part=remark.id,
            title=title,
            content=paragraphs(remark.text) or title,
            status="retired" if remark.withdrawn else "active",
            at=remark.created,
            changed=remark.updated or remark.created,
            author=remark.author,
            repo=self.repository.name,
            url=remark.url or None,
            citations=(Citation(target=f"#{self.number}", quote=f"Review of {name}"),),
            attributes=stated(
                {
                    "thread": f"{self.repository.name}{name}",
                    "branch": name,
                    "verdict": remark.verdict,
                    "paths": [remark.path] if remark.path else [],
                }
            ),
        )
