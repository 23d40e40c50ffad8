"""Decides which repository to read, at which address, and with which token.

A clone's remote may be any host. So a token from a variable goes only to the provider's public
host, or to one that another variable names. Any other host gets the token that is stored for it.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from fourfold import InputError
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources.pull import SourceContext
from fourfold_services.sources.trackers.credentials import (
    Credential,
    from_program,
    from_variables,
    host_of,
    url_in,
)

_GITHUB_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GITLAB_TOKENS = ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN")
_PUBLIC_HOSTS = {"github.com", "gitlab.com", "bitbucket.org", "dev.azure.com", "codeberg.org"}
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]*(?:/(?!\.\.?(?:/|$))[\w.-]+){2,}", re.ASCII)


@dataclass(frozen=True)
class Location:
    repo: str
    """`host/owner/name`."""
    path: str
    """The API's name for it."""
    url: str
    credential: Credential


def github_location(context: SourceContext) -> Location:
    named_host = host_of(url_in("GH_HOST"))
    repo = _repository(context, "github", named_host)
    host, _, path = repo.partition("/")
    variables: tuple[str, ...]
    if url := url_in("GITHUB_API_URL"):
        host, variables = host_of(url), (*_GITHUB_TOKENS, *_ENTERPRISE_TOKENS)
        if host == "api.github.com" or host.endswith(".ghe.com"):
            host, variables = host.removeprefix("api."), _GITHUB_TOKENS
    elif host == "github.com" or host.endswith(".ghe.com"):
        url, variables = f"https://api.{host}", _GITHUB_TOKENS
    else:
        url, variables = f"https://{host}/api/v3", _ENTERPRISE_TOKENS if host == named_host else ()
    hint = "GITHUB_TOKEN" if "GH_TOKEN" in variables else f"GH_HOST={host} and GH_ENTERPRISE_TOKEN"
    every = (*_GITHUB_TOKENS, *_ENTERPRISE_TOKENS)
    credential = (
        from_variables(*variables)
        or from_program("gh", "auth", "token", "--hostname", host, without=every)
        or Credential(f"set {hint}, or run `gh auth login --hostname {host}`")
    )
    return Location(repo, path, url, credential)


def gitlab_location(context: SourceContext) -> Location:
    site = url_in("GITLAB_HOST", "GITLAB_URI", "GL_HOST") or "https://gitlab.com"
    repo = _repository(context, "gitlab", host_of(site))
    host, _, path = repo.partition("/")
    url = url_in("GITLAB_API_URL", "CI_API_V4_URL")
    url = url or (f"{site}/api/v4" if host == host_of(site) else "")
    variables = _GITLAB_TOKENS if url else ()
    url = url or f"https://{host}/api/v4"
    # GitLab may be served from a folder, which is then part of an HTTPS remote's path.
    folder = urlsplit(url).path.removesuffix("/api/v4").strip("/").lower()
    host = urlsplit(url).netloc
    hint = "GITLAB_TOKEN" if variables else f"GITLAB_HOST={host} and GITLAB_TOKEN"
    credential = (
        from_variables(*variables)
        or _from_glab(host)
        or Credential(f"set {hint}, or run `glab auth login --hostname {host}`")
    )
    return Location(repo, path.removeprefix(f"{folder}/"), url, credential)


def _from_glab(host: str) -> Credential | None:
    ask, without = ("glab", "config", "get", "token"), (*_GITLAB_TOKENS, "OAUTH_TOKEN")
    found = from_program(*ask, "--host", host, without=without)
    # For a host that it does not know, glab gives the token that is stored for no host.
    general = from_program(*ask, without=without) if found and host != "gitlab.com" else None
    return None if found and general and found.token == general.token else found


def _repository(context: SourceContext, forge: str, named_host: str) -> str:
    """Return the repository that the user named, or else the first remote that may fit `forge`."""
    foreign = _PUBLIC_HOSTS - {f"{forge}.com"}
    remotes = [
        name for name in context.remotes if "/" in name and name.partition("/")[0] not in foreign
    ]
    if not (target := context.target.strip("/")):
        if not remotes:
            raise InputError(
                f"this folder has no remote on {forge}: run `fourfold pull {forge} OWNER/NAME`"
            )
        repo = remotes[0]
    elif "." in target.partition("/")[0] and target.count("/") > 1 and ":" not in target:
        repo = target.lower()
    else:
        host = remotes[0].partition("/")[0] if remotes else named_host or f"{forge}.com"
        repo = normalise_remote(target) or f"{host}/{target.lower()}"
    if not _NAME.fullmatch(repo):
        raise InputError(f"{repo!r:.100} is not a repository: give OWNER/NAME or HOST/OWNER/NAME")
    return repo
