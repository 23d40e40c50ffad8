"""Derives a repository's name from the URL of its remote."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://(?:.*@)?([^/:]+)(?::\d*)?/([^?#]+)", re.I)
#: `git@host:path`. A host has two letters or more, which leaves out `C:\folder`.
_SCP = re.compile(r"(?:[^/]*@)?([^/:\\]{2,}):(?!//)(.+)")
#: The address that AWS's remote helper takes.
_CODECOMMIT = re.compile(r"codecommit:(?::([a-z0-9-]+):)?//(?:.*@)?([^/]+)", re.I)
_HOST = re.compile(r"\w[\w.-]*")
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "dev.azure.com", "codeberg.org")
_SSH_SECONDS = 2

#: Rewrites each forge's other addresses into the one that its web pages have. Applied in order.
_CANONICAL_FORMS = (
    (r"^(?:www|ssh|altssh)\.(github\.com|gitlab\.com|bitbucket\.org)/", r"\1/"),
    # Azure DevOps: ssh, the older host, and the short form for a project's first repository.
    (
        r"^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/([^/]+/[^/]+)/",
        r"dev.azure.com/\1/_git/",
    ),
    (r"^(?!vs-ssh\.)([^./]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"/_git/_(?:optimized|full)/", "/_git/"),
    (r"^(dev\.azure\.com/[^/]+)/_git/([^/]+)$", r"\1/\2/_git/\2"),
    (r"^git-codecommit-fips\.", "git-codecommit."),
    # Bitbucket Server over https, which may be served from a folder.
    (r"^(?!gitlab\.com/)([^/]+)/(?:bitbucket/|stash/)?scm/([^/]+/[^/]+)$", r"\1/\2"),
    # Gerrit with a password. On another host, `a` may be an owner.
    (r"^([^/]*(?:gerrit|review|googlesource)[^/]*)/(?:r/|gerrit/)?a/", r"\1/"),
)


def normalise_remote(url: str) -> str | None:
    """Return `host/owner/name`, however the URL is spelt, or None for a local path."""
    if helper := _CODECOMMIT.fullmatch(url.strip()):
        host = f"git-codecommit.{helper[1]}.amazonaws.com/v1/repos" if helper[1] else "codecommit"
        return f"{host}/{helper[2]}".lower()
    name = host_and_path(url)
    return name and canonical_name(name)


def host_and_path(url: str) -> str | None:
    """Return the host and path of a URL, without its credentials."""
    match = _URL.match(url.strip()) or _SCP.fullmatch(url.strip())
    return match and f"{match[1]}/{match[2].strip('/').removesuffix('.git')}".lower()


def canonical_name(name: str) -> str:
    for pattern, usual in _CANONICAL_FORMS:
        name = re.sub(pattern, usual, name)
    return name


def expand_url(url: str, rewrites: Mapping[str, str]) -> str:
    """Apply git's `url.BASE.insteadOf` settings to a URL. `rewrites` has each base by its value."""
    start = max((start for start in rewrites if url.startswith(start)), key=len, default=None)
    return url if start is None else rewrites[start] + url.removeprefix(start)


def names_of(url: str, rewrites: Mapping[str, str]) -> list[str]:
    """Return every name that a remote gives, starting with the one that other clones likeliest
    have.

    A user's shorthand or ssh alias is resolved to the real address. But a real address stays the
    first name, even if the user reaches it through a mirror or a jump host.
    """
    fetched = expand_url(url, rewrites)
    names = [name for name in map(normalise_remote, (url, fetched)) if name]
    if (written := host_and_path(fetched)) and _uses_ssh(fetched):
        host, _, path = written.partition("/")
        if canonical_name(written).partition("/")[0] not in _FORGES and (
            real := _ssh_host(fetched)
        ):
            names += [canonical_name(f"{real}/{path}")] if real != host else []
    best = names[0] if names else None
    for name in names[1:]:
        alias, host = (one.partition("/")[0] for one in (best or "", name))
        if "." not in alias or host in alias or (host in _FORGES and alias not in _FORGES):
            best = name
    return list(dict.fromkeys(filter(None, (best, *names, host_and_path(url)))))


def same_path(one: str, other: str) -> bool:
    """Whether two names differ only in their host, or in folders before the repository's path."""
    shorter, longer = sorted(
        (canonical_name(name).split("/")[1:] for name in (one, other)), key=len
    )
    return bool(shorter) and longer[-len(shorter) :] == shorter


def _uses_ssh(url: str) -> bool:
    return "://" not in url or "ssh" in url.partition("://")[0].lower()


def _ssh_host(url: str) -> str | None:
    """Return the HostName that the user's ssh settings give. `ssh -G` connects to nothing."""
    match = _URL.match(url.strip()) or _SCP.fullmatch(url.strip())
    config = Path("~/.ssh/config").expanduser()
    try:
        if not (match and _HOST.fullmatch(match[1]) and config.is_file()):
            return None
        command = ["ssh", "-G", "-F", str(config), "-o", "CanonicalizeHostname=no", match[1]]
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_SSH_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"^hostname (\S+)", done.stdout, re.M)
    return found[1].decode(errors="replace").lower() if found else None
