"""The faults of a service that its page names, each with its next step."""

from dataclasses import replace
from datetime import timedelta

from fourfold.model import times
from fourfold.model.deliveries import ParsedDelivery
from fourfold_services.ingest.last_read import mark_read


def faults(client):
    found = client.get("/api/health").json()["faults"]
    return {fault["problem"].partition(" since")[0]: fault["next_step"] for fault in found}


def test_a_late_pull_and_a_failed_delivery_are_faults(empty):
    memory, project = empty.memory, empty.provider.project
    pulls = {"pull": ("github a/b", "jira SHOP", "jira TILL")}
    empty.provider.project = replace(project, settings=project.settings.model_copy(update=pulls))
    mark_read(memory, "github", "github.com/a/b", times.now() - timedelta(hours=2))
    mark_read(memory, "jira", "TILL", times.now())
    id = memory.deliver("github", "push", "{}").id
    memory.take_deliveries(1)
    memory.file_deliveries([ParsedDelivery(delivery=id, fate="failed", reason="no commits")])
    found = faults(empty.client(empty.token()))
    assert {problem: step.split("`")[1] for problem, step in found.items()} == {
        "1 of the webhooks' deliveries failed": "fourfold deliveries",
        "The scheduled pull of github a/b has not succeeded": "fourfold pull github a/b",
        "The scheduled pull of jira SHOP has not succeeded yet": "fourfold pull jira SHOP",
    }
    assert faults(empty.client(empty.token("bob", domains=("code",)))) == {}
