"""One repository has one identity, whatever becomes of its remote and its folder."""

import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from fourfold import Atom, Draft, Memory
from fourfold_services.git.checkout import find_checkout
from fourfold_services.ingest import ingest
from fourfold_services.runtime.identify import look_up
from fourfold_services.runtime.repository_evidence import RepositoryEvidence
from tests.services.ingest.exports import files, records
from tests.services.sources.reading import record
from tests.support.repositories import Repository

OLD, NEW = "https://example.com/acme/shop.git", "git@example.org:retail/store.git"


def ids(memory: Memory) -> dict[str, str]:
    return {path: note["id"] for path, note in files(memory).items()}


def decisions(memory: Memory) -> list[tuple[str, str]]:
    notes = [n for n in records(memory, "note") if n["kind"] == "decision"]
    return sorted((n["repo"], n["title"]) for n in notes if n["status"] == "accepted")


def enter(memory: Memory, root: Path, *, home: bool = False) -> str:
    memory.work_in(name := look_up(memory, RepositoryEvidence(root, find_checkout(root), home)))
    return name


def move(shop: Repository, name: str = "elsewhere/outlet") -> None:
    shop.root = Path(shutil.move(shop.root, shop.root.parent / name.replace("/", "-")))


def squash_and_publish(shop: Repository) -> None:
    shop.git("commit", "-q", "--amend", "-m", "Begin")
    shop.git("remote", "add", "origin", NEW)


def move_and_repoint(shop: Repository) -> None:
    move(shop)
    shop.git("remote", "set-url", "origin", NEW)
    shop.commit("Go on")


CHANGES: dict[str, tuple[bool, Callable[[Repository], object]]] = {
    "add a remote": (False, lambda shop: shop.git("remote", "add", "origin", NEW)),
    "change it": (True, lambda shop: shop.git("remote", "set-url", "origin", NEW)),
    "remove it": (True, lambda shop: shop.git("remote", "remove", "origin")),
    "move the folder": (False, move),
    "rewrite history and publish": (False, squash_and_publish),
    "move and change": (True, move_and_repoint),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_notes_holds_and_rules_stay(memory: Memory, shop: Repository, change: str) -> None:
    has_remote, make = CHANGES[change]
    if has_remote:
        shop.git("remote", "add", "origin", OLD)
    name = enter(memory, shop.root)
    ingest(memory, [shop.root])
    memory.hold("The label test is next")
    memory.capture("x", [Atom(content="Weigh in grams.", kind="convention")], scope="repository")
    before = ids(memory)

    make(shop)
    assert enter(memory, shop.root) == name
    assert "label test" in memory.context("").text and "grams" in memory.context("").text
    ingest(memory, [shop.root])
    assert ids(memory) == before


def test_what_arrives_under_the_new_name_meets_the_same_notes(
    memory: Memory, shop: Repository
) -> None:
    sha = shop.commit("Retry orders (#12)")
    ingest(memory, [shop.root])
    shop.git("remote", "add", "origin", NEW)
    ingest(memory, [shop.root])
    new = "example.org/retail/store"
    added = memory.add(Draft(domain="architecture", ref="ADR-9", content="See ADR-1.", repo=new))
    assert files(memory)["docs/0001-queue.md"]["id"] in {
        k.other(added.note.id) for k in added.links
    }
    linked = memory.add(Draft(domain="requirements", content=f"Done in https://{new}/pull/12"))
    assert sha in [note.ref for note in linked.related]
    assert memory.search("queue", repo=new).notes == memory.search("queue", repo="shop").notes != ()


@pytest.mark.slow
def test_a_fork_in_use_beside_its_upstream_is_another_repository(
    memory: Memory, shop: Repository, tmp_path: Path
) -> None:
    shop.git("remote", "add", "origin", OLD)
    fork = shop.clone(tmp_path / "fork/shop")
    fork.git("remote", "set-url", "origin", "https://example.com/ada/shop.git")
    fork.commit("Differ", {"docs/0001-queue.md": record(title="Poll")})
    for _ in range(2):
        ingest(memory, [shop.root, fork.root])
    expected = [("example.com/acme/shop", "Queue orders"), ("example.com/ada/shop", "Poll")]
    assert decisions(memory) == expected


@pytest.mark.parametrize("url", [None, "git@work:acme/shop.git", "https://example.com/a/acme/shop"])
def test_another_clone_is_the_same_repository(
    memory: Memory, shop: Repository, tmp_path: Path, url: str | None
) -> None:
    other = shop.clone(tmp_path / "second")
    if url:
        shop.git("remote", "add", "origin", OLD)
        other.git("remote", "set-url", "origin", url)
    ingest(memory, [shop.root])
    assert ingest(memory, [other.root]).new == 0


@pytest.mark.slow
@pytest.mark.parametrize("in_git", [True, False])
def test_namesakes_keep_their_own_notes(memory: Memory, tmp_path: Path, in_git: bool) -> None:
    both = {team: Repository(tmp_path / team / "api", create=in_git) for team in ("pay", "find")}
    for team, one in both.items():
        one.write({"0001-a.md": record(title=team), f"0002-{team}.md": record(title=f"{team} 2")})
        if in_git:
            one.commit(f"Begin {team}")
    for one in (*both.values(), *both.values()):
        assert ingest(memory, [one.root]).retired == 0
    assert decisions(memory) == [
        *[("api", "pay"), ("api", "pay 2")],
        *[("api~2", "find"), ("api~2", "find 2")],
    ]


def test_a_plain_folder_is_followed_when_moved_and_when_it_becomes_a_repository(
    memory: Memory, tmp_path: Path
) -> None:
    folder = Repository(tmp_path / "notes", create=False)
    folder.write({"0001-a.md": record(), "0002-b.md": record(title="B")})
    ingest(memory, [folder.root])
    before = ids(memory)
    move(folder)
    folder.write({"0002-b.md": None})
    assert ingest(memory, [folder.root]).retired == 1
    repository = Repository(folder.root)
    repository.git("remote", "add", "origin", NEW)
    repository.commit("Begin")
    ingest(memory, [folder.root])
    assert ids(memory) == {"0001-a.md": before["0001-a.md"]}
