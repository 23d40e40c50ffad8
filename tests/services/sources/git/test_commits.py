from pathlib import Path

import pytest

from fourfold.model.drafts import Draft
from fourfold_services.git.ancestry import Ancestry
from fourfold_services.git.log import list_commits
from fourfold_services.git.position import position_of
from fourfold_services.sources.git import commits, messages
from tests.support.repositories import FIRST_DAY, Repository


@pytest.fixture
def shop(tmp_path: Path) -> Repository:
    return Repository(tmp_path / "shop")


def drafts(repository: Repository) -> dict[str, Draft]:
    position = position_of(repository.root)
    assert position is not None
    ancestry = Ancestry(repository.root, position.head)
    read = list_commits(repository.root, [position.head], "")
    return {
        c.sha: commits.commit_draft(c, "example.com/acme/shop", position, ancestry) for c in read
    }


def test_a_commit_keeps_its_words_its_author_and_its_odd_paths(shop: Repository) -> None:
    paths = ["a => b.py", "größe.py", "line\nbreak.py", "logo.png"]
    message = "Queue orders (#12)\n\nThe bank is slow.\n\nRefs: SHOP-4"
    trailers = f"Signed-off-by: Ada <a@b.c>\nTree-SHA512: {'5e' * 64}"
    sha = shop.commit(f"{message}\n{trailers}", dict.fromkeys(paths, b"\0"))
    shop.git("notes", "add", "-m", "Bookkeeping")
    (read,) = drafts(shop).values()
    assert (read.ref, read.title, read.content) == (sha, "Queue orders (#12)", message)
    assert (read.at, read.author) == (FIRST_DAY, "Ada")
    assert read.attributes == {"paths": paths, "pull_request": 12}


def test_undeclared_latin_1_and_an_empty_message_are_read(shop: Repository) -> None:
    tree, parent = shop.git("write-tree"), b""
    for message in (b"Caf\xe9 menu", b""):
        people = b"author A <a> 1 +0000\ncommitter A <a> 1 +0000\n\n"
        raw = f"tree {tree}\n".encode() + parent + people + message
        sha = shop.git("hash-object", "-wt", "commit", "--stdin", feed=raw)
        parent = f"parent {sha}\n".encode()
    shop.git("update-ref", "HEAD", sha)
    assert [d.title for d in drafts(shop).values()] == ["Caf\ufffd menu", f"Commit {sha[:12]}"]


def test_a_bot_is_marked(shop: Repository) -> None:
    for author in ("dependabot[bot]", "Release Bot", "Talbot"):
        shop.commit("Bump", author=author)
    assert [d.attributes.get("bot") for d in drafts(shop).values()] == [True, True, None]


def test_a_revert_supersedes_its_target_and_reverts_nest(shop: Repository) -> None:
    shas = [shop.commit("Queue orders", {"queue.py": "a"})]
    for _ in range(2):
        shop.git("revert", "--no-edit", "HEAD")
        shas.append(shop.git("rev-parse", "HEAD"))
    cited = [[(c.target, c.type) for c in d.citations] for d in drafts(shop).values()]
    assert cited == [[], [(shas[0], "supersedes")], [(shas[1], "supersedes")]]


@pytest.mark.parametrize(
    ("body", "cited"),
    [
        ("Reverts acme/shop#12", [("#12", "supersedes")]),
        ("Reverts acme/site#12", []),
        ("This partially reverts commit abc1234.", [("abc1234", "relates_to")]),
        ("We could revert commit abc1234 later.", []),
    ],
)
def test_only_a_whole_revert_of_this_repository_supersedes(
    body: str, cited: list[tuple[str, str]]
) -> None:
    message = messages.parse(f'Revert "Queue orders (#12)" (#13)\n\n{body}')
    assert message.pull_request == 13
    assert [
        (c.target, c.type) for c in messages.revert_citations(message, "x.com/acme/shop")
    ] == cited


@pytest.mark.parametrize(
    "raw",
    [
        "Merge pull request #12 from ada/queue\n\nQueue orders",
        "Merge branch 'queue' into 'main'\n\nQueue orders\n\nSee merge request acme/shop!12",
        "Merge pull request 'Queue orders' (#12) from queue into main",
        "Merged in queue (pull request #12)\n\nQueue orders\n\nApproved-by: Bo",
        "Merged PR 12: Queue orders",
    ],
)
def test_a_merged_pull_request_goes_by_its_own_title(raw: str) -> None:
    message = messages.parse(raw)
    assert (message.title, message.pull_request) == ("Queue orders", 12)


def test_a_pull_request_cites_only_the_commits_that_it_brought_in(shop: Repository) -> None:
    shop.commit("Begin")
    shop.git("switch", "-qc", "queue")
    first = shop.commit("Add a queue", {"queue.py": "a"})
    shop.git("switch", "-q", "main")
    shop.commit("Elsewhere", {"other.py": "b"})
    shop.git("switch", "-q", "queue")
    shop.merge("main", "Merge branch 'main' into queue")
    second = shop.commit("Tune it", {"queue.py": "c"})
    shop.git("switch", "-q", "main")
    sha = shop.merge("queue", "Merge pull request #12 from ada/SHOP-4\n\nQueue orders")
    merge = drafts(shop)[sha]
    assert [citation.target for citation in merge.citations] == [first, second]
    assert merge.attributes == {"paths": ["queue.py"], "merge": True, "pull_request": 12}
    assert "SHOP-4" in merge.content
    assert Ancestry(shop.root, sha).brought_in(sha, limit=1) == []


def test_the_oldest_commit_of_a_shallow_clone_claims_no_paths(
    shop: Repository, tmp_path: Path
) -> None:
    for name in "abc":
        shop.commit(f"Add {name}", {name: name})
    read = drafts(shop.clone(tmp_path / "shallow", "--depth=2"))
    assert [d.attributes["paths"] for d in read.values()] == [[], ["c"]]


def test_the_remote_says_which_branch_is_the_default(shop: Repository, tmp_path: Path) -> None:
    shop.commit("Begin")
    shop.git("branch", "-m", "stable")
    clone = shop.clone(tmp_path / "clone")
    clone.commit("Not pushed yet")
    clone.git("switch", "-qc", "main")
    clone.commit("Try something")
    assert [d.attributes.get("branch") for d in drafts(clone).values()] == [None, None, "main"]
