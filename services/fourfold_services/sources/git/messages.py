"""Parses a commit message, leaving out the boilerplate that git and the forges add."""

import re
from dataclasses import dataclass

from fourfold.model.drafts import Citation
from fourfold.model.vocabulary import LinkType
from fourfold.text.trailers import undone_names
from fourfold_services.sources.clipping import clip

_MAX_QUOTE = 300

#: Trailers of people, review tools and checksums. `Fixes:` and `Refs:` carry references, and stay.
_SIGN_OFF = re.compile(
    r"^[ \t]*(?:(?:[a-z]+-)+by|cc|change-id|git-svn-id|reviewed-on|former-commit-id"
    r"|[a-z]+-(?:source-id|revid|sha\d+)):.*\n?",
    re.I | re.M,
)
#: A pull request's template leaves its instructions in the squashed message.
_COMMENT = re.compile(r"^<!--(?:(?!<!--).)*?-->", re.S | re.M)

#: The subjects of GitHub, Gitea, Bitbucket (cloud, then server), Azure DevOps and bors.
_MERGE_SUBJECTS = tuple(
    re.compile(pattern.replace("NUMBER", r"(?P<number>\d{1,9})"))
    for pattern in (
        r"Merge pull request #NUMBER (?:in \S+ )?from (?:[^/\s]+/)?(?P<branch>\S+)(?: to \S+)?",
        r"Merge pull request '(?P<title>.+)' \(#NUMBER\) from (?P<branch>\S+) into \S+",
        r"Merged in (?P<branch>\S+) \(pull request #NUMBER\)",
        r"Pull request #NUMBER: (?P<title>.+)",
        r"Merged PR NUMBER: (?P<title>.+)",
        r"(?:Auto|Rollup) merge of #NUMBER - (?P<branch>[^\s,]+).*",
    )
)
_GITLAB_SUBJECT = re.compile(r"Merge branch '(?P<branch>[^']+)' into .+")
_GITLAB_FOOTER = re.compile(r"^See merge request \S*!(\d{1,9})[ \t]*$", re.M)
#: A squashed revert ends in two numbers, and the last is its own.
_SQUASHED = re.compile(r"\(#(\d{1,9})\)$")

_SHA = r"[0-9a-f]{7,64}\b"
_REVERTS = re.compile(
    rf"^[ \t*]*(?:This\s+(?:commit\s+|change\s+|patch\s+)?)?(?P<part>part(?:ial)?ly\s+)?reverts?\s+"
    rf"(?P<parts>parts?\s+of\s+)?(?:commits?\s+(?P<shas>{_SHA}(?:(?:,|,?\s+and)\s+{_SHA})*)"
    r"|(?P<request>(?:[\w.-]+/[\w.-]+)?#\d+)[ \t]*$)",
    re.I | re.M,
)
_IN_PART = re.compile(r"\bpart(?:ial(?:ly)?|ly)\b.{0,12}\brevert", re.I)


@dataclass(frozen=True)
class CommitMessage:
    title: str
    text: str
    pull_request: int | None = None


def parse(raw: str) -> CommitMessage:
    subject, _, body = raw.replace("\r\n", "\n").strip().partition("\n")
    subject = subject.strip()
    body = re.sub(r"\n{3,}", "\n\n", _SIGN_OFF.sub("", _COMMENT.sub("", body))).strip()
    if merge := next(filter(None, (p.fullmatch(subject) for p in _MERGE_SUBJECTS)), None):
        return _pull_request_message(subject, body, merge, int(merge["number"]))
    footer = _GITLAB_FOOTER.search(body)
    if footer and (merge := _GITLAB_SUBJECT.fullmatch(subject)):
        return _pull_request_message(
            subject, _GITLAB_FOOTER.sub("", body).strip(), merge, int(footer[1])
        )
    number = _SQUASHED.search(subject) or footer
    return CommitMessage(
        subject, f"{subject}\n\n{body}".strip(), int(number[1]) if number else None
    )


def revert_citations(message: CommitMessage, *repo: str) -> list[Citation]:
    """Return a citation for each commit or pull request that the message says it reverts.

    A whole revert supersedes its target, and a partial one only relates to it. `repo` is every name
    that the repository has.
    """
    citations = []
    for match in _REVERTS.finditer(message.text):
        in_part = match["part"] or match["parts"] or _IN_PART.search(message.title)
        targets = re.findall(_SHA, (match["shas"] or "").lower())
        if match["request"]:
            project, _, number = match["request"].lower().partition("#")
            # A clone without a remote knows only the last part of the project's name.
            if not project or project.split("/")[-1] in (n.lower().split("/")[-1] for n in repo):
                targets = [f"#{number}"]
        quote = clip(match[0].lstrip(" \t*"), _MAX_QUOTE)
        citations += [
            Citation(target=target, type="relates_to" if in_part else "supersedes", quote=quote)
            for target in targets
        ]
    for name in undone_names(message.text):
        # Only a commit can be superseded by a commit.
        type: LinkType = "supersedes" if re.fullmatch(_SHA, name.lower()) else "relates_to"
        citations.append(Citation(target=name, type=type, quote=f"Undoes: {name}"))
    return citations


def _pull_request_message(
    subject: str, body: str, merge: re.Match[str], number: int
) -> CommitMessage:
    parts = merge.groupdict()
    text = f"{parts.get('title') or ''}\n\n{body}".strip()
    if not text:
        return CommitMessage(subject, subject, number)
    # A branch's name often holds the only mention of a ticket.
    origin = f"\n\nMerged from {parts['branch']}" if parts.get("branch") else ""
    return CommitMessage(text.partition("\n")[0], text + origin, number)
