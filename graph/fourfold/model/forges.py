"""Makes the web address of a commit, a request or a file's lines from a repository's name.

The host's name says which forge it is. Nothing is guessed for a host that does not.
"""

import re
from dataclasses import dataclass
from urllib.parse import quote

from fourfold.model.records import Note
from fourfold.model.source_lines import Lines


@dataclass(frozen=True, slots=True)
class _Forge:
    hosts: str
    """A regular expression for its host names."""
    commit: str
    request: str
    file: str
    lines: str
    as_source: str = ""
    """Shows a document's source, since its rendered page has no lines."""
    issue: str = ""
    """Where `#12` leads, if that can only mean one thing."""


_FORGES = (
    _Forge(
        r"(?:^|\.)(?:github|ghe)\.",
        *("commit/{}", "pull/{}", "blob/HEAD/{}", "#L{}-L{}", "?plain=1", "issues/{}"),
    ),
    _Forge(
        r"(?:^|\.)gitlab\.|^salsa\.debian\.org$",
        *("-/commit/{}", "-/merge_requests/{}", "-/blob/HEAD/{}", "#L{}-{}", "?plain=1"),
        issue="-/issues/{}",
    ),
    _Forge(r"^bitbucket\.org$", "commits/{}", "pull-requests/{}", "src/HEAD/{}", "#lines-{}:{}"),
    _Forge(
        r"(?:^|\.)(?:codeberg|gitea|forgejo)\.",
        *("commit/{}", "pulls/{}", "src/{}", "#L{}-L{}", "?display=source", "issues/{}"),
    ),
    _Forge(r"^dev\.azure\.com$", "commit/{}", "pullrequest/{}", "?path=/{}", "&line={}&lineEnd={}"),
)
_REPOSITORY = re.compile(r"([a-z0-9.-]+)(?:/[\w.%~-]+){2,}")
_RENDERED = re.compile(r"\.(?:mdx?|markdown|rst|adoc|asciidoc)$", re.IGNORECASE)


def commit_url(repo: str | None, sha: str) -> str | None:
    forge = _forge_of(repo)
    return f"https://{repo}/{forge.commit.format(quote(sha, safe=''))}" if forge else None


def request_url(repo: str | None, number: int) -> str | None:
    """Return the address of a pull or merge request."""
    forge = _forge_of(repo)
    return f"https://{repo}/{forge.request.format(number)}" if forge else None


def issue_url(repo: str | None, number: int) -> str | None:
    """Return the address of `#number`. Where that is a pull request, the forge redirects to it."""
    forge = _forge_of(repo)
    return f"https://{repo}/{forge.issue.format(number)}" if forge and forge.issue else None


def file_url(repo: str | None, path: str, lines: Lines | None = None) -> str | None:
    """Return the address of a file on the default branch."""
    if (forge := _forge_of(repo)) is None or path.startswith(("/", "../")):
        return None
    url = f"https://{repo}/{forge.file.format(quote(path))}".replace("/?", "?")
    if lines is None:
        return url
    return url + (forge.as_source if _RENDERED.search(path) else "") + forge.lines.format(*lines)


def url_of(note: Note, lines: Lines | None = None) -> str | None:
    """Return the address that a note's source gave, or else that of its commit or its file."""
    if note.url:
        return note.url
    if note.kind == "commit" and note.ref:
        return commit_url(note.repo, note.ref)
    return file_url(note.repo, note.path, lines) if note.path and note.status != "retired" else None


def _forge_of(repo: str | None) -> _Forge | None:
    named = _REPOSITORY.fullmatch(repo or "")
    return next((f for f in _FORGES if re.search(f.hosts, named[1])), None) if named else None
