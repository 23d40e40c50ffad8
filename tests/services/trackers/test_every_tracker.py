"""What holds for each tracker alike."""

import json
import os
import random
from contextlib import suppress

import pytest

from fourfold import InputError, Memory
from fourfold.stores.sqlite.store import SqliteStore
from fourfold_services.webhooks.worker import process_inbox
from tests.services.trackers.github import GitHub
from tests.services.trackers.gitlab import GitLab
from tests.services.trackers.jira import JiraCloud, JiraDataCenter
from tests.services.trackers.pulls import graph, notes, pull
from tests.services.trackers.stand_in import TOKEN, Item, Remark, history
from tests.services.webhooks.sending import Hooks

KILLS = int(os.environ.get("FOURFOLD_TEST_KILLS", "2"))
SEED = int(os.environ.get("FOURFOLD_TEST_SEED", "0"))


@pytest.fixture(params=[GitHub, GitLab, JiraCloud, JiraDataCenter])
def tracker(request, serve):
    stand_in = serve(request.param(history(5)))
    stand_in.page_size = 2
    return stand_in


def test_a_pull_gives_the_notes_that_the_webhooks_give(tracker, memory, tmp_path):
    assert pull(memory, tracker).doubts == []
    pulled = notes(memory)
    assert len(pulled) >= sum(1 + len(item.remarks) for item in tracker.items.values())
    with Memory(tmp_path / "hooks.db", model=None) as other:
        hooks = Hooks(other)
        for event in tracker.webhooks():
            hooks.store(event)
        assert [notice for notice in process_inbox(other, hooks.settings) if "fail" in notice] == []
        rejected = [note for note in pulled.values() if note["status"] == "rejected"]
        sent = notes(other)
        for note in rejected:  # No webhook names a request's files.
            ours, theirs = pulled.pop(note["id"]), sent.pop(note["id"])
            assert ours["attributes"] == theirs["attributes"] | {"paths": ["src/gate.py"]}
            assert all(ours[name] == theirs[name] for name in ("title", "content", "status", "at"))
        assert sent == pulled
        report = pull(other, tracker)
        assert (report.new, report.changed) == (0, len(rejected))


def test_a_second_pull_asks_only_for_what_has_changed(tracker, memory):
    pull(memory, tracker)
    assert pull(memory, tracker).kinds == {}
    assert len(tracker.requests) <= 8
    tracker.items[1].body, tracker.items[1].updated = "Gates open sooner.", 500
    tracker.items[1].remarks.append(Remark(499, "Passengers asked for this twice.", 499))
    report = pull(memory, tracker)
    assert (report.new, report.changed) == (1, 1)
    stored = json.dumps([*memory.export(), memory.bookmarks()])
    assert TOKEN not in stored
    assert f"last read|{tracker.name}|" in stored


def test_no_item_is_missed_when_times_tie_or_others_are_edited_meanwhile(tracker, memory):
    tracker.items = {
        n: Item(n, f"Gate {n}", updated=100 if n > 6 else 10 * n) for n in range(1, 12)
    }

    def edit_the_first():
        if sum("issues?" in path or "search" in path for path in tracker.requests) == 2:
            tracker.items[1].title, tracker.items[1].updated = "Gate one", 200

    tracker.before_reply = edit_the_first
    pull(memory, tracker)
    titles = {note["title"] for note in notes(memory).values() if note["kind"] == "requirement"}
    assert titles == {"Gate one", *(f"Gate {n}" for n in range(2, 12))}


def test_a_wrong_token_is_named_and_not_repeated(tracker, memory):
    tracker.faults[1] = 401, {"message": f"No such token: {TOKEN}"}, {}
    with pytest.raises(InputError, match=r"does not accept the token from \w+_TOKEN") as refusal:
        pull(memory, tracker)
    assert (TOKEN in str(refusal.value), len(tracker.requests)) == (False, 1)


@pytest.mark.parametrize("tracker", [GitLab, JiraCloud, JiraDataCenter], indirect=True)
def test_restricted_text_stays_out_and_is_erased_once_it_is_restricted(tracker, memory):
    secret = Remark(19, "The password of the bakery is weak.", 19, restricted=True)
    tracker.items[1].remarks.insert(0, secret)
    tracker.items[2].remarks.insert(0, Remark(29, secret.text, 29, restricted=True))
    tracker.items[3].body = "We are buying a brewery."
    tracker.items[3].remarks[0].text = "The brewery is in debt."
    pull(memory, tracker)
    assert ("bakery" in str(graph(memory)), "brewery" in str(graph(memory))) == (False, True)
    tracker.items[3].restricted, tracker.items[3].updated = True, 500
    pull(memory, tracker)
    assert "brewery" not in str(list(memory.export()))


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_pull_that_is_killed_at_any_point_and_run_again_gives_the_same_graph(
    tracker, memory, tmp_path, monkeypatch
):
    """A killed process leaves what it had committed, so each commit is such a point."""
    commit, left = SqliteStore.commit, [10**6]

    def commit_until_killed(*arguments):
        left[0] -= 1
        if left[0] < 0:
            raise Killed
        return commit(*arguments)

    monkeypatch.setattr(SqliteStore, "commit", commit_until_killed)
    pull(memory, tracker)
    whole, points = graph(memory), range(10**6 - left[0])
    for point in random.Random(SEED).sample(points, min(KILLS, len(points))):
        for commits in (point, 10**6):
            left[0] = 10**6
            with Memory(tmp_path / f"{point}.db", model=None) as killed, suppress(Killed):
                left[0] = commits
                pull(killed, tracker)
                assert commits != point
                assert graph(killed) == whole, point
