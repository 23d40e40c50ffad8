import json

import pytest

from fourfold import Memory
from tests.library.notes import requirement, sha
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import Hooks
from tests.support.command import exported, run, run_json


def test_a_push_gives_commits_with_their_files_and_reverts(hooks):
    undo = p.commit("undo", 2, f'Revert "Add the scanner"\n\nThis reverts commit {sha("scanner")}.')
    hooks.send(p.push(p.commit("scanner", 1), undo))
    first = hooks.notes()[0]
    assert (first["kind"], first["repo"]) == ("commit", "github.com/ferry/gates")
    assert (first["attributes"]["paths"], first["status"]) == (["src/scanner.py"], "superseded")


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (p.push(p.commit("draft", 1), branch="spike"), "only the default branch"),
        (p.github("push", ref="refs/tags/v1"), "a tag"),
        (p.github("push", ref="refs/heads/main", after="0" * 40), "was deleted"),
        (p.deploy(1, "x", 1, state="in_progress"), "not finished"),
        (p.run(1, "x", 1, "cancelled"), "neither passed nor failed"),
        (p.review(4, 1, None), "neither words nor a verdict"),
        (p.issue(3, 1, labels=["subtask"]), "not a requirement"),
        (p.comment(3, 1, "Same here", labels=["subtask"]), "not a requirement"),
        (p.gitlab("issue", {"iid": 1, "confidential": True}), "confidential"),
        (p.jira("jira:issue_created", 1, "Sub-task"), "not a requirement"),
        (p.jira("comment_created", 1, comment={"visibility": {"type": "role"}}), "restricted"),
    ],
)
def test_what_holds_nothing_is_skipped_with_its_reason(hooks, event, reason):
    fared = hooks.send(event)
    assert (fared.fate, hooks.notes()) == ("skipped", [])
    assert reason in fared.reason


@pytest.mark.parametrize("order", [1, -1])
def test_a_squash_inherits_its_pull_requests_text_and_links(hooks, order):
    hooks.memory.add(requirement("Passengers board with a phone.", "FERRY-1", "2025-01-01"))
    events = [
        p.review(12, 1, "Mind the glare on screens.", "approved"),
        p.merge(12, sha("scanner"), 2, "Scan tickets", "Paper jams in rain. For FERRY-1."),
        p.push(p.commit("scanner", 2, "Scan tickets (#12)")),
    ]
    hooks.send(*events[::order])
    (note,) = hooks.notes("commit")
    assert note["title"] == "Scan tickets (#12)"
    assert note["content"].endswith("Paper jams in rain. For FERRY-1.")
    assert note["attributes"]["paths"] == ["src/scanner.py"]
    assert hooks.linked(sha("scanner"), "implements") == {"FERRY-1": "accepted"}
    assert set(hooks.linked("#12", "relates_to")) == {sha("scanner"), None, "FERRY-1"}
    assert set(hooks.linked(sha("scanner"), "relates_to")) == {"#12"}


@pytest.mark.slow
@pytest.mark.parametrize("ingest_first", [True, False])
def test_a_commit_from_ingest_and_from_a_push_is_one_steady_note(
    repository, monkeypatch, tmp_path, ingest_first
):
    monkeypatch.setenv("FOURFOLD_STORE", str(tmp_path / "both.db"))
    repository.git("remote", "add", "origin", "git@github.com:Ferry/gates.git")
    made = repository.commit("Scan tickets (#12)", {"a.txt": "a", "b.txt": "b"})
    poorer = p.commit("", 1, "Scan tickets (#12)", "a.txt") | {"id": made}
    with Memory(tmp_path / "both.db", model=None) as memory:
        hooks = Hooks(memory)

        def forge():
            hooks.send(p.push(poorer), p.merge(12, made, 1, "Scan tickets", "Paper jams."))

        def ingest():
            memory.set_bookmarks(dict.fromkeys(memory.bookmarks()))
            run("ingest", ".")

        for step in (ingest, forge) if ingest_first else (forge, ingest):
            step()
        settled = hooks.notes("commit")
        ingest(), forge(), ingest()
        assert hooks.notes("commit") == settled
    (note,) = settled
    assert (note["source"], note["at"][:10]) == ("git", "2024-01-01")
    assert note["attributes"]["paths"] == ["a.txt", "b.txt"]
    assert note["content"].count("Paper jams.") == 1


