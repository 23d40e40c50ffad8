"""How a request is linked to its commits and issues, and the command and the service."""

import pytest

from fourfold import InputError, Memory
from fourfold_services.ingest import ingest
from fourfold_services.ingest.scheduled_pulls import pull_due_sources
from fourfold_services.runtime import memory_provider
from fourfold_services.runtime.project import ProjectContext
from tests.library.notes import sha
from tests.services.server.service import in_thread
from tests.services.trackers.github import PAGE, GitHub
from tests.services.trackers.gitlab import GitLab
from tests.services.trackers.pulls import linked, notes, pull
from tests.services.trackers.stand_in import Item, Remark, history, minute
from tests.services.webhooks.sending import eventually
from tests.support.command import refusal, run, run_json


@pytest.mark.slow
def test_a_request_is_linked_to_its_commits_however_it_was_merged(serve, repository, memory):
    repository.git("remote", "add", "origin", PAGE)
    repository.commit("Begin")
    repository.git("switch", "-qc", "ramp")
    merged = {repository.commit("Lower the ramp"), repository.commit("Light the ramp")}
    repository.git("switch", "-q", "main")
    merge = repository.merge("ramp", "Take in the ramp")
    squash = repository.commit("Sell tea (#3)")
    repository.git("tag", "v1.0")
    own = []
    for subject in ("Count cars", "Count bikes"):
        own.append((sha(subject), subject, repository.time.isoformat()))
        repository.commit(subject)
    rebased = repository.git("rev-list", "-2", "HEAD").split()
    date = repository.time.isoformat()
    pushed = [(repository.commit("Paint the deck"), "Paint the deck", date)]
    items = [
        Item(5, "Paint", "", "merged", merge=sha("a trial merge"), commits=pushed),
        Item(1, "Board in the dark"),
        Item(2, "Ramp", "Fixes ferry/gates#1, and fixes other/repo#3.", "merged", merge=merge),
        Item(3, "Tea", "", "merged", merge=squash, base="master"),
        Item(4, "Count", "As #1 asks.", "merged", merge=rebased[0], commits=own),
    ]
    github = serve(GitHub(items))
    ingest(memory, [repository.root])
    pull(memory, github, root=repository.root)
    (release,) = [n for n in notes(memory).values() if n["attributes"].get("release_tag")]
    assert "Gates open sooner." in release["content"]
    assert squash in linked(memory, release["id"], "deployed_in")
    assert linked(memory, "#2") == {merge, *merged}
    assert linked(memory, "#2", "implements") == {"#1"}
    assert linked(memory, "#3") == {squash}
    assert "branch" not in memory.get(["#3"])[0].attributes
    assert linked(memory, "#4") == {"#1", *rebased}
    assert linked(memory, "#5") == {pushed[0][0]}
    assert {path.split("/")[-2] for path in github.requests if "commits" in path} == {"4", "5"}


def test_without_a_checkout_the_forge_says_which_commits_were_rebased(serve, memory):
    own = [(sha(name), name, minute(n)) for n, name in enumerate(("Count cars", "Count bikes"))]
    github = serve(GitHub([Item(4, "Count", "", "merged", merge=sha("new 1"), commits=own)]))
    github.ancestors = [(sha(f"new {n}"), *own[n][1:]) for n in (1, 0)]
    pull(memory, github)
    assert memory.get(["#4"])[0].attributes["commits"] == [sha("new 1"), sha("new 0")]


def test_gitlabs_issue_and_request_of_one_number_are_kept_apart(serve, memory):
    own = [(sha(name), name, minute(1)) for name in ("Count cars", "Count bikes")]
    gitlab = serve(GitLab([Item(1, "Count", "Closes #1", "merged", commits=own)]))
    gitlab.items[0] = Item(1, "Know how full the deck is")
    gitlab.items[2] = Item(2, "Count by weight", "Instead of !1.", "closed")
    pull(memory, gitlab)
    assert linked(memory, "!1", "implements") == {"#1"}
    assert linked(memory, "!2") == {"!1"}
    assert memory.get(["!2"])[0].status == "rejected"
    assert set(memory.get(["!1"])[0].attributes["commits"]) == {id for id, *_ in own}


