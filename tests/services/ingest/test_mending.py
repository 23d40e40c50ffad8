"""Stores in which an earlier release kept one repository under two names."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import pytest

from fourfold import Atom, Draft, Memory
from fourfold.admin.examination import Examination
from fourfold.model.visibility import ZONED, Visibility
from fourfold.retention.withdrawing import withdraw
from fourfold.upgrades import step_40_repositories, step_41_original_texts
from fourfold_services.git.position import position_of
from fourfold_services.ingest import ingest, run, survey
from tests.services.ingest.exports import commits, files, records
from tests.services.ingest.test_repositories import NEW, decisions, enter
from tests.services.sources.reading import record
from tests.support.repositories import Repository

pytestmark = pytest.mark.slow

NAME = "example.org/retail/store"


@contextmanager
def as_released(memory: Memory, name: str) -> Iterator[None]:
    """A release went by the name alone, and kept no list of repositories."""
    memory.work_in(name)
    with mock.patch.object(run, "identify_target") as identified:
        identified.side_effect = lambda _, t: (replace(t, repo=name), position_of(t.root))
        yield


def upgrade(memory: Memory) -> None:
    for step in (step_40_repositories, step_41_original_texts):
        step.apply(memory._store, memory._project, datetime.now(UTC))


def test_a_doubled_store_is_mended_with_what_was_ruled_on_both(
    open_memory: Callable[..., Memory], shop: Repository
) -> None:
    memory = open_memory(model=None)
    shop.commit("Stream", {"docs/0002-s.md": record("## Status\n\nAccepted\n\nSupersedes ADR-1")})
    shop.rename("README.md", "README.rst.md")
    need = memory.add(Draft(domain="requirements", ref="SHOP-1", content="Sell abroad.")).note.id
    with as_released(memory, "shop"):
        ingest(memory, [shop.root])
        old = {path: note["id"] for path, note in files(memory).items()}
        memory.pin([old["docs/0002-s.md"]])
        memory.link(need, old["docs/0002-s.md"], type="decided_by", reason="It is why")
        memory.revise(old["docs/0002-s.md"], "Holds in Europe only.")
        memory.settle(next(f.id for f in memory.findings()), "dismissed")
        memory.hold("Half way", "pay")
        memory.capture("x", [Atom(content="Use grams.", kind="convention")], scope="repository")
    shop.git("remote", "add", "origin", NEW)
    shop.commit("Say more", {"orders/queue.py": '"""Publish all orders, as ADR-1 decides."""\n'})
    with as_released(memory, NAME):
        ingest(memory, [shop.root])
        memory.link(need, "orders/queue.py", accept=False)
        memory.hold("Labels next", "main")
    assert len(decisions(memory)) == 2 and memory.findings()
    raised = {finding.id for finding in memory.findings(None)}

    upgrade(memory)
    assert enter(memory, shop.root) == NAME
    for _ in range(2):
        assert files(memory).keys() == old.keys()
        assert {note["repo"] for note in commits(memory).values()} == {NAME}
        stream, module = memory.get([old["docs/0002-s.md"], "orders/queue.py"])
        assert (stream.repo, stream.stage) == (NAME, "pinned") and "Europe" in stream.context
        ruled = {
            (k["target"], k["state"]) for k in records(memory, "link") if k["origin"] == "person"
        }
        assert (stream.id, "accepted") in ruled and "rejected" in dict(ruled).values()
        assert "all orders" in module.content and "all orders" not in module.history[0].content
        assert memory.get(["ADR-1"])[0].superseded_by == (stream.id,)
        assert [f.note for f in memory.findings("dismissed")] == [module.id]
        assert not memory.findings() and {f.id for f in memory.findings("resolved")} <= raised
        assert all(said in memory.context("").text for said in ("Half way", "Labels", "grams"))
        assert Examination(memory._store, memory._project).flaws == []
        assert ingest(memory, [shop.root]).new == 0
    memory.hold("", "pay")
    assert "Half way" not in memory.context("").text


def test_a_note_that_was_purged_under_the_newer_name_stays_purged(
    memory: Memory, shop: Repository
) -> None:
    for name in ("shop", NAME):
        with as_released(memory, name):
            ingest(memory, [shop.root])
    memory.purge(["docs/0001-queue.md"], apply=True)
    shop.git("remote", "add", "origin", NEW)
    upgrade(memory)
    ingest(memory, [shop.root])
    assert decisions(memory) == []


def test_only_a_file_that_had_one_commit_reads_as_it_does_before_that_commit(
    memory: Memory, shop: Repository
) -> None:
    dated = "Date: 2020-03-04\n\nStatus: Accepted"
    shop.commit("Add", {"0002-a.md": record(dated, "Kept"), "0003-b.md": record(dated, "Old")})
    shop.commit("Edit", {"0003-b.md": record(dated, "New")})
    unversioned = mock.patch.object(
        survey, "_with_dates", lambda line, *_: replace(line, original=False, edits=())
    )
    with as_released(memory, "shop"), unversioned:
        ingest(memory, [shop.root])
    marks = {k: v.replace(',"versioned":true', "") for k, v in memory.bookmarks().items()}
    memory.set_bookmarks(marks)

    def titles() -> list[str]:
        return [note.title for note in memory.get(["ADR-2", "ADR-3"], as_of="2021-01-01")]

    upgrade(memory)
    assert titles() == ["Kept", "0003-b.md"]
    ingest(memory, [shop.root])
    assert titles() == ["Kept", "Old"]


def test_a_ticket_that_was_restricted_under_a_name_not_yet_known_is_withdrawn(
    memory: Memory, shop: Repository
) -> None:
    ingest(memory, [shop.root])
    fields = {"ref": "#7", "repo": "shop", "attributes": {"tracker": "gitlab"}}
    memory.add(Draft.model_validate(fields | {"domain": "requirements", "content": "A hole."}))
    report = Visibility(key=f"ticket:{NAME}#7", restricted={ZONED: datetime.now(UTC)})
    withdraw(memory._store, memory._project, [report])
    assert memory.notes("requirements")
    shop.git("remote", "add", "origin", NEW)
    enter(memory, shop.root)
    assert not memory.notes("requirements")


def test_a_template_and_what_was_made_from_it_stay_apart(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    made = Repository(shutil.copytree(shop.root, tmp_path / "store"), create=False)
    made.git("remote", "add", "origin", NEW)
    made.commit("Differ", {"docs/0001-queue.md": record(title="Poll")})
    for name, one in (("shop", shop), (NAME, made)):
        with as_released(memory, name):
            ingest(memory, [one.root])
    upgrade(memory)
    ingest(memory, [made.root, shop.root])
    assert decisions(memory) == [(NAME, "Poll"), ("shop", "Queue orders")]
