import pytest

from tests.library.notes import commit, decision, requirement, sha
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import Hooks


def shipped(hooks, id):
    names = {sha(word): word for word in "abcdef"}
    return "".join(sorted(map(names.get, hooks.linked(f"github-deploy-{id}", "deployed_in"))))


@pytest.mark.parametrize("order", [1, -1])
def test_a_deploy_links_the_commits_since_the_last_of_its_environment(hooks, order):
    events = [
        p.push(p.commit("a", 1)),
        p.deploy(1, "a", 2),
        p.push(p.commit("b", 3), p.commit("c", 4)),
        p.deploy(2, "c", 5, "staging"),
        p.deploy(3, "c", 6, state="failure"),
        p.push(p.commit("d", 0), at=7),  # Written before all of them, and pushed late.
        p.push(p.commit("e", 8)),
        p.deploy(4, "d", 9),
        p.deploy(5, "a", 10),
        p.deploy(6, "e", 11),
    ]
    hooks.send(*events[::order])
    expected = {1: "a", 2: "abc", "3-failed": "", 4: "bcd", 5: "a", 6: "bcde"}
    assert {id: shipped(hooks, id) for id in expected} == expected


def test_an_ingested_commit_ships_with_the_merge_that_brought_it_in(hooks):
    home = {"repo": "github.com/ferry/gates"}
    brought = [{"target": sha("a"), "type": "relates_to"}]
    hooks.memory.record(
        [
            commit("Add ramps", sha("a"), p.hour(1), **home),
            commit("Add horns", sha("b"), p.hour(2), **home),
            commit(
                "Ramps", sha("c"), p.hour(4), attributes={"merge": True}, citations=brought, **home
            ),
            commit("Add menus", sha("d"), p.hour(3), repo="github.com/ferry/galley"),
        ]
    )
    hooks.send(p.deploy(1, "b", 3), p.deploy(2, "c", 5))
    assert (shipped(hooks, 1), shipped(hooks, 2)) == ("b", "ac")


@pytest.mark.parametrize(("service", "state"), [("gates", "accepted"), ("kiosk", "proposed")])
def test_a_deploy_that_names_no_commit_goes_by_time(hooks, service, state):
    hooks.send(
        p.push(p.commit("a", 1)),
        p.cdevent("service.deployed", 2, service, artifactId="pkg:oci/x@sha256%3A0b31"),
        p.push(p.commit("b", 3)),
    )
    assert hooks.linked(hooks.notes("deploy")[0]["id"], "deployed_in") == {sha("a"): state}


@pytest.mark.slow
@pytest.mark.parametrize("start", [10, 23.7])
@pytest.mark.parametrize("order", [1, -1])
def test_a_flapping_alert_is_one_incident(hooks, start, order):
    spells = [(start + n / 4, start + n / 4 + 0.1) for n in range(4)]
    events = [event for a, b in spells for event in (p.alert(a), p.alert(a, b))]
    hooks.send(*events[::order])
    (note,) = hooks.notes()
    assert (hooks.note(note["id"]).at, note["attributes"]["state"]) == (p.hour(start), "resolved")
    hooks.send(p.alert(start + 1.1))
    assert [note["attributes"]["state"] for note in hooks.notes()] == ["open"]


def test_the_same_alert_next_week_is_another_incident(hooks):
    hooks.send(p.alert(1), p.alert(1, 2), p.alert(170))
    assert [note["attributes"]["state"] for note in hooks.notes()] == ["resolved", "open"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_steps_of_an_incident_make_one_note(hooks, order):
    events = [
        p.page("triggered", 1),
        p.page("priority_updated", 2, priority="P1"),
        p.page("annotated", 3, "The pool of readers was exhausted."),
        p.page("resolved", 4),
    ]
    hooks.send(*events[::order])
    note = hooks.note("PX1")
    assert (note.title, note.at, len(hooks.notes())) == ("Scanners time out", p.hour(1), 1)
    assert (note.attributes["severity"], note.attributes["state"]) == ("P1", "resolved")
    assert "pool of readers" in note.content


def test_a_resolution_does_not_rename_its_incident(hooks):
    detected = p.cdevent("incident.detected", 1, "i-1", description="Slow boarding")
    resolved = p.cdevent("incident.resolved", 2, "i-1", description="Back to normal")
    hooks.send(resolved, detected._replace(body={"specversion": "1.0", "data": detected.body}))
    assert hooks.note("i-1").title == "Slow boarding"


def test_a_cdevents_test_run_is_a_test_result(hooks):
    hooks.send(p.cdevent("testsuiterun.finished", 1, "7", outcome="fail", testSuite={"name": "UI"}))
    assert [(n["kind"], n["title"]) for n in hooks.notes()] == [("test_result", "UI failed")]


def test_the_several_names_of_a_service_are_one(hooks):
    mapped = Hooks(hooks.memory, services={"boarding": ["gates api", "ferry/gates"]})
    mapped.send(p.deploy(1, "a", 1), p.page("triggered", 2))
    assert [note["attributes"]["service"] for note in hooks.notes()] == ["boarding"] * 2
    assert hooks.linked("PX1", "caused_by") == {"github-deploy-1": "proposed"}


@pytest.mark.parametrize(
    ("labels", "revised"),
    [
        ({"env": "prod"}, True),
        ({"env": "staging"}, False),
        ({"namespace": "gates-test2"}, False),
        ({"service": "gates-staging"}, False),
    ],
)
def test_a_staging_incident_revises_no_decision(hooks, labels, revised):
    hooks.memory.add(decision("Barriers ask the central ledger.", "ADR-1", "2025-01-01"))
    hooks.send(p.alert(1, description="The ledger of ADR-1 cannot be reached.", **labels))
    assert bool(hooks.note("ADR-1").caveats) == revised


def test_usage_is_feedback_that_revises_its_requirement(hooks):
    hooks.memory.add(requirement("Passengers board with a phone.", "FERRY-1", "2025-01-01"))
    hooks.send(p.generic("usage", requirement="FERRY-1", metric="weekly boardings", value=120))
    assert "weekly boardings: 120" in hooks.note("FERRY-1").context


def test_a_form_with_no_id_or_time_is_a_new_event_each_time(hooks):
    again, named = p.generic("deploy", service="gates"), p.generic("deploy", service="gates", id=7)
    hooks.send(again, again, named, named)
    assert len(hooks.notes()) == 3