def test_a_review_comment_has_its_subject_author_and_lines(serve, memory):
    remark = Remark(21, "> Why wait?\n\nThe motor needs three seconds.", 21, "src/gate.py")
    pull(memory, serve(GitHub([Item(2, "Slow the gate", outcome="closed", remarks=[remark])])))
    approval, note = sorted(
        (n for n in notes(memory).values() if n["kind"] == "review"), key=lambda n: n["at"]
    )
    assert note["title"] == "ada on #2: Slow the gate (src/gate.py:12)"
    assert (
        note["content"]
        == "The motor needs three seconds.\n\n```\ndef open_gate():\n    wait(3)\n```"
    )
    assert (note["author"], note["url"]) == ("ada", f"{PAGE}/pull/2#discussion_r21")
    assert (approval["title"], approval["tags"]) == ("ada approved #2: Slow the gate", ["trivial"])


@pytest.mark.parametrize("forge", [GitHub, GitLab])
def test_commits_that_were_pushed_since_the_last_pull_are_read(serve, memory, forge):
    pull(memory, tracker := serve(forge()))
    tracker.pushed.append(sha("oil"))
    assert pull(memory, tracker).kinds == {"commit": 1}
    (note,) = memory.get([sha("oil")])
    assert (note.title, note.author, note.strings("paths")) == (
        "Oil the gate",
        "Ada",
        ["src/gate.py"],
    )
    assert pull(memory, tracker).kinds == {}


def test_a_diff_that_the_server_cannot_make_holds_up_nothing(serve, memory):
    github = serve(GitHub([Item(2, "Rewrite it all", outcome="closed")]))
    github.faults["files"] = 500, {}, {}
    assert pull(memory, github).kinds["pull_request"] == 1


def test_after_an_interruption_the_comments_issues_are_listed_in_bulk(serve, memory):
    github = serve(GitHub(history(10)))
    github.faults["issues/comments"] = 400, {}, {}
    with pytest.raises(InputError, match="400"):
        pull(memory, github)
    github.faults.clear()
    pull(memory, github)
    assert sum("/issues" in path for path in github.requests) == 3


def test_the_command_reads_the_remote_and_shows_progress(serve, repository, tmp_path):
    serve(GitHub(history(2)))
    assert "has no remote on github" in refusal("pull", "github")
    assert "fourfold pull jira SHOP" in refusal("pull", "jira")
    assert not list(tmp_path.rglob("memory.db"))
    repository.git("remote", "add", "origin", "git@github.com:Ferry/gates.git")
    assert run_json("pull", "github")["kinds"]["pull_request"] == 1
    assert run("pull", "github") == "Nothing has changed since the last pull.\n"
    assert list(run_json("status")["last_read"]) == ["github github.com/ferry/gates"]


@pytest.mark.slow
def test_the_service_pulls_what_its_webhooks_missed(serve, monkeypatch, tmp_path):
    github = serve(GitHub(history(1)))
    monkeypatch.setenv("FOURFOLD_PULL", "github ferry/gates")
    monkeypatch.setattr(memory_provider, "FIRST_ROUND_SECONDS", 0.01)
    store = tmp_path / "team.db"
    with in_thread(store=str(store)):
        eventually(lambda: any("statuses" in path for path in github.requests))
        with Memory(store, model=None) as memory:
            eventually(lambda: memory.bookmarks("last read"))
            assert memory.get(["#1"])[0].kind == "requirement"
    github.requests.clear()
    with Memory(store, model=None) as memory:
        assert (pull_due_sources(memory, ProjectContext.find()), github.requests) == ([], [])
        memory.set_bookmarks(dict.fromkeys(memory.bookmarks("last read")))
        github.authorization = "Bearer another"
        (notice,) = pull_due_sources(memory, ProjectContext.find())
    assert "github.com/ferry/gates failed: GitHub does not accept the token" in notice


def test_an_untrusted_settings_file_schedules_nothing(folder):
    (folder / "fourfold.toml").write_text('pull = ["github"]\n')
    project = ProjectContext.find()
    assert (project.settings.pull, project.ignored) == ((), ("pull",))
