"""Which token would go where. Nothing is sent."""

import pytest

from fourfold import InputError
from fourfold_services.config.settings import Settings
from fourfold_services.sources.pull import SourceContext
from fourfold_services.sources.trackers.hosts import github_location, gitlab_location

#: Like the real programs, these prefer a variable to what they have stored, for any host.
GH = '[ "$4" = stored.example ] && stored=kept; echo "${GH_ENTERPRISE_TOKEN:-$stored}"'
GLAB = '[ "$5" = stored.example ] && stored=kept; echo "${GITLAB_TOKEN:-${stored:-general}}"'


@pytest.fixture(autouse=True)
def tokens(programs, monkeypatch):
    for name, script in (("gh", GH), ("glab", GLAB)):
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    for name, token in (("GITHUB", "hub"), ("GH_ENTERPRISE", "server"), ("GITLAB", "lab")):
        monkeypatch.setenv(f"{name}_TOKEN", token)


@pytest.mark.parametrize(
    ("locate", "remote", "variables", "url", "token"),
    [
        (github_location, "github.com/a/b", {}, "https://api.github.com", "hub"),
        (github_location, "acme.ghe.com/a/b", {}, "https://api.acme.ghe.com", "hub"),
        (github_location, "github.com.example/a/b", {}, "https://github.com.example/api/v3", ""),
        (
            github_location,
            "own.example/a/b",
            {"GH_HOST": "own.example"},
            "https://own.example/api/v3",
            "server",
        ),
        (
            github_location,
            "odd.example/a/b",
            {"GH_HOST": "own.example"},
            "https://odd.example/api/v3",
            "",
        ),
        (github_location, "stored.example/a/b", {}, "https://stored.example/api/v3", "kept"),
        (gitlab_location, "gitlab.com/a/b", {}, "https://gitlab.com/api/v4", "lab"),
        (gitlab_location, "odd.example/a/b", {}, "https://odd.example/api/v4", ""),
        (gitlab_location, "stored.example/a/b", {}, "https://stored.example/api/v4", "kept"),
        (
            gitlab_location,
            "own.example/lab/a/b",
            {"GITLAB_HOST": "own.example:8443/lab"},
            "https://own.example:8443/lab/api/v4",
            "lab",
        ),
        (
            gitlab_location,
            "gitlab.com/a/b",
            {"GITLAB_HOST": "own.example"},
            "https://gitlab.com/api/v4",
            "general",
        ),
    ],
)
def test_a_token_is_only_for_its_own_host(monkeypatch, locate, remote, variables, url, token):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    location = locate(SourceContext(Settings(), remotes=["bitbucket.org/x/y", remote]))
    assert (location.url, location.path, location.credential.token) == (url, "a/b", token)


@pytest.mark.parametrize(
    "target", ["Ferry/Gates", "github.com/ferry/gates", "git@github.com:ferry/gates.git"]
)
def test_a_repository_can_be_named(target):
    assert github_location(SourceContext(Settings(), target)).repo == "github.com/ferry/gates"


@pytest.mark.parametrize(
    ("target", "variables", "said"),
    [
        ("", {}, "no remote on github"),
        ("gates", {}, "not a repository"),
        ("ferry/../user", {}, "not a repository"),
        ("a/b", {"GITHUB_API_URL": "https://ada:hush@own.example"}, "with no password$"),
        ("a/b", {"GITHUB_TOKEN": "hush\nhush"}, "GITHUB_TOKEN has a space"),
    ],
)
def test_a_mistake_is_named(monkeypatch, target, variables, said):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=said) as refusal:
        github_location(SourceContext(Settings(), target))
    assert "hush" not in str(refusal.value)
