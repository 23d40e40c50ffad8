"""Makes drafts from pull requests and their reviews. The GitHub and GitLab providers share this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from fourfold import Citation, Draft, InputError
from fourfold.model.visibility import UNTRUSTED
from fourfold.model.vocabulary import Status
from fourfold.writing.commit_reports import LANDED, REQUEST_TEXT
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.events.forges import ForgeRepository
from fourfold_services.sources.events.operations import (
    MAX_TITLE,
    checked_sha,
    join_paragraphs,
    without_empty,
)
from fourfold_services.sources.events.provider import Skip
from fourfold_services.sources.git import messages
from fourfold_services.sources.requirements import discussions
from fourfold_services.sources.requirements.tickets import comment_title

#: Fields that `fourfold pull` adds to a request, with what its webhook does not say: the commits
#: that it brought to its base, and the files that it would have changed if it was rejected.
COMMITS, PATHS = "fourfold_commits", "fourfold_paths"

State = Literal["open", "merged", "closed"]
_STATUSES: dict[State, Status] = {"open": "proposed", "merged": "active", "closed": "rejected"}
#: The closing keywords of both forges. Only GitLab takes a list after one.
_CLOSES = re.compile(
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +"
    r"(?:issues? +)?"
    r"((?:(?:[\w./:-]{1,200}/issues/|[\w./-]{0,200}#)\d{1,9}(?:,? +and +|, *)?){1,20})",
    re.IGNORECASE,
)
_CLOSED = re.compile(r"(?:https?://)?([\w./-]*?)(?:(?:/-)?/issues/|#)(\d+)")
_MAX_LABELS = 99
_VERBS = {"approved": "approved", "changes requested": "requested changes to"}


@dataclass(frozen=True)
class ReviewComment:
    id: str
    text: str
    author: str
    created: datetime
    updated: datetime | None = None
    verdict: str = ""
    path: str = ""
    line: int | None = None
    """The last line that it is about, as the file was when it was written."""
    code: str = ""
    """The lines that it is about, if the forge gives them."""
    url: str = ""
    withdrawn: bool = False
    bot: bool = False
    untrusted: bool = False


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """What a pull request proposes, and what has become of it."""

    body: str
    state: State
    base: str
    author: str
    url: str
    created: datetime | None
    updated: datetime
    labels: Sequence[str] = ()
    commits: Sequence[str] = ()
    paths: Sequence[str] = ()
    bot: bool = False
    untrusted: bool = False

    @property
    def text(self) -> str:
        text = discussions.description(self.body, checklists=False)
        # The rest of a bot's text is another project's changelog, and its own instructions.
        return text.partition("\n\n")[0] if self.bot else text


@dataclass(frozen=True)
class PullRequest:
    """A pull request, or a merge request."""

    repository: ForgeRepository
    number: str
    title: str
    tracker: Literal["github", "gitlab"] = "github"

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9]{1,18}", self.number):
            raise InputError(f"number: {self.number!r:.60} is not that of a pull request")

    @property
    def ref(self) -> str:
        return ("!" if self.tracker == "gitlab" else "#") + self.number

    def draft(self, proposal: Proposal) -> Draft:
        """Return the request's own draft. It is on a branch until the default branch has it."""
        title, merged = clip(self.title, MAX_TITLE) or self.ref, proposal.state == "merged"
        commits = [checked_sha("commits", sha) for sha in dict.fromkeys(proposal.commits) if sha]
        tags = {*sorted(proposal.labels)[:_MAX_LABELS], *(["bot"] if proposal.bot else [])}
        return Draft(
            domain="code",
            kind="pull_request",
            ref=self.ref,
            title=title,
            content=join_paragraphs(proposal.text) or title,
            status=_STATUSES[proposal.state],
            at=proposal.created,
            changed=proposal.updated,
            author=proposal.author,
            repo=self.repository.name,
            url=proposal.url or None,
            tags=tuple(sorted(tags)),
            citations=(
                *(Citation(target=sha, quote=f"{self.ref} merged {sha[:7]}") for sha in commits),
                *(self._closed_issues(proposal.text) if merged else ()),
            ),
            attributes=without_empty(
                {
                    "tracker": self.tracker,
                    "thread": self.repository.name + self.ref,
                    "branch": self.repository.other_branch(proposal.base) if merged else self.ref,
                    "commits": [*commits],
                    "paths": [*proposal.paths],
                    UNTRUSTED: proposal.untrusted or None,
                }
            ),
        )

    def merge_drafts(
        self, proposal: Proposal, shas: Sequence[str], at: datetime, author: str
    ) -> list[Draft]:
        """Return a draft for each commit that merged the request into the default branch.

        The first one carries its number. The request's text stands in for their messages until the
        push with the real ones arrives.
        """
        if not self.repository.is_default(proposal.base):
            return []
        title = self.title or f"Pull request {self.number}"
        message = messages.parse(join_paragraphs(title, proposal.text))
        commits = [checked_sha("merge commit", sha) for sha in shas if sha]
        return [
            Draft(
                domain="code",
                kind="commit",
                ref=sha,
                title=clip(message.title, MAX_TITLE),
                content=message.text,
                at=at,
                author=author,
                repo=self.repository.name,
                citations=tuple(messages.revert_citations(message, self.repository.name)),
                attributes={REQUEST_TEXT: message.text, LANDED: at.isoformat()}
                | ({"pull_request": int(self.number)} if sha == commits[0] else {}),
            )
            for sha in dict.fromkeys(commits)
        ]

    def review_draft(self, comment: ReviewComment) -> Draft:
        """Return the draft of a review. It is on a branch, so it revises no other note."""
        if not (comment.text or comment.verdict or comment.withdrawn):
            raise Skip("the review has neither words nor a verdict")
        text = discussions.reply(comment.text)
        place = f"{comment.path}:{comment.line}" if comment.path and comment.line else comment.path
        subject = self.title + (place and f" ({place})")
        title = comment_title(comment.author, self.ref, subject, _VERBS.get(comment.verdict, "on"))
        return Draft(
            domain="code",
            kind="review",
            part=comment.id,
            title=title,
            content=join_paragraphs(text, comment.code and f"```\n{comment.code}\n```") or title,
            status="retired" if comment.withdrawn else "active",
            at=comment.created,
            changed=comment.updated or comment.created,
            author=comment.author,
            repo=self.repository.name,
            url=comment.url or None,
            tags=discussions.muting_tags(text, bot=comment.bot),
            citations=(Citation(target=self.ref, quote=f"Review of {self.ref}"),),
            attributes=without_empty(
                {
                    "tracker": self.tracker,
                    "thread": self.repository.name + self.ref,
                    "branch": self.ref,
                    "verdict": comment.verdict,
                    "paths": [comment.path] if comment.path else [],
                    "line": comment.line,
                    UNTRUSTED: comment.untrusted or None,
                }
            ),
        )

    def _closed_issues(self, text: str) -> list[Citation]:
        """Cite the issues of this repository that the request says it closes."""
        return [
            Citation(target=f"#{number}", type="implements", quote=clip(phrase[0], MAX_TITLE))
            for phrase in _CLOSES.finditer(f"{self.title}\n{text}")
            for repo, number in _CLOSED.findall(phrase[1])
            if not repo or f"/{self.repository.name}".endswith(f"/{repo.lower()}")
        ]
