"""Merges the reports of one commit into one note: git's own, a push, and its pull request.

The result is the same in whatever order the reports arrive, and however often.
"""

from pydantic import JsonValue

from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.records import Version

#: The time at which a forge saw the commit reach the default branch. That may be long after it was
#: written.
LANDED = "landed"
#: The title and description of the pull request that the commit merged or squashed.
REQUEST_TEXT = "pull_request_text"
_FROM_FORGES = (LANDED, REQUEST_TEXT)
_HEADING = "\n\nFrom its pull request:\n\n"


def is_commit_report(draft: Draft, latest: Version | None) -> bool:
    """Whether a forge has reported the commit, in this draft or earlier."""
    return is_reported(draft) or bool(latest and LANDED in latest.attributes)


def merge(draft: Draft, latest: Version | None) -> Draft:
    reports = (
        [_without_request_text(_as_draft(latest, draft)), _without_request_text(draft)]
        if latest
        else [_without_request_text(draft)]
    )
    best = max(reversed(reports), key=_completeness)
    attributes: dict[str, JsonValue] = dict(best.attributes)
    for name in _FROM_FORGES:
        if values := [str(s.attributes[name]) for s in reports if s.attributes.get(name)]:
            attributes[name] = max(values)
    for report in reports:
        if REQUEST_TEXT in report.attributes and "pull_request" in report.attributes:
            attributes["pull_request"] = report.attributes["pull_request"]
    if LANDED in attributes:
        attributes.pop("branch", None)  # A clone that has not fetched yet still reports the branch.
    content = best.content + _request_text(best.content, attributes)
    url = max(report.url or "" for report in reports) or None
    return best.model_copy(update={"attributes": attributes, "content": content, "url": url})


def _completeness(report: Draft) -> int:
    """Rank a report: git's own is the most complete.

    A push lacks the parents, and a pull request lacks both the message and the files.
    """
    return 2 if not is_reported(report) else 1 if "paths" in report.attributes else 0


def _as_draft(version: Version, like: Draft) -> Draft:
    kept = ("title", "content", "at", "repo", "source", "url", "author", "attributes", "citations")
    fields = {name: getattr(version, name) for name in kept}
    if version.source != "git" and not is_reported(version):
        # Keep these, since somebody chose them. For a note from git they are derived from the text
        # again.
        fields |= {"keywords": version.keywords, "tags": version.tags, "context": version.context}
    return Draft(domain=like.domain, kind=like.kind, ref=like.ref, **fields)


def _without_request_text(report: Draft) -> Draft:
    """Remove the pull request's text that an earlier merge appended to the message."""
    text = str(report.attributes.get(REQUEST_TEXT, ""))
    message = report.content.rpartition(_HEADING)[0] if text else ""
    inherits = message and report.content == message + _request_text(message, report.attributes)
    return report.model_copy(update={"content": message}) if inherits else report


def _request_text(message: str, attributes: dict[str, JsonValue]) -> str:
    """Return the paragraphs of the pull request that the commit message does not repeat."""
    said = " ".join(message.split())
    paragraphs = str(attributes.get(REQUEST_TEXT, "")).replace(_HEADING, "\n\n").split("\n\n")
    new = [paragraph for paragraph in paragraphs if " ".join(paragraph.split()) not in said]
    return _HEADING + "\n\n".join(new) if new else ""
