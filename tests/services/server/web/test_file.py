"""Which files the API serves, to whom, and without what."""

import pytest

from tests.library.notes import add, module
from tests.services.server.web.shop import FORGE, SECRETS

pytestmark = pytest.mark.slow

REPO = FORGE.removeprefix("https://")


def read(client, path, **more):
    return client.get("/api/file", params={"path": path, **more})


def lines(reply):
    return {line["number"]: line["code"] + line["comment"] for line in reply.json()["lines"]}


def test_a_file_is_masked_and_only_its_owner_gets_the_checkouts_lines(shop):
    owner, anonymous = shop.site.client(shop.site.key), shop.site.client()
    pool, values = read(owner, "src/pool.py", lines="4"), read(owner, "deploy/values.yaml")
    assert (lines(pool)[2], lines(pool)[4]) == ("import os", 'PASSWORD = "…"')
    assert lines(pool)[12] == "\treturn Pool(url, timeout=67)"
    assert (lines(values)[1], lines(values)[4]) == ("banner: …", "  maxConnections: 50")
    stored = [read(anonymous, "src/pool.py", lines="12")]
    stored.append(read(shop.site.client(shop.site.token()), "src/pool.py", lines="12"))
    for reply in stored:
        assert lines(reply)[11].startswith("A prime")
        assert "import os" not in reply.text
        assert reply.json()["answer"] is None
        assert "reads no checkout" in reply.json()["limitation"]
        assert reply.json()["url"] == f"{FORGE}/blob/HEAD/src/pool.py#L12-L12"
    for reply in (pool, values, *stored):
        assert not [secret for secret in SECRETS if secret in reply.text]

    limited = shop.site.client(shop.site.token("bob", domains=("code",)))
    assert read(limited, "deploy/values.yaml").status_code == 404
    only_settings = shop.site.client(shop.site.token("cy", domains=("infrastructure",)))
    reasons = read(only_settings, "deploy/values.yaml").json()["reasons"]
    assert [reason["note"]["kind"] for reason in reasons] == ["incident"]


def test_only_a_tracked_file_that_was_read_is_served(shop, tmp_path):
    repository, memory, owner = shop.repository, shop.site.memory, shop.site.client(shop.site.key)
    (tmp_path / "outside.py").write_text("HIDDEN = 1\n")
    repository.commit("Add a file", {"src/unread.py": "HIDDEN = 1\n"})
    repository.write({"src/untracked.py": "HIDDEN = 1\n"})
    paths = ("src/unread.py", "src/untracked.py", "../outside.py", f"{tmp_path}/outside.py")
    for path in (*paths, ".git/config", "src", "a\0b", "x" * 5_000):
        assert read(owner, path).status_code == 404, path
    for path in paths:  # A note that only claims a path opens no file.
        add(memory, module(f"About {path}", path=path, repo=REPO))
        assert "HIDDEN" not in read(owner, path, lines="1").text

    greeting = repository.root / "src/greeting.py"
    greeting.unlink()
    greeting.symlink_to(tmp_path / "outside.py")
    assert "does not track" in read(owner, "src/greeting.py").json()["limitation"]
    repository.git("rm", "-q", "--cached", "deploy/values.yaml")
    assert "does not track" in read(owner, "deploy/values.yaml").json()["limitation"]

    memory.suppress([shop.fix])
    assert "quicker client" not in read(owner, "src/pool.py", lines="12").text
    memory.suppress(["src/pool.py"])
    assert read(owner, "src/pool.py").status_code == 404
    assert read(owner, "src/pool.py", lines="0").status_code == 400


def test_a_file_is_not_served_whole_once_a_part_of_it_is_withdrawn(shop):
    owner = shop.site.client(shop.site.key)
    whole = read(owner, "deploy/compose.yaml")
    assert whole.json()["limitation"] is None
    assert "wombat" in whole.text
    part = next(note["id"] for note in whole.json()["notes"] if "wombat" in note["title"])
    for withdraw in (shop.site.memory.suppress, shop.site.memory.purge):
        withdraw([part])
        rest = read(owner, "deploy/compose.yaml")
        assert "a part of the file" in rest.json()["limitation"]
        assert "wombat" not in rest.text
        shop.ingest()
        assert "wombat" not in read(owner, "deploy/compose.yaml").text
