"""Reads CDEvents, sent as binary or structured CloudEvents."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from fourfold import Draft
from fourfold.model.identity import digest
from fourfold.model.timeline import IncidentStep, StepKind
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.operations import (
    CiRun,
    Deploy,
    incident_draft,
    is_sha,
    make_ref,
)
from fourfold_services.sources.events.provider import (
    Body,
    Event,
    EventProvider,
    Handler,
    Headers,
    Skip,
    required_text,
    required_time,
)

_TYPE = re.compile(r"dev\.cdevents\.(\w+\.\w+)\.\d")
_VERBS = {
    "service.deployed": "Deployed",
    "service.upgraded": "Deployed",
    "service.rolledback": "Rolled back",
}
_STEPS: dict[str, StepKind] = {
    "incident.detected": "triggered",
    "incident.reported": "updated",
    "incident.resolved": "resolved",
}
_RUNS = ("testsuiterun.finished", "testcaserun.finished", "pipelinerun.finished")
_OUTCOMES = {"pass": "passed", "success": "passed"} | dict.fromkeys(
    ("fail", "failure", "error"), "failed"
)
#: A package URL, such as `pkg:oci/shop@sha256:0b31` or `pkg:github/acme/shop@1f0c9e2`.
_ARTIFACT = re.compile(r"pkg:[^@?#]*?(?P<name>[^/@?#]+)@(?P<version>[^?#]+)")
_DIGEST_CHARACTERS = len("sha256:") + 12


def _deploy(event: Event) -> Sequence[Draft]:
    body = event.body
    artifact = _ARTIFACT.match(json_fields.text(body, "subject", "content", "artifactId"))
    version = unquote(artifact["version"]) if artifact else ""
    shas = (json_fields.text(body, "customData", "sha"), version)
    at = required_time(body, "context", "timestamp")
    names = required_text(body, "subject", "id"), artifact["name"] if artifact else ""
    source, id = json_fields.text(body, "context", "source"), required_text(body, "context", "id")
    return [
        Deploy(
            ref=make_ref("deploy", digest(source, id, event.name)[:10]),
            at=at,
            service=event.service(*names),
            environment=json_fields.text(body, "subject", "content", "environment", "id"),
            verb=_VERBS[event.name],
            version=version[:_DIGEST_CHARACTERS] if ":" in version or is_sha(version) else version,
            # A build number has only digits. It could be a sha, but is not taken for one.
            head=next((sha for sha in shas if is_sha(sha) and not sha.isdecimal()), ""),
            text=f"Artifact: {unquote(artifact[0])}" if artifact else "",
            repo=normalise_remote(json_fields.text(body, "customData", "repository")),
        ).draft()
    ]


def _incident(event: Event) -> Sequence[Draft]:
    content = json_fields.mapping(event.body, "subject", "content")
    description = json_fields.text(content, "description")
    step = IncidentStep(
        at=required_time(event.body, "context", "timestamp"),
        event=_STEPS[event.name],
        title=description.partition("\n")[0],
        text=description,
        service=event.service(json_fields.text(content, "service", "id")),
        environment=json_fields.text(content, "environment", "id"),
        severity=json_fields.text(event.body, "customData", "severity"),
    )
    ref = required_text(event.body, "subject", "id")
    return [incident_draft(ref, step, url=json_fields.text(content, "ticketURI"))]


def _run(event: Event) -> Sequence[Draft]:
    content, id = (
        json_fields.mapping(event.body, "subject", "content"),
        required_text(event.body, "subject", "id"),
    )
    if not (outcome := _OUTCOMES.get(json_fields.text(content, "outcome"))):
        raise Skip("the run neither passed nor failed")
    names = [json_fields.text(content, part, "name") for part in ("testCase", "testSuite")]
    return [
        CiRun(
            ref=make_ref(event.name.partition(".")[0], id),
            at=required_time(event.body, "context", "timestamp"),
            name=next(filter(None, [*names, json_fields.text(content, "pipelineName")]), id),
            outcome=outcome,
            sha=json_fields.text(event.body, "customData", "sha"),
            text=json_fields.text(content, "reason") or json_fields.text(content, "errors"),
            url=json_fields.text(content, "uri") or json_fields.text(content, "url"),
        ).draft()
    ]


def _unwrap(body: Body) -> Body:
    return body if "context" in body else json_fields.mapping(body, "data") or body


def _event_of(headers: Headers, body: Body) -> str:
    type = json_fields.text(body, "context", "type")
    return found[1] if (found := _TYPE.match(type)) else type


PROVIDER = EventProvider(
    name="cdevents",
    event_of=_event_of,
    unwrap=_unwrap,
    handlers=dict.fromkeys(_VERBS, Handler(_deploy, "infrastructure"))
    | dict.fromkeys(_STEPS, Handler(_incident, "infrastructure"))
    | dict.fromkeys(_RUNS, Handler(_run, "code")),
)
