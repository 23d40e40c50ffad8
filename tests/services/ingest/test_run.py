from pathlib import Path

import pytest

from fourfold import InputError, Memory
from fourfold_services.ingest import behind, ingest
from fourfold_services.ingest import commits as commit_stage
from fourfold_services.ingest import files as file_stage
from tests.services.ingest.exports import commits, files
from tests.services.sources.reading import record
from tests.support.repositories import Repository


def read_by(memory: Memory, path: Path) -> list[tuple[str, int]]:
    """Each stage of reading, with how much it had to read."""
    totals: dict[str, int] = {}
    ingest(memory, [path], lambda stage, _, total: totals.update({stage: total}))
    return [(s.removeprefix("Reading "), n) for s, n in totals.items() if s.startswith("Reading")]


@pytest.mark.slow
def test_only_what_has_changed_is_read_and_documents_come_first(
    memory: Memory, shop: Repository
) -> None:
    assert read_by(memory, shop.root) == [("documents", 2), ("source files", 1), ("commits", 1)]
    assert read_by(memory, shop.root) == []
    shop.commit("Pay", {"pay.py": "# Pays.\n"})
    assert read_by(memory, shop.root) == [("source files", 1), ("commits", 1)]


def test_a_second_run_adds_nothing(memory: Memory, shop: Repository) -> None:
    def stored() -> list[object]:
        _, *records = memory.export()
        return [r for r in records if "last read|" not in str(r.get("key"))]

    first, before = ingest(memory, [shop.root]), stored()
    second = ingest(memory, [shop.root, shop.root / "docs"])
    assert first.kinds == second.kinds == {"commit": 1, "decision": 1, "fact": 1, "module": 1}
    assert (first.new, second.new, second.changed, second.unchanged) == (4, 0, 0, 4)
    assert stored() == before


@pytest.mark.parametrize(
    ("stop", "left"),
    [
        ("Reading documents", [("documents", 1), ("source files", 1), ("commits", 3)]),
        ("Reading commits", [("commits", 2)]),
    ],
)
def test_an_interrupted_run_resumes(
    memory: Memory,
    shop: Repository,
    monkeypatch: pytest.MonkeyPatch,
    stop: str,
    left: list[tuple[str, int]],
) -> None:
    def interrupt(stage: str, done: int, total: int) -> None:
        if (stage, done) == (stop, 1):
            raise KeyboardInterrupt

    monkeypatch.setattr(file_stage, "BATCH", 1)
    monkeypatch.setattr(commit_stage, "BATCH", 1)
    shop.commit("Second")
    shop.commit("Third")
    with pytest.raises(KeyboardInterrupt):
        ingest(memory, [shop.root], interrupt)
    assert behind(memory, shop.root)
    assert read_by(memory, shop.root) == left
    assert (len(files(memory)), len(commits(memory))) == (3, 3)


def test_work_on_a_branch_is_marked_until_it_is_merged(memory: Memory, shop: Repository) -> None:
    def branches() -> list[object]:
        notes = (commits(memory)[sha], files(memory)["pay.py"], files(memory)["README.md"])
        return [note["attributes"].get("branch") for note in notes]

    shop.git("switch", "-qc", "pay")
    sha = shop.commit("Pay", {"pay.py": "# Pays.\n"})
    ingest(memory, [shop.root])
    assert branches() == ["pay", "pay", None]
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--ff-only", "pay")
    ingest(memory, [shop.root])
    assert branches() == [None, None, None]


def test_an_amended_commit_is_retired(memory: Memory, shop: Repository) -> None:
    sha = shop.commit("Pay latr")
    ingest(memory, [shop.root])
    shop.git("commit", "-q", "--amend", "--allow-empty", "-m", "Pay later")
    report = ingest(memory, [shop.root])
    assert (report.new, report.retired, commits(memory)[sha]["status"]) == (1, 1, "retired")


