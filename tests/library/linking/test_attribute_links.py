import pytest

from fourfold import Draft
from tests.library.notes import config


def event(memory, kind, at, content, **attributes):
    draft = Draft(domain="infrastructure", kind=kind, at=at, content=content, attributes=attributes)
    return memory.add(draft).note.id


def causes(memory, incident):
    (note,) = memory.get([incident])
    return {link.target: link.state for link in note.links if link.type == "caused_by"}


def test_an_incident_suspects_only_the_last_deploy_of_its_service(memory):
    event(memory, "deploy", "2025-03-01T08:00", "Gates 1", service="gates")
    last = event(memory, "deploy", "2025-03-01T12:00", "Gates 2", service="gates")
    event(memory, "deploy", "2025-03-01T13:00", "Galley 9", service="galley")
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck", service="gates")
    assert causes(memory, incident) == {last: "proposed"}


def test_a_deploy_that_is_reported_late_takes_the_suspicion_over(memory):
    event(memory, "deploy", "2025-03-01T08:00", "Gates 1")
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck")
    last = event(memory, "deploy", "2025-03-01T12:00", "Gates 2")
    assert causes(memory, incident) == {last: "proposed"}


def test_an_incident_that_blames_the_deploy_is_believed(memory):
    deploy = event(memory, "deploy", "2025-03-01T12:00", "Gates 2")
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck after the release.")
    assert causes(memory, incident) == {deploy: "accepted"}


def test_a_deploy_of_weeks_ago_is_not_suspected(memory):
    event(memory, "deploy", "2025-02-01", "Gates 2")
    assert causes(memory, event(memory, "incident", "2025-03-01", "Barriers stuck")) == {}


def test_a_fix_revises_the_commit_to_the_same_file_whichever_arrives_first(memory):
    def commit(at, content, path):
        draft = Draft(
            domain="code", kind="commit", at=at, content=content, attributes={"paths": [path]}
        )
        return memory.add(draft).note.id

    fix = commit("2025-03-05", "Fix the crash on reading torn barcodes", "gate/scanner.py")
    commit("2025-03-02", "Print orders", "galley/orders.py")
    first = commit("2025-03-01", "Read barcodes", "gate/scanner.py")
    assert [(r.note, r.evidence) for r in memory.revisions()] == [(first, (fix,))]


def test_the_same_words_on_another_day_are_another_deploy(memory):
    days = ["2025-03-01", "2025-03-08", "2025-03-08"]
    assert len({event(memory, "deploy", day, "Deployed to production") for day in days}) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_an_incident_suspects_a_config_change_that_came_after_the_deploy(memory, order):
    events = [
        ("deploy", "2025-03-01T08:00", "Gates 1"),
        ("config", "2025-03-01T12:00", "Halve the pool"),
        ("incident", "2025-03-01T14:00", "Barriers stuck"),
    ]
    ids = {one[0]: event(memory, *one, service="gates") for one in events[::order]}
    assert causes(memory, ids["incident"]) == {ids["config"]: "proposed"}


@pytest.mark.parametrize(
    ("words", "blamed"), [("after the rollout", "deploy"), ("since the config change", "config")]
)
def test_the_text_says_which_of_the_two_it_was(memory, words, blamed):
    ids = {
        kind: event(memory, kind, f"2025-03-01T{hour}:00", kind, service="gates")
        for kind, hour in (("deploy", 10), ("config", 12))
    }
    incident = event(memory, "incident", "2025-03-01T14:00", f"Stuck {words}.", service="gates")
    assert causes(memory, incident) == {ids[blamed]: "accepted"}


def test_an_edit_of_an_old_config_is_a_change(memory):
    for changed, content in (("2024-01-01", "Pool of 40"), ("2025-03-01T12:00", "Pool of 4")):
        draft = config(content, "pool", "2024-01-01", changed=changed, attributes={"service": "a"})
        pool = memory.add(draft).note.id
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck", service="a")
    assert causes(memory, incident) == {pool: "proposed"}


@pytest.mark.parametrize(
    ("at", "words", "suspect"),
    [
        ("2025-03-01T14:00", "Gates do not open", "gates"),
        ("2025-03-01T14:00", "Everything is slow", "galley"),
        ("2025-03-02T14:00", "A disk is nearly full", None),
        ("2025-03-01T14:00", "The kiosk shows nothing", None),
    ],
)
def test_an_incident_with_no_service_blames_no_unrelated_deploy(memory, at, words, suspect):
    deploys = {
        service: event(memory, "deploy", when, f"{service} 2", service=service)
        for service, when in (
            ("kiosk", "2025-01-01"),
            ("gates", "2025-03-01T08:00"),
            ("galley", "2025-03-01T13:00"),
        )
    }
    found = causes(memory, event(memory, "incident", at, words))
    assert list(found) == ([deploys[suspect]] if suspect else [])
