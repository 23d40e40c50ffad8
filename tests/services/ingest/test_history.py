"""Commits that leave the history, clones that lack some of it, and files as they were."""

from datetime import timedelta
from pathlib import Path

import pytest

from fourfold import Draft, Memory
from fourfold.model.entries import UNKNOWN_TEXT
from fourfold_services.ingest import ingest, past_versions
from tests.services.ingest.exports import commits, files
from tests.services.sources.reading import record
from tests.support.repositories import FIRST_DAY, Repository

RECORD = "docs/0001-queue.md"


def retired(memory: Memory) -> set[str]:
    return {sha for sha, note in commits(memory).items() if note["status"] == "retired"}


def collect(repository: Repository) -> None:
    repository.git("reflog", "expire", "--expire=now", "--all")
    repository.git("gc", "-q", "--prune=now")


def day(number: int) -> str:
    return (FIRST_DAY + timedelta(days=number)).date().isoformat()


@pytest.mark.slow
@pytest.mark.parametrize("on_branch", [False, True])
def test_commits_whose_objects_are_gone_are_retired(
    memory: Memory, shop: Repository, on_branch: bool
) -> None:
    if on_branch:
        shop.git("switch", "-qc", "try")
    gone = {shop.commit("Try"), shop.commit("Try again")}
    ingest(memory, [shop.root])
    if on_branch:
        shop.git("switch", "-q", "main")
        assert ingest(memory, [shop.root]).retired == 0
    shop.git(*("branch", "-qD", "try") if on_branch else ("reset", "-q", "--hard", "HEAD~2"))
    collect(shop)
    ingest(memory, [shop.root])
    assert retired(memory) == gone