def test_a_worktree_shares_the_notes_of_its_checkout(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    ingest(memory, [shop.root])
    shop.git("worktree", "add", "-q", str(tmp_path / "spike"))
    assert read_by(memory, tmp_path / "spike") == []


def test_a_shallow_clone_says_so_and_can_be_deepened(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    shop.rename("orders/queue.py", "orders/publish.py")
    clone = shop.clone(tmp_path / "other/shop", "--depth=1")
    assert "shallow" in ingest(memory, [clone.root]).notices[0]
    clone.git("fetch", "-q", "--unshallow")
    ingest(memory, [clone.root])
    assert [len(note["attributes"]["paths"]) for note in commits(memory).values()] in (
        [3, 2],
        [2, 3],
    )
    assert len(files(memory)) == 3


def test_a_shallow_clone_keeps_the_notes_that_a_full_one_made(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    shop.rename("orders/queue.py", "orders/publish.py")
    ingest(memory, [shop.root])
    report = ingest(memory, [shop.clone(tmp_path / "other/shop", "--depth=1").root])
    assert (report.new, report.changed, report.retired) == (0, 0, 0)


def test_a_repository_without_commits_gives_its_files(memory: Memory, tmp_path: Path) -> None:
    empty = Repository(tmp_path / "empty")
    assert "no commits" in ingest(memory, [empty.root]).notices[0]
    empty.write({"0001-queue.md": record()})
    assert ingest(memory, [empty.root]).kinds == {"decision": 1}
    assert behind(memory, empty.root) is None


@pytest.mark.slow
@pytest.mark.parametrize("part", ["docs", "docs/0001-queue.md"])
def test_a_part_of_a_repository_is_read_as_it_would_be_in_the_whole(
    memory: Memory, shop: Repository, part: str
) -> None:
    shop.commit("Pay", {"pay.py": "# Pays.\n"})
    assert ingest(memory, [shop.root / part]).kinds == {"commit": 1, "decision": 1}
    shop.commit("Elsewhere")
    assert behind(memory, shop.root) is None
    whole = ingest(memory, [shop.root])
    assert (whole.unchanged, whole.changed) == (2, 0)
    assert ingest(memory, [shop.root / part]).retired == 0


def test_a_file_that_leaves_the_ingested_folder_is_followed(
    memory: Memory, shop: Repository
) -> None:
    shop.commit("Pay", {"orders/pay.py": "# Pays.\n"})
    ingest(memory, [shop.root / "orders"])
    shop.rename("orders/pay.py", "bank/pay.py")
    assert ingest(memory, [shop.root / "orders"]).retired == 0
    assert set(files(memory)) == {"orders/queue.py", "bank/pay.py"}


def test_plain_folders_and_files_are_kept_up_to_date(memory: Memory, tmp_path: Path) -> None:
    ours, namesake = (Repository(tmp_path / parent / "docs", create=False) for parent in "ab")
    ours.write({"0001-a.md": record(), "0002-b.md": record(), "node_modules/x/README.md": "x"})
    namesake.write({"0003-c.md": record()})
    assert ingest(memory, [ours.root / "0001-a.md"]).new == 1
    assert ingest(memory, [ours.root, namesake.root]).new == 2
    ours.write({"0001-a.md": record(title="Edited"), "0002-b.md": None})
    report = ingest(memory, [ours.root])
    assert (report.changed, report.retired) == (1, 1)
    assert set(files(memory)) == {"0001-a.md", "0003-c.md"}


@pytest.mark.parametrize(
    ("name", "cause"), [("missing", "No such file"), (".git", "git's own"), ("broken", "gitfile")]
)
def test_a_bad_path_is_refused_before_anything_is_stored(
    memory: Memory, shop: Repository, name: str, cause: str
) -> None:
    shop.write({"broken/.git": "nonsense"})
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        ingest(memory, [shop.root, shop.root / name])
    assert not files(memory)


@pytest.mark.slow
def test_behind_says_how_the_store_and_the_checkout_differ(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    assert behind(memory, tmp_path) is None
    assert "not been ingested" in str(behind(memory, shop.root))
    ingest(memory, [shop.root])
    assert behind(memory, shop.root / "docs") is None
    shop.commit("Second")
    shop.commit("Third")
    assert "2 commits behind" in str(behind(memory, shop.root))
    ingest(memory, [shop.root])
    shop.git("switch", "-q", "--detach", "HEAD~")
    assert "another commit" in str(behind(memory, shop.root))
