"""A stand-in for the REST API of a GitLab in a folder, and the webhooks of the same history."""

import re

from tests.library.notes import sha
from tests.services.trackers.stand_in import TOKEN, StandIn, minute
from tests.services.webhooks.payloads import Sent

PAGE = "https://git.ferry.example/fleet/north/gates"
_ADA = {"id": 3, "username": "ada"}
_PROJECT = {"web_url": PAGE, "default_branch": "main"}
_RELEASE = {
    "description": "Gates open sooner.",
    "released_at": minute(90),
    "commit": {"id": sha("merge 2")},
}
_RELEASE_PAGE, _JOB_PAGE = f"{PAGE}/-/releases/v1.0", f"{PAGE}/-/jobs/9"


class GitLab(StandIn):
    name, target = "gitlab", "git.ferry.example/fleet/north/gates"
    prefix = "/lab/api/v4/projects/fleet%2Fnorth%2Fgates"

    def variables(self):
        return {"GITLAB_API_URL": f"{self.url}/lab/api/v4", "GITLAB_TOKEN": TOKEN}

    def answer(self, path, query):
        number = re.search(r"\d+", path)
        item, after = number and self.items.get(int(number[0])), query.get("updated_after", "")
        if path == "/repository/branches/main":
            return {"commit": {"id": self.pushed[-1]}}
        if path == "/repository/compare":
            new = self.pushed[self.pushed.index(query["from"]) + 1 :]
            return {"commits": [{"id": id} for id in new]}
        if path.startswith("/repository/commits/"):
            commit = {
                "message": "Oil the gate",
                "author_name": "Ada",
                "committed_date": minute(300),
            }
            return [{"new_path": "src/gate.py"}] if path.endswith("/diff") else commit
        match re.sub(r"\d+", "N", path):
            case "":
                return _PROJECT | {"visibility": "private"}
            case "/issues" | "/merge_requests":
                assert (query["order_by"], query["sort"]) == ("updated_at", "asc")
                kept = [i for i in self.items.values() if bool(i.outcome) == (path != "/issues")]
                kept = sorted(kept, key=lambda i: (i.updated, i.number))
                return [_listed(i) for i in kept if minute(i.updated) >= after]
            case "/issues/N/notes" | "/merge_requests/N/notes":
                system = [
                    "added 1 commit",
                    *(["approved this merge request"] if item.outcome else []),
                ]
                notes = [
                    {"id": 1, "body": text, "system": True, "created_at": minute(item.number + 1)}
                    for text in system
                ]
                notes += [_note(item, r) | {"body": r.text} for r in item.remarks]
                return [note | {"author": _ADA} for note in reversed(notes)]
            case "/merge_requests/N/diffs":
                return [{"new_path": "src/gate.py"}]
            case "/merge_requests/N/commits":
                return [
                    {"id": id, "title": title, "authored_date": at}
                    for id, title, at in item.commits[::-1]
                ]
            case "/releases":
                return [_RELEASE | {"tag_name": "v1.0", "_links": {"self": _RELEASE_PAGE}}]
            case "/deployments":
                job = {"finished_at": minute(81), "web_url": _JOB_PAGE, "commit": {"title": "Open"}}
                one = {
                    "id": 7,
                    "status": "success",
                    "sha": sha("merge 2"),
                    "ref": "main",
                    "user": _ADA,
                }
                one |= {"environment": {"name": "production"}, "deployable": job}
                return [one | {"updated_at": minute(81)}] if minute(81) >= after else []

    def webhooks(self):
        def sent(kind, **body):
            fixed = {
                "object_kind": kind,
                "project": _PROJECT | {"visibility_level": 0},
                "user": _ADA,
            }
            return Sent("gitlab", kind, fixed | body)

        for item in self.items.values():
            kind = "merge_request" if item.outcome else "issue"
            own = _shared(item) | {"url": _page(item), "author_id": _ADA["id"]}
            own |= {"labels": [{"title": name} for name in item.labels]}
            action = {"merged": "merge", "closed": "close"}.get(item.outcome, "open")
            yield sent(kind, object_attributes=own | {"action": action})
            if item.outcome:
                approval = {"action": "approved", "actioned_at": minute(item.number + 1)}
                yield sent(kind, object_attributes=own | approval)
            for remark in item.remarks:
                said = {"note": remark.text, "url": f"{_page(item)}#note_{remark.id}"}
                yield sent("note", object_attributes=_note(item, remark) | said, **{kind: own})
        yield sent("release", action="create", id=1, tag="v1.0", url=_RELEASE_PAGE, **_RELEASE)
        yield sent(
            "deployment",
            status="success",
            status_changed_at=minute(81),
            deployment_id=7,
            deployable_url=_JOB_PAGE,
            environment="production",
            commit_url=f"{PAGE}/-/commit/{sha('merge 2')}",
            commit_title="Open",
        )


def _page(item):
    return f"{PAGE}/-/{'merge_requests' if item.outcome else 'issues'}/{item.number}"


def _shared(item):
    own = {
        "id": 7_000_000 + item.number,
        "iid": item.number,
        "title": item.title,
        "description": item.body,
    }
    own |= {"created_at": minute(item.number), "updated_at": minute(item.updated)}
    if not item.outcome:
        return own | {"state": "opened", "confidential": item.restricted}
    return own | {
        "state": item.outcome.replace("open", "opened"),
        "target_branch": item.base,
        "merge_commit_sha": item.merge or None,
        "merged_at": minute(item.number + 5) if item.outcome == "merged" else None,
    }


def _listed(item):
    own = {"web_url": _page(item), "author": _ADA, "labels": list(item.labels)}
    head = {"sha": item.commits[-1][0]} if item.commits else {}
    return _shared(item) | own | head | {"user_notes_count": len(item.remarks)}


def _note(item, remark):
    position = {"position": {"new_path": remark.path, "new_line": 12}} if remark.path else {}
    return position | {
        "id": remark.id,
        "created_at": minute(remark.id),
        "updated_at": minute(remark.at),
        "system": False,
        "internal": remark.restricted,
        "noteable_type": "MergeRequest" if item.outcome else "Issue",
    }
