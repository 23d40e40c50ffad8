"""Limits, failures and redirects, as each provider's documentation describes them."""

import socket

import pytest

from fourfold import InputError
from tests.services.trackers.github import GitHub
from tests.services.trackers.gitlab import GitLab
from tests.services.trackers.pulls import notes, pull
from tests.services.trackers.stand_in import Item

NOON = {"Date": "Mon, 03 Mar 2025 12:00:00 GMT"}
SPENT = NOON | {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1741003200 + 600}
SECONDARY = 403, {"message": "You have exceeded a secondary rate limit."}, {}


@pytest.fixture
def github(serve):
    return serve(GitHub([Item(1, "Board with a phone"), Item(2, "Pets travel free")]))


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([(403, {}, SPENT)], [601]),
        ([(200, [], SPENT)], [601]),
        ([(403, {}, {"Retry-After": 7})], [7]),
        ([SECONDARY, SECONDARY], [60, 120]),
        (
            [
                (
                    429,
                    "Retry later",
                    NOON | {"RateLimit-Remaining": 0, "RateLimit-Reset": 1741003230},
                )
            ],
            [31],
        ),
        ([(429, {}, SPENT | {"X-RateLimit-Reset": "2025-03-03T12:02Z"})], [121]),
        ([(503, {}, NOON | {"Retry-After": "Mon, 03 Mar 2025 12:00:20 GMT"})], [20]),
        ([(502, "<html>", {}), (None, "", {}), (500, {}, {})], [1, 2, 4]),
    ],
)
def test_limits_and_passing_failures_are_waited_out(github, memory, waits, replies, expected):
    github.faults, told = dict(enumerate(replies, 3)), []
    assert pull(memory, github, notify=told.append).kinds["requirement"] == 2
    assert waits == expected
    assert len(told) == sum(seconds >= 5 for seconds in expected)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((500, {}, {}), "answers 500 .* the next pull continues"),
        ((429, {}, {"Retry-After": 86400}), "used up for 24.0 hours"),
        ((200, "<html>Sign in</html>", {}), "sent no JSON"),
        ((200, {"a": 1}, {}), "sent no list"),
        (
            (403, {}, {"X-Accepted-GitHub-Permissions": "pull_requests=read"}),
            "permission pull_requests=read",
        ),
        ((404, {}, {"X-OAuth-Scopes": "gist, read:org"}), "GITHUB_TOKEN needs the scope repo"),
        ((403, {}, {"X-GitHub-SSO": "required"}), "single sign-on"),
    ],
)
def test_a_lasting_failure_is_named_and_what_was_read_is_kept(github, memory, reply, said):
    github.faults["pulls"] = reply
    with pytest.raises(InputError, match=said):
        pull(memory, github)
    assert {"#1", "#2"} < {note["ref"] for note in notes(memory).values()}


def test_gitlab_names_a_missing_scope(serve, memory):
    gitlab = serve(GitLab())
    gitlab.faults[1] = 403, {"error": "insufficient_scope", "scope": "api read_api"}, {}
    with pytest.raises(InputError, match="GITLAB_TOKEN needs the scope read_api"):
        pull(memory, gitlab)


def test_a_token_that_may_not_read_deployments_gets_the_rest(github, memory):
    github.faults["deployments"] = 403, {}, {"X-Accepted-GitHub-Permissions": "deployments=read"}
    (doubt,) = pull(memory, github).doubts
    assert "left out the deployments" in doubt and "deployments=read" in doubt
    github.faults.clear()
    assert pull(memory, github).kinds == {"deploy": 1}


def test_an_item_that_cannot_be_read_is_named_and_holds_up_nothing(github, memory):
    github.faults["issues"] = 200, [None, 7, {"id": 9}, {"number": 3, "title": "Sell tea"}], {}
    report = pull(memory, github)
    assert report.kinds["requirement"] == 1
    assert "github: left out 9: issue.number: a GitHub issue needs its number" in report.doubts


def test_no_request_follows_a_link_or_a_redirect_to_another_server(github, memory):
    with GitHub() as other:
        github.page_size, github.link_url = 1, other.url
        github.faults[1] = 301, {}, {"Location": f"{github.url}{github.prefix}"}
        assert pull(memory, github).kinds["requirement"] == 2
        github.faults[1] = 302, {}, {"Location": f"{other.url}{other.prefix}"}
        with pytest.raises(InputError, match=f"redirects to {other.url}, where a token is not"):
            pull(memory, github)
        assert other.requests == []


def test_without_a_token_a_limit_is_not_waited_for(github, memory, monkeypatch, waits):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.authorization, github.faults[3] = None, (403, {}, SPENT)
    with pytest.raises(InputError, match="since there is no token: set GITHUB_TOKEN"):
        pull(memory, github)
    assert waits == []


def test_a_server_that_never_answers_is_given_up_soon(github, memory, monkeypatch, waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match="cannot be reached"):
            pull(memory, github)
    assert waits == [1]
