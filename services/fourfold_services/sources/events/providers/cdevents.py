"""CDEvents, as binary or structured CloudEvents."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from fourfold import Draft
from fourfold.model.identity import digest
from fourfold.model.timeline import IncidentStep, StepKind
from fourfold_services.git.remotes import normalise_remote
from fourfold_services.sources import loose
from fourfold_services.sources.events.operations import CiRun, Deploy, incident_draft, is_sha, label
from fourfold_services.sources.events.provider import (
    Body,
    Event,
    EventProvider,
    Handler,
    Headers,
    Skip,
    needed,
    needed_time,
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
    artifact = _ARTIFACT.match(loose.text(body, "subject", "content", "artifactId"))
    version = unquote(artifact["version"]) if artifact else ""
    shas = (loose.text(body, "customData", "sha"), version)
    at = needed_time(body, "context", "timestamp")
    names = needed(body, "subject", "id"), artifact["name"] if artifact else ""
    source, id = loose.text(body, "context", "source"), needed(body, "context", "id")
    return [
        Deploy(
            ref=label("deploy", digest(source, id, event.name)[:10]),
            at=at,
            service=event.service(*names),
            environment=loose.text(body, "subject", "content", "environment", "id"),
            verb=_VERBS[event.name],
            version=version[:_DIGEST_CHARACTERS] if ":" in version or is_sha(version) else version,
            # A build number is not a sha, although it could be.
            head=next((sha for sha in shas if is_sha(sha) and not sha.isdecimal()), ""),
            text=f"Artifact: {unquote(artifact[0])}" if artifact else "",
            repo=normalise_remote(loose.text(body, "customData", "repository")),
        ).draft()
    ]


def _incident(event: Event) -> Sequence[Draft]:
    content = loose.table(event.body, "subject", "content")
    description = loose.text(content, "description")
    step = IncidentStep(
        at=needed_time(event.body, "context", "timestamp"),
        event=_STEPS[event.name],
        title=description.partition("\n")[0],
        text=description,
        service=event.service(loose.text(content, "service", "id")),
        environment=loose.text(content, "environment", "id"),
        severity=loose.text(event.body, "customData", "severity"),
    )
    ref = needed(event.body, "subject", "id")
    return [incident_draft(ref, step, url=loose.text(content, "ticketURI"))]


def _run(event: Event) -> Sequence[Draft]:
    content, id = loose.table(event.body, "subject", "content"), needed(event.body, "subject", "id")
    if not (outcome := _OUTCOMES.get(loose.text(content, "outcome"))):
        raise Skip("the run neither passed nor failed")
    names = [loose.text(content, part, "name") for part in ("testCase", "testSuite")]
    return [
        CiRun(
            ref=label(event.name.partition(".")[0], id),
            at=needed_time(event.body, "context", "timestamp"),
            name=next(filter(None, [*names, loose.text(content, "pipelineName")]), id),
            outcome=outcome,
            sha=loose.text(event.body, "customData", "sha"),
            text=loose.text(content, "reason") or loose.text(content, "errors"),
            url=loose.text(content, "uri") or loose.text(content, "url"),
        ).draft()
    ]


def _unwrap(body: Body) -> Body:
    return body if "context" in body else loose.table(body, "data") or body


def _event_of(headers: Headers, body: Body) -> str:
    type = loose.text(body, "context", "type")
    return found[1] if (found := _TYPE.match(type)) else type


PROVIDER = EventProvider(
    name="cdevents",
    event_of=_event_of,
    unwrap=_unwrap,
    handlers=dict.fromkeys(_VERBS, Handler(_deploy, "infrastructure"))
    | dict.fromkeys(_STEPS, Handler(_incident, "infrastructure"))
    | dict.fromkeys(_RUNS, Handler(_run, "code")),
)
