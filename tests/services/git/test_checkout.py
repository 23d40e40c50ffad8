import subprocess
import sys
from pathlib import Path

import pytest

from fourfold_services.git.checkout import Checkout, find_checkout
from fourfold_services.git.remotes import normalise_remote
from tests.support.repositories import Repository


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
    assert find_checkout(shop.root / "docs") == Checkout(
        shop.root, shop.root, "shop", shop.root / ".git"
    )

    shop.git("remote", "add", "fork", "git@example.com:ada/shop.git")
    shop.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    assert find_checkout(shop.root) == Checkout(
        shop.root, shop.root, "example.com/acme/shop", shop.root / ".git"
    )


@pytest.mark.parametrize(
    ("name", "urls"),
    [
        ("github.com/a/shop", ["ssh://git@ssh.github.com:443/a/shop.git"]),
        ("gitlab.com/scm/a/shop", ["ssh://git@altssh.gitlab.com:443/scm/a/shop.git"]),
        ("bitbucket.org/a/shop", ["ssh://git@altssh.bitbucket.org:443/a/shop.git"]),
        (
            "dev.azure.com/acme/shop/_git/shop",
            [
                "https://acme@dev.azure.com/acme/shop/_git/shop",
                "https://dev.azure.com/acme/_git/shop",
                "git@ssh.dev.azure.com:v3/acme/shop/shop",
                "acme@vs-ssh.visualstudio.com:v3/acme/shop/shop",
                "https://acme.visualstudio.com/DefaultCollection/shop/_git/shop",
            ],
        ),
        (
            "git.example.com/pay/shop",
            ["https://git.example.com/scm/PAY/shop.git", "ssh://git.example.com:7999/pay/shop.git"],
        ),
        (
            "git-codecommit.eu-west-1.amazonaws.com/v1/repos/shop",
            [
                "ssh://KEY@git-codecommit.eu-west-1.amazonaws.com/v1/repos/Shop",
                "codecommit::eu-west-1://work@Shop",
            ],
        ),
        (
            "review.example.com/shop",
            ["https://review.example.com/a/shop", "ssh://ada@review.example.com:29418/shop"],
        ),
    ],
)
def test_a_forges_addresses_give_one_name(name: str, urls: list[str]) -> None:
    assert {normalise_remote(url) for url in urls} == {name}


@pytest.mark.parametrize(
    "url",
    ["forge:acme/shop", "git@work:acme/shop", "example.com-2:acme/shop", "example.com:acme/shop"],
)
def test_a_shorthand_or_an_ssh_alias_stands_for_the_real_address(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, url: str
) -> None:
    monkeypatch.setenv("HOME", str(tmp_path))
    hosts = (
        "Host work example.com-2\n HostName example.com\nHost example.com\n HostName jump.test\n"
    )
    Repository(tmp_path, create=False).write({".ssh/config": hosts})
    shop = Repository(tmp_path / "shop")
    shop.git("config", "url.https://example.com/.insteadOf", "forge:")
    shop.git("remote", "add", "origin", url)
    assert (checkout := find_checkout(shop.root)) and checkout.repo == "example.com/acme/shop"


def test_a_worktree_is_its_main_checkout(tmp_path: Path) -> None:
    shop = Repository(tmp_path / "shop")
    shop.commit("Begin")
    shop.git("worktree", "add", "-q", str(tmp_path / "spike"))
    assert find_checkout(tmp_path / "spike") == Checkout(
        tmp_path / "spike", shop.root, "shop", shop.root / ".git"
    )


def test_a_plain_folder_is_no_checkout_even_inside_a_git_hook(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("GIT_DIR", str(Repository(tmp_path / "shop").root / ".git"))
    assert find_checkout(tmp_path) is None


def test_locating_loads_no_library() -> None:
    probe = "import sys, fourfold_services.git.checkout; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0
