"""Deploys, incidents and CI runs as notes: the same ones, whichever tool reports them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from fourfold import Citation, Draft, InputError
from fourfold.model.timeline import TIMELINE, IncidentStep
from fourfold_services.sources.clipping import clip, first_characters

TITLE = 300
#: Longer descriptions are pasted logs and changelogs.
TEXT = 20_000
_STEP_TEXT = 8_000
_SHA = re.compile(r"[0-9a-f]{7,64}")


def stated(attributes: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    return {name: value for name, value in attributes.items() if value not in (None, "", [])}


def paragraphs(*parts: str) -> str:
    texts = (first_characters(part.replace("\r\n", "\n").strip(), TEXT) for part in parts)
    return "\n\n".join(filter(None, texts))


def is_sha(text: str) -> bool:
    return bool(_SHA.fullmatch(text.lower()))


def checked_sha(name: str, text: str) -> str:
    if not is_sha(text):
        raise InputError(f"{name}: {text!r:.70} is not a commit's sha")
    return text.lower()


def label(*parts: str) -> str:
    """A ref that is taken neither for a path nor for a file's name."""
    ref = "-".join(re.sub(r"[\s/.]+", "_", part) for part in parts if part)
    return first_characters(ref, TITLE)


@dataclass(frozen=True)
class Deploy:
    ref: str
    at: datetime | None
    service: str
    environment: str
    verb: str = "Deployed"
    version: str = ""
    head: str = ""
    """The commit that it ran. The library finds those before it."""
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
        # A sha in its words would link the commit as deployed.
        version = self.version or ("" if self.failed else self.head[:7])
        what = " ".join(filter(None, [self.service, version]))
        where = f" to {self.environment}" if self.environment and self.verb != "Released" else ""
        verb = "Failed to deploy" if self.failed else self.verb
        title = clip(self.title or f"{verb} {what}{where}", TITLE)
        shipped: list[JsonValue] = [*filter(None, dict.fromkeys([self.head, *self.commits]))]
        tried = Citation(target=self.head, type="relates_to", quote=f"{verb} {self.head[:7]}")
        return Draft(
            domain="infrastructure",
            kind="deploy",
            ref=label(self.ref, "failed" if self.failed else ""),
            title=title,
            content=paragraphs(title, self.text),
            at=self.at,
            changed=max(filter(None, [self.at, self.changed]), default=None),
            status="retired" if self.withdrawn else "active",
            repo=self.repo,
            url=self.url or None,
            author=self.author,
            citations=(tried,) if self.failed and self.head else (),
            attributes=stated(
                {
                    "service": self.service,
                    "environment": self.environment,
                    "version": self.version,
                    "head": "" if self.commits else self.head,
                    "commits": [] if self.failed else shipped,
                    "outcome": "failed" if self.failed else "succeeded",
                }
            ),
        )


@dataclass(frozen=True)
class CiRun:
    """Of tests, or of a whole pipeline."""

    ref: str
    at: datetime | None
    name: str
    outcome: str
    """`passed` or `failed`."""
    sha: str = ""
    branch: str = ""
    """Unless it is the default one."""
    paths: Sequence[str] = ()
    text: str = ""
    repo: str | None = None
    url: str = ""

    def draft(self) -> Draft:
        title = clip(f"{self.name} {self.outcome}" + (self.sha and f" on {self.sha[:7]}"), TITLE)
        return Draft(
            domain="code",
            kind="test_result",
            ref=label(self.ref),
            title=title,
            content=paragraphs(title, self.text),
            at=self.at,
            changed=self.at,
            repo=self.repo,
            url=self.url or None,
            citations=(Citation(target=self.sha, quote=title),) if self.sha else (),
            attributes=stated(
                {"outcome": self.outcome, "branch": self.branch, "paths": list(self.paths)}
            ),
        )


def incident_draft(
    ref: str, step: IncidentStep, *, url: str = "", thread: str = "", repo: str | None = None
) -> Draft:
    """The library joins the steps of one `ref` into one note."""
    text = first_characters(paragraphs(step.text), _STEP_TEXT)
    step = step.but(title=clip(step.title, TITLE), text=text)
    return Draft(
        domain="infrastructure",
        kind="incident",
        ref=label(ref),
        content=step.text or step.title or ref,
        at=step.began,
        repo=repo,
        url=url or None,
        attributes=stated({TIMELINE: [step.stored], "thread": thread}),
    )