def test_a_run_on_another_branch_revises_nothing(hooks):
    hooks.send(p.push(p.commit("scanner", 1)), p.run(1, "scanner", 2, "failure", "spike"))
    assert hooks.memory.revisions() == []
    hooks.send(p.run(2, "scanner", 3, "failure"))
    assert "CI failed" in hooks.note(sha("scanner")).context


def test_a_comment_is_feedback_that_revises_its_requirement_until_it_is_deleted(hooks):
    hooks.send(p.comment(3, 1, "Older passengers want paper too."))
    assert [note["kind"] for note in hooks.notes()] == ["requirement", "feedback"]
    assert "want paper too" in hooks.note("#3").context
    hooks.send(p.comment(3, 1, "Older passengers want paper too.", "deleted"))
    assert "want paper too" not in hooks.note("#3").context


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (p.issue(3, 2, state="closed", state_reason="not_planned"), "dropped"),
        (p.issue(3, 2, state="closed", state_reason="completed"), "active"),
        (p.issue(3, 1, action="deleted"), "dropped"),
        (p.issue(3, 2, labels=["subtask"]), "retired"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_tickets_status_is_that_of_its_last_event(hooks, later, status, order):
    hooks.send(*[p.issue(3, 1), later][::order])
    assert [note["status"] for note in hooks.notes()] == [status]


def test_an_edit_that_was_taken_back_before_it_arrived_is_history(hooks):
    hooks.send(p.issue(3, 1, "Phones."), p.issue(3, 3, "Phones."))
    assert hooks.note("#3").version == 1
    hooks.send(p.issue(3, 2, "Watches."))
    assert hooks.note("#3").content == "Phones."
    assert hooks.memory.get(["#3"], as_of=p.hour(2.5))[0].content == "Watches."


def test_settings_say_what_an_issue_type_becomes(hooks):
    Hooks(hooks.memory, issue_types={"Bug": "incident"}).send(
        p.jira("jira:issue_created", 1, "Bug")
    )
    assert hooks.note("FERRY-7").kind == "incident"


def test_a_jira_ticket_from_a_file_and_from_a_webhook_is_one_note(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("FOURFOLD_STORE", str(tmp_path / "both.db"))
    created = p.jira("jira:issue_created", 1, description="Guests pick a cabin.")
    (folder / "jira.json").write_text(json.dumps({"issues": [created.body["issue"]]}))
    run_json("ingest", "jira.json")
    with Memory(tmp_path / "both.db", model=None) as memory:
        said = p.jira("comment_created", 2, comment={"body": "Sea views matter most."})
        Hooks(memory).send(created, said)
    (ticket,) = [note for note in exported("note") if note["kind"] == "requirement"]
    assert ticket["content"] == "Guests pick a cabin."
    assert "Sea views" in ticket["context"]


def test_gitlabs_events_give_the_same_kinds_of_notes(hooks):
    stamp, made = "2025-03-03 04:00:00 +0200", sha("till")
    ticket = {"iid": 5, "title": "Pay by card", "state": "opened", "created_at": p.iso(0)}
    request = {"iid": 8, "title": "Add the till", "description": "Closes #5"}
    merged = {"action": "merge", "target_branch": "main", "last_commit": {"id": made}}
    note = {"id": 1, "note": "Contactless cards must work too.", "created_at": stamp}
    hooks.send(
        p.gitlab("issue", ticket | {"updated_at": "2025-03-03 00:00:00 UTC"}),
        p.gitlab("note", note | {"noteable_type": "Issue"}, issue=ticket),
        p.gitlab("note", note | {"noteable_type": "MergeRequest"}, merge_request=request),
        p.gitlab("merge_request", request | merged | {"updated_at": stamp}),
        p.gitlab("push", ref="refs/heads/main", after=made, commits=[p.commit("till", 1)]),
        p.gitlab("pipeline", {"id": 3, "status": "failed", "ref": "main", "created_at": stamp}),
        p.gitlab(
            "deployment",
            status="success",
            status_changed_at=stamp,
            deployment_id=2,
            environment="production",
            short_sha=made[:8],
        ),
        p.gitlab("release", action="create", id=1, tag="v1.0", released_at=stamp),
    )
    kinds = [
        "commit",
        "deploy",
        "deploy",
        "feedback",
        "pull_request",
        "requirement",
        "review",
        "test_result",
    ]
    assert sorted(note["kind"] for note in hooks.notes()) == kinds
    assert hooks.linked(made, "implements") == {"#5": "accepted"}
    assert set(hooks.linked(made, "deployed_in")) == {"gitlab-deploy-2", "gitlab-release-v1_0"}
    assert "Contactless" in hooks.note("#5").context


def release(action, early=False, published=1, **own):
    own |= {"id": 4, "tag_name": "v1.0", "prerelease": early}
    return p.github("release", action=action, release={"published_at": p.iso(published)} | own)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("promoted", [{}, {"updated_at": p.iso(5)}])
def test_a_pre_release_that_is_promoted_is_one_release(hooks, order, promoted):
    events = [
        release("created", draft=True, published_at=None),
        release("prereleased", True),
        release("published", True),
        release("released", **promoted),
    ]
    hooks.send(*events[::order])
    (note,) = hooks.notes("deploy")
    assert note["attributes"]["environment"] == "release"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("end", [release("deleted"), release("unpublished", published_at=None)])
def test_a_release_that_is_taken_back_is_retired_until_it_is_published_again(hooks, order, end):
    hooks.send(*[release("published"), release("released"), end][::order])
    assert [note["status"] for note in hooks.notes("deploy")] == ["retired"]
    hooks.send(release("published", published=9), release("edited", published=9, body="Faster"))
    (note,) = hooks.notes("deploy")
    assert (note["status"], note["content"].endswith("Faster")) == ("active", True)


@pytest.mark.parametrize(
    ("own", "request_", "elsewhere"),
    [
        ({}, None, False),
        ({}, {"iid": 3, "source_branch": "main", "source_project_id": 2}, True),
        ({"source": "external_pull_request_event"}, None, True),
        ({"tag": True}, None, True),
    ],
)
def test_a_pipeline_is_the_default_branchs_only_if_it_ran_there(hooks, own, request_, elsewhere):
    own = own | {"id": 1, "status": "failed", "ref": "main", "finished_at": p.iso(1)}
    project = p.gitlab("pipeline").body["project"] | {"default_branch": "main"}
    builds = [{"name": "lint", "status": "failed", "allow_failure": True}]
    hooks.send(p.gitlab("pipeline", own, merge_request=request_, project=project, builds=builds))
    (note,) = hooks.notes()
    assert ("branch" in note["attributes"], "lint" in note["content"]) == (elsewhere, False)


def test_an_approval_that_is_taken_back_is_retired(hooks):
    for at, action in enumerate(("approved", "unapproved")):
        own = {"iid": 3, "title": "Scan", "action": action, "updated_at": p.iso(at)}
        hooks.send(p.gitlab("merge_request", own))
    assert [note["status"] for note in hooks.notes("review")] == ["retired"]


@pytest.mark.parametrize(
    ("fields", "said"), [({"status": {"name": "Parked"}}, "'Parked'"), ({"created": "x"}, "date")]
)
def test_what_cannot_be_read_of_a_ticket_is_counted(hooks, fields, said):
    event = p.jira("jira:issue_updated", 1)
    event.body["issue"]["fields"] |= fields
    assert hooks.send(event).fate == "recorded"
    assert said in " ".join(hooks.memory.deliveries().tally.reasons)
