import subprocess
import sys
from pathlib import Path

import pytest

from fourfold_services.sources.checkout import Checkout, locate, normalise_remote
from tests.sources.repositories import Repository


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/shop",
        "https://Example.com/Acme/Shop.git/",
        "https://bot:s3cr/et@example.com/acme/shop.git",
        "https://example.com/acme/shop.git?token=s3cret",
        "ssh://git@example.com:2222/acme/shop.git",
        "git@example.com:acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_gives_one_name_without_credentials(url: str) -> None:
    assert normalise_remote(url) == "example.com/acme/shop"


@pytest.mark.parametrize("url", ["/srv/shop.git", "../shop", "file:///srv/shop", r"C:\git\shop"])
def test_a_local_remote_names_nothing(url: str) -> None:
    assert normalise_remote(url) is None


def test_a_repository_is_named_by_its_origin_or_else_its_folder(tmp_path: Path) -> None:
    shop = Repository(tmp_path / "shop")
    (shop.root / "docs").mkdir()
    assert locate(shop.root / "docs") == Checkout(shop.root, shop.root, "shop", shop.root / ".git")

    shop.git("remote", "add", "fork", "git@example.com:ada/shop.git")
    shop.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    assert locate(shop.root) == Checkout(
        shop.root, shop.root, "example.com/acme/shop", shop.root / ".git"
    )


def test_a_worktree_is_its_main_checkout(tmp_path: Path) -> None:
    shop = Repository(tmp_path / "shop")
    shop.commit("Begin")
    shop.git("worktree", "add", "-q", str(tmp_path / "spike"))
    assert locate(tmp_path / "spike") == Checkout(
        tmp_path / "spike", shop.root, "shop", shop.root / ".git"
    )


def test_a_plain_folder_is_no_checkout_even_inside_a_git_hook(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("GIT_DIR", str(Repository(tmp_path / "shop").root / ".git"))
    assert locate(tmp_path) is None


def test_locating_loads_no_library() -> None:
    probe = "import sys, fourfold_services.sources.checkout; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0
