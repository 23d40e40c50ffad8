"""Makes drafts from deploys, incidents and CI runs, so that every tool's reports give
alike notes.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from fourfold import Citation, Draft, InputError
from fourfold.model.timeline import TIMELINE, IncidentStep
from fourfold_services.sources.clipping import clip, first_characters

MAX_TITLE = 300
#: The most characters kept of a description. Longer ones are pasted logs and changelogs.
MAX_TEXT = 20_000
_MAX_STEP_TEXT = 8_000
_SHA = re.compile(r"[0-9a-f]{7,64}")


def without_empty(attributes: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Return the attributes that have a value."""
    return {name: value for name, value in attributes.items() if value not in (None, "", [])}


def join_paragraphs(*parts: str) -> str:
    """Join the parts that are not empty as paragraphs, each cut to `MAX_TEXT` characters."""
    texts = (first_characters(part.replace("\r\n", "\n").strip(), MAX_TEXT) for part in parts)
    return "\n\n".join(filter(None, texts))


def is_sha(text: str) -> bool:
    return bool(_SHA.fullmatch(text.lower()))


def checked_sha(name: str, text: str) -> str:
    if not is_sha(text):
        raise InputError(f"{name}: {text!r:.70} is not a commit's sha")
    return text.lower()


def make_ref(*parts: str) -> str:
    """Join the parts into a ref that cannot be mistaken for a path or a file name."""
    ref = "-".join(re.sub(r"[\s/.]+", "_", part) for part in parts if part)
    return first_characters(ref, MAX_TITLE)


@dataclass(frozen=True)
class Deploy:
    ref: str
    at: datetime | None
    service: str
    environment: str
    verb: str = "Deployed"
    version: str = ""
    head: str = ""
    """The commit that was deployed. The library finds the commits before it."""
    commits: Sequence[str] = ()
    failed: bool = False
    title: str = ""
    text: str = ""
    repo: str | None = None
    url: str = ""
    author: str = ""
    changed: datetime | None = None
    """When it was edited, if that was after `at`."""
    withdrawn: bool = False

    def draft(self) -> Draft:
        # The title of a failed deploy must not hold the sha, or the commit would be linked as
        # deployed.
        version = self.version or ("" if self.failed else self.head[:7])
        what = " ".join(filter(None, [self.service, version]))
        where = f" to {self.environment}" if self.environment and self.verb != "Released" else ""
        verb = "Failed to deploy" if self.failed else self.verb
        title = clip(self.title or f"{verb} {what}{where}", MAX_TITLE)
        shipped: list[JsonValue] = [*filter(None, dict.fromkeys([self.head, *self.commits]))]
        tried = Citation(target=self.head, type="relates_to", quote=f"{verb} {self.head[:7]}")
        return Draft(
            domain="infrastructure",
            kind="deploy",
            ref=make_ref(self.ref, "failed" if self.failed else ""),
            title=title,
            content=join_paragraphs(title, self.text),
            at=self.at,
            changed=max(filter(None, [self.at, self.changed]), default=None),
            status="retired" if self.withdrawn else "active",
            repo=self.repo,
            url=self.url or None,
            author=self.author,
            citations=(tried,) if self.failed and self.head else (),
            attributes=without_empty(
                {
                    "service": self.service,
                    "environment": self.environment,
                    "version": self.version,
                    "release_tag": self.version if self.verb == "Released" and self.repo else "",
                    "head": "" if self.commits else self.head,
                    "commits": [] if self.failed else shipped,
                    "outcome": "failed" if self.failed else "succeeded",
                }
            ),
        )


@dataclass(frozen=True)
class CiRun:
    """A run of tests, or of a whole pipeline."""

    ref: str
    at: datetime | None
    name: str
    outcome: str
    """`passed` or `failed`."""
    sha: str = ""
    branch: str = ""
    """Empty for the default branch."""
    paths: Sequence[str] = ()
    text: str = ""
    repo: str | None = None
    url: str = ""

    def draft(self) -> Draft:
        title = clip(
            f"{self.name} {self.outcome}" + (self.sha and f" on {self.sha[:7]}"), MAX_TITLE
        )
        return Draft(
            domain="code",
            kind="test_result",
            ref=make_ref(self.ref),
            title=title,
            content=join_paragraphs(title, self.text),
            at=self.at,
            changed=self.at,
            repo=self.repo,
            url=self.url or None,
            citations=(Citation(target=self.sha, quote=title),) if self.sha else (),
            attributes=without_empty(
                {"outcome": self.outcome, "branch": self.branch, "paths": list(self.paths)}
            ),
        )


def incident_draft(
    ref: str, step: IncidentStep, *, url: str = "", thread: str = "", repo: str | None = None
) -> Draft:
    """Return the draft of one step of an incident. The library joins the steps of a `ref` into one
    note.
    """
    text = first_characters(join_paragraphs(step.text), _MAX_STEP_TEXT)
    step = step.but(title=clip(step.title, MAX_TITLE), text=text)
    return Draft(
        domain="infrastructure",
        kind="incident",
        ref=make_ref(ref),
        content=step.text or step.title or ref,
        at=step.began,
        repo=repo,
        url=url or None,
        attributes=without_empty({TIMELINE: [step.stored], "thread": thread}),
    )
