"""Tags are releases, and merges may be deploys."""

import json
from random import Random

import pytest

from fourfold import Draft, Memory
from fourfold.model.releases import parse_release_name
from fourfold_services.config.settings import Settings
from fourfold_services.ingest import ingest
from fourfold_services.sources.events.operations import Deploy
from tests.services.ingest.exports import records

CHANGELOG = """# Changelog

## 1.1.0

- Gift cards can pay for an order.

## 1.0.0

- Orders go through a queue.
"""


@pytest.fixture
def released(shop):
    shop.git("tag", "v1.0.0")
    shop.gift = shop.commit("Accept gift cards", {"CHANGELOG.md": CHANGELOG, "gift.py": "x = 1\n"})
    shop.git("tag", "v1.1.0-rc.1")
    shop.commit("Round prices down")
    shop.git("tag", "-a", "v1.1.0", "-m", "The winter release")
    shop.git("tag", "latest")
    shop.newest = shop.commit("Print receipts")
    return shop


def shipped(memory):
    """The titles of the commits of each deploy that is not retired."""
    notes = {note["id"]: note for note in records(memory, "note")}
    live = [n for n in notes.values() if n["kind"] == "deploy" and n["status"] != "retired"]
    links = [link for link in records(memory, "link") if link["type"] == "deployed_in"]
    return {
        n["ref"]: {notes[k["source"]]["title"] for k in links if k["target"] == n["id"]}
        for n in live
    }


def test_a_release_has_the_commits_that_first_shipped_in_it(memory, released):
    ingest(memory, [released.root])
    assert shipped(memory) == {
        "v1.0.0": {"Open the shop"},
        "v1.1.0-rc.1": {"Accept gift cards"},
        "v1.1.0": {"Accept gift cards", "Round prices down"},
    }
    again = ingest(memory, [released.root])
    assert (again.new, again.changed, again.kinds["deploy"]) == (0, 0, 3)


def test_questions_about_releases(memory, released):
    ingest(memory, [released.root])
    entry, release, *commits = memory.traverse("What changed in 1.1?").notes
    assert (release.ref, entry.path, entry.lines) == ("v1.1.0", "CHANGELOG.md", (5, 5))
    assert {commit.title for commit in commits} == {"Accept gift cards", "Round prices down"}
    for question in (f"When did {released.gift[:8]} ship?", "Which release added gift cards?"):
        answer = memory.traverse(question)
        assert answer.notes[0].ref == "v1.1.0"
        assert "shipped in v1.1.0 (2024-01-04)" in answer.notices[0]
    assert memory.traverse("When did this ship?", start=released.gift).notes[0].ref == "v1.1.0"
    assert "in no known release" in memory.traverse(f"Has {released.newest} shipped?").notices[0]
    assert memory.traverse("What was in the last release?").notes[:2] == (entry, release)
    assert memory.traverse("When was 1.1 released?").notes[0] == release
    assert memory.traverse("The last release?", as_of="2024-01-02").notes[0].ref == "v1.0.0"


def test_a_release_that_does_not_exist_is_said_not_to(memory, released):
    ingest(memory, [released.root])
    answer = memory.traverse("What changed in 9.9?")
    assert answer.notes == ()
    assert answer.notices[0].startswith("No release 9.9 is known. The last is ")


def test_the_last_deploy_is_never_an_old_incident(memory, shop):
    text = "The deploy broke the checkout."
    memory.add(Draft(domain="infrastructure", kind="incident", content=text, at="2018-01-01"))
    question = "What broke in the last deploy?"
    answer = memory.traverse(question)
    assert (answer.notes, answer.notices[0][:23]) == ((), "No deploy or release is")
    shop.git("tag", "v1")
    ingest(memory, [shop.root])
    answer = memory.traverse(question)
    assert [note.kind for note in answer.notes] == ["deploy", "commit"]
    assert "No incident is known since" in answer.notices[0]


def test_a_moved_or_deleted_tag_is_followed_but_not_a_clone_that_lacks_it(
    memory, released, tmp_path
):
    released.git("remote", "add", "origin", "https://example.invalid/acme/shop")
    ingest(memory, [released.root])
    other = released.clone(tmp_path / "other", "--no-tags")
    other.git("remote", "set-url", "origin", "https://example.invalid/acme/shop")
    assert ingest(memory, [other.root]).retired == 0
    released.git("tag", "-d", "v1.1.0-rc.1")
    released.git("tag", "-f", "v1.1.0", released.gift)
    ingest(memory, [released.root])
    assert shipped(memory) == {"v1.0.0": {"Open the shop"}, "v1.1.0": {"Accept gift cards"}}


