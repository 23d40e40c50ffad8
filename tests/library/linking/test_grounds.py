"""What a link by similarity must rest on, and what its reason says."""

import pytest

from fourfold import Draft
from fourfold.linking import pair_features
from fourfold.schema.link_building import similarity_reason
from fourfold.text.words import terms

ASKED = "Passengers can reserve a kennel for a dog on the overnight crossing."
BUILT = "Add kennel reservations for dogs on overnight crossings"


def links_between(memory, *drafts):
    first, *others = memory.record(drafts).ids
    memory.catch_up()
    found = {link.other(first): link for link in memory.get([first])[0].links}
    return [found.get(id) for id in others]


@pytest.mark.parametrize(
    ("built", "type"),
    [("2025-03-20", "implements"), ("2025-03-12", "implements"), ("2025-02-26", "relates_to")],
)
def test_a_commit_does_not_implement_what_was_asked_for_weeks_later(open_file, built, type):
    asked = Draft(domain="requirements", kind="requirement", at="2025-03-15", content=ASKED)
    commit = Draft(domain="code", kind="commit", at=built, content=BUILT)
    (link,) = links_between(open_file(model="auto"), asked, commit)
    assert link.type == type


def test_of_two_like_commits_the_one_in_the_same_repository_is_linked(open_file):
    asked = Draft(domain="requirements", kind="requirement", repo="ferry", content=ASKED)
    commits = [
        Draft(domain="code", kind="commit", repo=repo, ref=sha, content=BUILT)
        for repo, sha in (("ferry", "a1b2c3d"), ("hotel", "d4e5f6a"))
    ]
    own, other = links_between(open_file(model="auto"), asked, *commits)
    assert own.state == "accepted"
    assert other.confidence < own.confidence


def test_of_two_like_commits_the_one_that_changes_the_page_is_surer(open_file):
    page = Draft(domain="infrastructure", path="ops/kennel-rota.md", content=ASKED)
    commits = [
        Draft(domain="code", kind="commit", ref=sha, content=BUILT, attributes={"paths": [path]})
        for sha, path in (("a1b2c3d", "old/kennel-rota.md"), ("d4e5f6a", "old/kennel-list.md"))
    ]
    changing, other = links_between(open_file(model="auto"), page, *commits)
    assert changing.confidence > other.confidence


@pytest.mark.parametrize("kind", ["config", "fact"])
def test_two_files_of_one_kind_are_not_linked_for_their_template(open_file, kind):
    files = [
        Draft(
            domain=domain,
            kind=kind,
            path=f"{name}/budget.yaml",
            content=f"kind: PodDisruptionBudget\nname: {name}\nminAvailable: 1",
        )
        for name, domain in (
            ("gate", "infrastructure"),
            ("galley", "infrastructure" if kind == "config" else "architecture"),
        )
    ]
    assert links_between(open_file(model="auto"), *files) == [None]


def test_general_words_alone_do_not_get_a_link_accepted(open_file):
    asked = Draft(
        domain="requirements",
        kind="requirement",
        at="2025-03-15",
        title="Import time",
        content="Customs officers hand a stamped passport back at the quay.",
    )
    decided = Draft(
        domain="architecture",
        kind="decision",
        at="2025-03-16",
        title="Time to import",
        content="Python loads numpy lazily, so the interpreter boots within milliseconds.",
    )
    (link,) = links_between(open_file(model="auto"), asked, decided)
    assert link is None or link.state == "proposed"


@pytest.mark.parametrize(
    ("text", "through", "ending"),
    [
        ("Use the time import for GitHub", False, "; both say GitHub"),
        ("Use the time import", False, "; close in meaning"),
        ("Use the time import", True, "; both bear on the same decision"),
    ],
)
def test_a_reason_names_only_particular_words(open_file, text, through, ending):
    memory = open_file()
    drafts = [Draft(domain=domain, content=text) for domain in ("code", "requirements")]
    decision = Draft(domain="architecture", kind="decision", content="A secret plan")
    a, b, third = memory.get(memory.record([*drafts, decision]).ids)
    shared = dict.fromkeys(terms(text), 1.0)
    assert similarity_reason(a, b, shared, third if through else None).endswith(ending)


@pytest.mark.parametrize(("crowd", "states"), [(10_000, {"proposed"}), (1, set())])
def test_among_very_many_files_a_doubtful_link_is_not_proposed(
    open_file, monkeypatch, crowd, states
):
    monkeypatch.setattr(pair_features, "_CROWD", crowd)
    asked = Draft(domain="requirements", kind="requirement", path="docs/wants.md", content=ASKED)
    files = [
        Draft(domain="code", kind="module", path=path, title=path, content=ASKED)
        for path in ("src/one.py", "src/two.py")
    ]
    links = links_between(open_file(model="auto"), asked, *files)
    assert {link.state for link in links if link} == states


def test_a_commit_does_not_implement_the_decision_that_replaces_its_work(open_file):
    commit = Draft(domain="code", kind="commit", at="2025-03-12", content=BUILT)
    said = "Dogs stay in cabins. This replaces the kennel reservations on overnight crossings."
    decided = Draft(domain="architecture", kind="decision", at="2025-03-15", content=said)
    (link,) = links_between(open_file(model="auto"), commit, decided)
    assert link.type == "relates_to"