@pytest.mark.slow
def test_a_fresh_clone_retires_what_a_force_push_dropped_but_not_what_is_unpushed(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    dropped = shop.commit("Leak")
    ada = shop.clone(tmp_path / "ada")
    ada.commit("Not pushed yet")
    ingest(memory, [ada.root])
    shop.git("reset", "-q", "--hard", "HEAD~")
    shop.commit("Clean")
    ingest(memory, [shop.clone(tmp_path / "fresh").root])
    assert retired(memory) == {dropped}


@pytest.mark.slow
@pytest.mark.parametrize(
    "option", ["--no-tags", "--depth=1", "--single-branch", "--filter=blob:none"]
)
def test_a_clone_that_lacks_commits_retires_none(
    memory: Memory, shop: Repository, tmp_path: Path, option: str
) -> None:
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.commit("Second")
    behind = shop.clone(tmp_path / "behind", option)
    shop.commit("Third")
    ahead = shop.clone(tmp_path / "ahead")
    ahead.git("switch", "-qc", "pay")
    ahead.commit("Pay")
    ingest(memory, [ahead.root])
    behind.time += timedelta(days=9)
    behind.commit("Mine")
    ingest(memory, [behind.root])
    shop.commit("Fourth")
    ingest(memory, [shop.clone(tmp_path / "new", option).root])
    assert retired(memory) == set()


@pytest.mark.slow
def test_deepening_a_shallow_clone_keeps_a_renamed_files_note(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    shop.rename(RECORD, "adr/0001-queue.md")
    clone = shop.clone(tmp_path / "clone", "--depth=1")
    ingest(memory, [clone.root])
    id = files(memory)["adr/0001-queue.md"]["id"]
    clone.git("fetch", "-q", "--unshallow")
    assert ingest(memory, [clone.root]).retired == 0
    clone.rename("adr/0001-queue.md", "adr/0001-q.md")
    clone.commit("Another", {"adr/0001-queue.md": "# Design\n\n## Motivation\n\nSpeed.\n"})
    assert ingest(memory, [clone.root]).retired == 0
    assert files(memory)["adr/0001-q.md"]["id"] == id


@pytest.mark.parametrize("ingested_first", [False, True])
def test_a_record_reads_as_it_did(memory: Memory, shop: Repository, ingested_first: bool) -> None:
    if ingested_first:
        ingest(memory, [shop.root])
    shop.commit("Edit", {RECORD: record("## Status\n\nProposed", "Walrus orders")})
    shop.commit("Edit", {RECORD: record("## Status\n\nDeprecated", "Zebra orders")})
    ingest(memory, [shop.root])
    then = [memory.get([RECORD], as_of=day(number))[0] for number in range(3)]
    assert [(note.title, note.status) for note in then] == [
        *[("Queue orders", "accepted"), ("Walrus orders", "proposed")],
        ("Zebra orders", "deprecated"),
    ]
    assert not memory.search("zebra", as_of=day(1)).notes
    assert [note.path for note in memory.search("walrus", as_of=day(1)).notes] == [RECORD]
    assert "ebra" not in memory.traverse(start=RECORD, as_of=day(1)).model_dump_json()


def test_an_edit_that_was_undone_between_runs_is_not_the_current_text(
    memory: Memory, shop: Repository
) -> None:
    ingest(memory, [shop.root])
    code = (shop.root / "orders/queue.py").read_text()
    shop.commit("Edit", {RECORD: record(title="Walrus"), "orders/queue.py": f"{code}\n"})
    shop.commit("Undo", {RECORD: record(), "orders/queue.py": f"{code}\n\n"})
    ingest(memory, [shop.root])
    assert memory.get([RECORD], as_of=day(1))[0].title == "Walrus"
    assert files(memory)[RECORD]["title"] == "Queue orders"
    assert "Publish" in files(memory)["orders/queue.py"]["content"]


def test_what_was_not_read_is_said_to_be_unknown(
    memory: Memory, shop: Repository, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(past_versions, "MAX_VERSIONS", 1)
    ingest(memory, [shop.root])
    for word in ("Walrus", "Yak", "Zebra"):
        shop.commit("Edit", {RECORD: record(title=word), "orders/queue.py": f"# {word} orders.\n"})
    ingest(memory, [shop.root])

    def known(path: str) -> list[bool]:
        return [memory.get([path], as_of=day(n))[0].content != UNKNOWN_TEXT for n in range(4)]

    assert known(RECORD) == [True, False, True, True]
    assert known("orders/queue.py") == [True, False, False, True]


def test_later_words_are_neither_shown_nor_matched(memory: Memory, shop: Repository) -> None:
    shop.commit("Edit", {"orders/queue.py": '"""Zebra orders, as ADR-1 decides."""\n'})
    ingest(memory, [shop.root])
    ticket = Draft(
        domain="requirements",
        ref="SHOP-1",
        content="Zebra stripes, as in ADR-1.",
        status="dropped",
        attributes={"tracker": "jira", "priority": "Zebra"},
        at=FIRST_DAY,
        changed=FIRST_DAY + timedelta(days=1),
    )
    memory.add(ticket)
    found = memory.search("zebra", as_of=day(0))
    assert not found.notes and "not known" in " ".join(found.notices)
    assert not memory.traverse("Why zebra?", as_of=day(0)).notes
    then = memory.get(["SHOP-1", "orders/queue.py", RECORD], as_of=day(0))
    assert [(note.content, note.status) for note in then[:2]] == [(UNKNOWN_TEXT, "active")] * 2
    assert then[2].links and not [note for note in then if "ebra" in note.model_dump_json()]


def test_a_record_that_was_never_edited_is_known_from_the_date_that_it_states(
    memory: Memory, shop: Repository
) -> None:
    shop.commit("Add", {"docs/0002-old.md": record("Date: 2020-03-04\n\nStatus: Accepted", "Old")})
    shop.rename("docs/0002-old.md", "docs/0002-older.md")
    ingest(memory, [shop.root])
    assert memory.get(["ADR-2"], as_of="2021-01-01")[0].title == "Old"


def test_a_supersession_is_not_postponed_by_a_later_edit(memory: Memory, shop: Repository) -> None:
    head = "## Status\n\nAccepted\n\nSupersedes ADR-1"
    shop.commit("Add", {"docs/0002-s.md": record(head, "Stream")})
    shop.commit("Edit", {"docs/0002-s.md": record(head, "Zebra stream")})
    ingest(memory, [shop.root])
    then = memory.get(["ADR-1"], as_of=day(1))[0]
    assert then.status == "superseded" and "ebra" not in then.model_dump_json()
