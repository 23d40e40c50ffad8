"""A month of work, through real hook processes and MCP calls, under a moving clock."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

from tests.services.hooks.claude import Session, stop, workers
from tests.services.mcp.agent import connect, in_process
from tests.support.command import anyio_backend, folder, repository, run, run_json

__all__ = ["anyio_backend", "folder", "repository", "workers"]

FIRST_DAY = datetime(2025, 3, 1, 9, tzinfo=UTC)
TASK = "Round the refund amounts"
WRONG = "Refund amounts are kept in euros"
CORRECTION = "Refund amounts are kept in cents, not euros."
USEFUL = "The refund sandbox accepts amounts only below 5000"
TRIVIA = "The refund amounts page was slow on Tuesday"


@pytest.mark.anyio
async def test_a_month_keeps_what_matters_and_a_second_clone_knows_it(
    location, repository, tmp_path, monkeypatch, workers
):
    def on(day):
        monkeypatch.setenv("FOURFOLD_NOW", (FIRST_DAY + timedelta(days=day - 1)).isoformat())

    def work_in(clone, author):
        monkeypatch.chdir(clone.root)
        own = location if isinstance(location, str) else tmp_path / f"{author}.db"
        for name, value in (("STORE", own), ("PROJECT", uuid.uuid4().hex), ("AUTHOR", author)):
            monkeypatch.setenv(f"FOURFOLD_{name}", str(value))
        run("ingest")

    async def pack():
        async with connect(in_process()) as agent:
            return (await agent.call("cross_domain_context", task=TASK))["text"].splitlines()

    repository.commit("Begin", {"refunds.py": '"""Pays money back."""\n'})
    origin = repository.clone(tmp_path / "origin.git", "--bare")
    first, second = (origin.clone(tmp_path / name / "shop") for name in ("a", "b"))
    monkeypatch.setenv("FOURFOLD_VAULT", str(tmp_path / "vault"))

    on(1)
    work_in(first, "ines")
    async with connect(in_process()) as agent:
        atoms = [{"content": text} for text in (WRONG, USEFUL, TRIVIA)]
        captured = await agent.call("cross_domain_capture", text="Today's findings", notes=atoms)
    wrong, useful, trivia = (note["id"] for note in captured["notes"])
    session = Session(first.root)
    session.prompt(f"[correction] {CORRECTION}")
    session.reply("[hold] Rounding is half done")
    session.end()
    (heard,) = run_json("list", "--kind", "correction")["notes"]
    run("review", "share", heard["id"])
    assert run_json("show", wrong)["notes"][0]["status"] == "superseded"
    assert TRIVIA in "\n".join(await pack())

    for day, task in ((2, "Test refunds"), (4, "Fix the sandbox"), (5, "Load test"), (8, "Demo")):
        on(day)
        async with connect(in_process()) as agent:
            # Being found is no use: only the note that is reported is strengthened.
            assert trivia in await agent.find("code_search", query="refund amounts")
            await agent.call("cross_domain_use", ids=[useful], task=task)
    assert [note["id"] for note in run_json("tend", "list", "promoted")["notes"]] == [useful]
    assert [USEFUL in page.read_text() for page in tmp_path.glob("vault/*/*.md")] == [True]

    on(30)
    start = Session(first.root).start()
    assert "Rounding is half done" in start and CORRECTION in start
    lines = await pack()
    assert CORRECTION in lines[0]
    assert [text for text in (WRONG, USEFUL, TRIVIA) if text in "\n".join(lines)] == [USEFUL]
    run("dream")
    assert run_json("show", trivia)["notes"][0]["stage"] in ("review", "archived")
    run("sync")
    stop(first.root)

    work_in(second, "omar")
    run("sync")
    assert await pack() == lines
    assert [note["id"] for note in run_json("tend", "list", "promoted")["notes"]] == [useful]
    start = Session(second.root).start()
    assert CORRECTION in start and "half done" not in start
