"""Small events in each sender's shape, about a made-up ferry line. Times count hours."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from tests.library.notes import sha

ADDRESS = "https://github.com/ferry/gates"
_REPOSITORY = {"html_url": ADDRESS, "default_branch": "main"}
_PROJECT = {"web_url": "https://gitlab.com/ferry/galley", "default_branch": "main"}


class Sent(NamedTuple):
    provider: str
    name: str
    body: dict


def hour(hours):
    return datetime(2025, 3, 3, tzinfo=UTC) + timedelta(hours=hours)


def iso(hours):
    return hour(hours).isoformat()


def github(name, **body):
    return Sent("github", name, {"repository": _REPOSITORY} | body)


def gitlab(name, own=None, **body):
    fixed = {"object_kind": name, "project": _PROJECT, "user": {"username": "purser"}}
    return Sent("gitlab", name, fixed | {"object_attributes": own or {}} | body)


def generic(type, **body):
    return Sent("generic", type, {"type": type} | body)


def commit(word, at, message=None, *paths):
    return {
        "id": sha(word),
        "message": message or f"Add the {word}",
        "timestamp": iso(at),
        "author": {"name": "Ada"},
        "added": list(paths or [f"src/{word}.py"]),
    }


def push(*commits, at=None, branch="main"):
    pushed = {"pushed_at": int(hour(at).timestamp())} if at else {}
    return github(
        "push",
        ref=f"refs/heads/{branch}",
        after=commits[-1]["id"],
        commits=list(commits),
        repository=_REPOSITORY | pushed,
    )


def merge(number, merged_as, at, title, body=None, base="main"):
    request = {"number": number, "title": title, "body": body, "base": {"ref": base}}
    request |= {"merged": True, "merged_at": iso(at), "merge_commit_sha": merged_as}
    return github("pull_request", action="closed", pull_request=request)


def review(number, at, text, state="commented", action="submitted"):
    said = {"id": 900 + at, "body": text, "state": state, "submitted_at": iso(at)}
    request = {"number": number, "title": "Scan tickets"}
    return github("pull_request_review", action=action, review=said, pull_request=request)


def _issue(number, at, body, labels=(), **more):
    fields = {"number": number, "title": "Board with a phone", "body": body, "state": "open"}
    times = {"created_at": iso(0), "updated_at": iso(at)}
    return fields | times | {"labels": [{"name": name} for name in labels]} | more


def issue(number, at, body="Passengers board with a phone.", action="edited", **more):
    return github("issues", action=action, issue=_issue(number, at, body, **more))


def comment(number, at, text, action="created", body="Passengers board with a phone.", **more):
    said = {"id": 500 + at, "body": text, "created_at": iso(at), "updated_at": iso(at)}
    about = _issue(number, at, body, **more)
    return github("issue_comment", action=action, issue=about, comment=said)


def run(id, word, at, conclusion, branch="main"):
    fields = {"id": id, "name": "CI", "head_sha": sha(word), "head_branch": branch}
    done = {"conclusion": conclusion, "updated_at": iso(at)}
    return github("workflow_run", action="completed", workflow_run=fields | done)


def deploy(id, word, at, environment="production", state="success"):
    status = {"state": state, "environment": environment, "created_at": iso(at)}
    deployment = {"id": id, "sha": sha(word)}
    return github("deployment_status", deployment=deployment, deployment_status=status)


def alert(began, ended=None, summary="Barriers stay shut", description="", **labels):
    one = {
        "status": "firing" if ended is None else "resolved",
        "labels": {"alertname": "BarriersShut", "severity": "critical"} | labels,
        "annotations": {"summary": summary, "description": description},
        "startsAt": iso(began),
        "endsAt": "0001-01-01T00:00:00Z" if ended is None else iso(ended),
    }
    return Sent("alertmanager", "alerts", {"status": one["status"], "alerts": [one]})


def page(step, at, note="", service="Gates API", priority=None):
    incident = {"id": "PX1", "title": "Scanners time out", "service": {"summary": service}}
    incident |= {"urgency": "high", "priority": priority and {"summary": priority}}
    data = {"incident": {"id": "PX1", "summary": "Scanners time out"}, "content": note}
    event = {"event_type": f"incident.{step}", "occurred_at": iso(at)}
    return Sent("pagerduty", "", {"event": event | {"data": data if note else incident}})


def cdevent(type, at, subject, **content):
    context = {"id": f"e{at}", "source": "/cd", "timestamp": iso(at)}
    context |= {"type": f"dev.cdevents.{type}.0.2.0"}
    return Sent(
        "cdevents", "", {"context": context, "subject": {"id": subject, "content": content}}
    )


def jira(name, at, type="Story", comment=None, **fields):
    fields |= {"summary": "Reserve a cabin", "issuetype": {"name": type}}
    fields |= {"created": "2025-03-03T00:00:00.000+0000", "updated": iso(at)}
    body = {"webhookEvent": name, "issue": {"key": "FERRY-7", "fields": fields}}
    said = {"comment": {"id": "71", "created": iso(at)} | comment} if comment else {}
    return Sent("jira", name, body | said)