def test_an_old_checkout_has_no_later_release(memory, released):
    released.git("reset", "-q", "--hard", "v1.0.0")
    ingest(memory, [released.root])
    assert list(shipped(memory)) == ["v1.0.0"]


def test_a_package_of_a_monorepo_ships_only_its_own_commits(memory, shop):
    shop.commit("Add the till", {"packages/till/a.js": "a"})
    shop.commit("Add the scale", {"packages/scale/a.js": "b"})
    for name in ("@shop/till@1.0.0", "scale-v2.0.0"):
        shop.git("tag", name)
    ingest(memory, [shop.root])
    assert shipped(memory) == {
        "@shop/till@1.0.0": {"Add the till"},
        "scale-v2.0.0": {"Add the scale"},
    }


def test_merges_are_deploys_while_the_settings_say_so(memory, shop):
    shop.git("checkout", "-qb", "gift")
    shop.commit("Accept gift cards")
    shop.git("checkout", "-q", "main")
    merge = shop.merge("gift", "Merge gift")
    ingest(memory, [shop.root], settings=Settings(merges_deploy_to="production"))
    ingest(memory, [shop.root])
    assert shipped(memory)[f"merge-{merge[:12]}"] == {"Accept gift cards", "Merge gift"}
    assert memory.traverse("What went out in the last deploy?").notes[0].ref.endswith(merge[:12])
    assert ingest(memory, [shop.root], settings=Settings()).retired == 2


def forge_release(text="Happy holidays.", changed=None):
    deploy = Deploy(
        *("github-release-7", None, "shop", "release", "Released", "v1.1.0"), text=text, repo="shop"
    )
    fields = {"source": "webhook/github", "at": "2024-01-05", "changed": changed or "2024-01-05"}
    draft = deploy.draft()
    attributes = draft.attributes | {"release_tag": "v1.1.0"}
    return Draft.model_validate(dict(draft) | fields | {"attributes": attributes})


@pytest.mark.parametrize("seed", range(4))
def test_a_tag_and_the_forges_release_are_one_note_in_any_order(memory, released, seed):
    steps = [
        lambda: ingest(memory, [released.root]),
        lambda: memory.record([forge_release("A draft.")]),
        lambda: memory.record([forge_release(changed="2024-01-06")]),
    ]
    for step in Random(seed).sample(steps, len(steps)):
        step()
        memory.catch_up()
    (note,) = memory.get(["v1.1.0"])
    assert ("winter" in note.content, note.content.endswith("Happy holidays.")) == (True, True)
    assert shipped(memory)["v1.1.0"] == {"Accept gift cards", "Round prices down"}


def test_a_release_that_an_earlier_version_stored_joins_its_tag(memory, released, tmp_path):
    draft = forge_release()
    del draft.attributes["release_tag"]
    (old_id,) = memory.record([draft]).ids
    header, *lines = memory.export()
    (file := tmp_path / "old.jsonl").write_text(
        "\n".join(map(json.dumps, [header | {"format": 2}, *lines]))
    )
    with Memory(tmp_path / "new.db", model=None) as upgraded:
        upgraded.load(file)
        ingest(upgraded, [released.root])
        assert len(shipped(upgraded)) == 3
        assert upgraded.get([old_id])[0].ref == "v1.1.0"


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("2.3", ("", (2, 3), False)),
        ("v2.3.0rc1", ("", (2, 3, 0), True)),
        ("log4j-2.3.1-beta.2", ("log4j", (2, 3, 1), True)),
        ("pool_1_21_0", ("pool", (1, 21, 0), False)),
        ("sdk/v2/v2.1.0", ("sdk/v2", (2, 1, 0), False)),
        ("release-2024-03-01", ("release", (2024, 3, 1), False)),
        ("v7", ("", (7,), False)),
        ("before-k8s", None),
        ("stable", None),
        ("2.3.x", None),
    ],
)
def test_a_tags_name_gives_its_series_and_version(tag, expected):
    name = parse_release_name(tag)
    assert (name and (name.series, name.numbers, name.is_early)) == expected
