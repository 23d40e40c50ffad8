import logging

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from fourfold import Memory
from fourfold_services.config.settings import Settings
from fourfold_services.webhooks import notifications
from fourfold_services.webhooks.worker import process_inbox
from tests.library.notes import commit, decision, sha
from tests.services.server.service import in_thread


@pytest.fixture
def chat(monkeypatch):
    """The messages that were posted, and the statuses with which to answer the next ones."""
    posts, statuses = [], []

    async def hook(request):
        posts.append(await request.json())
        return Response(status_code=statuses.pop() if statuses else 200)

    with in_thread(Starlette(routes=[Route("/hush", hook, methods=["POST"])])) as url:
        monkeypatch.setenv("FOURFOLD_NOTIFY_URL", f"{url}/hush")
        yield posts, statuses


def stale_code(memory, number, words="Add it", **own):
    memory.add(decision("Use ropes.", f"ADR-{number}", "2025-01-01"))
    memory.add(commit(f"{words} for ADR-{number}", sha(f"{number}"), "2025-02-01", **own))
    memory.add(decision(f"Supersedes ADR-{number}.", f"ADR-{number + 100}", "2025-03-01"))


def test_only_a_new_finding_is_posted_and_only_once(hooks, tmp_path, chat, caplog):
    caplog.set_level(logging.INFO)
    posts, _ = chat
    memory, settings = Memory(tmp_path / "hooks.db", model=None, viewer="ada"), Settings()
    stale_code(memory, 1)
    process_inbox(memory, settings)
    assert (len(memory.findings()), posts) == (1, [])
    stale_code(memory, 2, "Tell <!channel> & moor")
    stale_code(memory, 3, "Whisper", private=True, author="ada")
    process_inbox(memory, Settings(project="another"))
    assert posts == []
    for one in (memory, hooks.memory, memory):
        process_inbox(one, settings)
    memory.close()
    (post,) = posts
    assert post["text"].count("Stale code") == 1
    assert "Tell &lt;!channel&gt; &amp; moor" in post["text"]
    assert not [r for r in caplog.records if "hush" in r.message and "uvicorn" not in r.name]


def test_a_refused_post_is_tried_again_later(hooks, chat, monkeypatch):
    (posts, statuses), settings = chat, Settings()
    process_inbox(hooks.memory, settings)
    stale_code(hooks.memory, 1)
    statuses += [500, 500]
    with monkeypatch.context() as soon:
        soon.setattr(notifications, "RETRY_SECONDS", 0)
        (notice,) = process_inbox(hooks.memory, settings)
    assert "status 500" in notice
    for _ in range(3):
        process_inbox(hooks.memory, settings)
    assert len(posts) == 2
    assert posts[0] == posts[1]
