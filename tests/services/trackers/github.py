"""A stand-in for GitHub Enterprise Server's REST API, and the webhooks of the same history."""

import re

from tests.library.notes import sha
from tests.services.trackers.stand_in import TOKEN, StandIn, minute
from tests.services.webhooks.payloads import Sent

PAGE = "https://github.com/ferry/gates"
REPOSITORY = {"html_url": PAGE, "default_branch": "main", "private": False}
_BY = {"user": {"login": "ada", "type": "User"}, "author_association": "MEMBER"}
_RELEASE = {"id": 4, "tag_name": "v1.0", "body": "Gates open sooner.", "published_at": minute(90)}
_DEPLOYMENT = {"id": 7, "sha": sha("merge 2"), "ref": "main", "environment": "production"}
_DEPLOYMENT |= {"created_at": minute(80), "updated_at": minute(81)}
_STATUSES = [{"state": s, "created_at": minute(m)} for s, m in [("success", 81), ("queued", 80)]]


class GitHub(StandIn):
    name, target, prefix = "github", "ferry/gates", "/api/v3/repos/ferry/gates"
    ancestors = ()

    def variables(self):
        return {"GITHUB_API_URL": f"{self.url}/api/v3", "GITHUB_TOKEN": TOKEN}

    def answer(self, path, query):
        number = re.search(r"\d+", path)
        item, every = number and self.items.get(int(number[0])), self.items.values()
        since = query.get("since", "")
        match re.sub(r"\d+", "N", path):
            case "":
                return REPOSITORY
            case "/issues" | "/pulls":
                assert query["state"] == "all"
                kept = [
                    i
                    for i in every
                    if (i.outcome if path == "/pulls" else not since or minute(i.updated) >= since)
                ]
                order = "updated" if query.get("sort") == "updated" else "number"
                return sorted(
                    kept,
                    key=lambda i: (getattr(i, order), i.number),
                    reverse=query.get("direction") != "asc",
                )
            case "/issues/comments" | "/pulls/comments":
                said = [
                    (i, r) for i in every for r in i.remarks if bool(r.path) == ("pulls" in path)
                ]
                return sorted(
                    (p for p in said if not since or minute(p[1].at) >= since),
                    key=lambda p: p[1].at,
                )
            case "/issues/N":
                return item and _issue(item)
            case "/pulls/N/reviews":
                return [_review(item), {"id": 1, "state": "PENDING", "body": "Not sent yet."}]
            case "/pulls/N/files":
                return [{"filename": "src/gate.py"}]
            case "/pulls/N/commits":
                return [*map(_commit, item.commits)]
            case "/commits":
                return [*map(_commit, self.ancestors)]
            case "/releases":
                return [{"id": 5, "tag_name": "v2.0", "draft": True, "body": "Not out."}, _RELEASE]
            case "/deployments":
                return [_DEPLOYMENT]
            case "/deployments/N/statuses":
                return _STATUSES
        return self._about_commits(path)

    def _about_commits(self, path):
        if path == "/branches/main":
            return {"commit": {"sha": self.pushed[-1]}}
        if compared := re.fullmatch(r"/compare/(\w+)\.\.\.\w+", path):
            new = self.pushed[self.pushed.index(compared[1]) + 1 :]
            return {"commits": [{"sha": id} for id in new]}
        if path.startswith("/commits/"):
            by = {"name": "Ada", "date": minute(300)}
            commit = {"message": "Oil the gate", "author": by, "committer": by}
            return {"commit": commit, "files": [{"filename": "src/gate.py"}]}
        return None

    def render(self, path, entry):
        if path.endswith("/comments"):
            return _comment(*entry)
        return {"/issues": _issue, "/pulls": _request}.get(path, lambda same: same)(entry)

    def webhooks(self):
        def sent(name, action, **body):
            return Sent("github", name, {"repository": REPOSITORY, "action": action} | body)

        for item in self.items.values():
            if item.outcome:
                request = _request(item) | {"merged": item.outcome == "merged"}
                action = "opened" if item.outcome == "open" else "closed"
                yield sent("pull_request", action, pull_request=request)
                yield sent(
                    "pull_request_review", "submitted", pull_request=request, review=_review(item)
                )
            else:
                yield sent("issues", "opened", issue=_issue(item))
            for remark in item.remarks:
                comment = _comment(item, remark)
                if remark.path:
                    yield sent(
                        "pull_request_review_comment",
                        "created",
                        pull_request=request,
                        comment=comment,
                    )
                else:
                    yield sent("issue_comment", "created", issue=_issue(item), comment=comment)
        yield sent("release", "published", release=_RELEASE)
        for status in reversed(_STATUSES):
            yield sent(
                "deployment_status", "created", deployment=_DEPLOYMENT, deployment_status=status
            )


def _shared(item):
    return _BY | {
        "id": 7_000_000 + item.number,
        "number": item.number,
        "title": item.title,
        "body": item.body,
        "state": "closed" if item.outcome in ("merged", "closed") else "open",
        "labels": [{"name": name} for name in item.labels],
        "html_url": f"{PAGE}/{'pull' if item.outcome else 'issues'}/{item.number}",
        "created_at": minute(item.number),
        "updated_at": minute(item.updated),
    }


def _issue(item):
    return _shared(item) | ({"pull_request": {"merged_at": None}} if item.outcome else {})


def _request(item):
    return _shared(item) | {
        "base": {"ref": item.base},
        "head": {"sha": item.commits[-1][0] if item.commits else sha("head")},
        "merged_at": minute(item.number + 5) if item.outcome == "merged" else None,
        "merge_commit_sha": item.merge or sha("a trial merge"),
    }


def _comment(item, remark):
    own = _BY | {"id": remark.id, "body": remark.text}
    own |= {"created_at": minute(remark.id), "updated_at": minute(remark.at)}
    page = _shared(item)["html_url"]
    if not remark.path:
        return own | {
            "issue_url": f"/issues/{item.number}",
            "html_url": f"{page}#issuecomment-{remark.id}",
        }
    return own | {
        "pull_request_url": f"/pulls/{item.number}",
        "html_url": f"{page}#discussion_r{remark.id}",
        "path": remark.path,
        "original_line": 12,
        "diff_hunk": "@@ -11,2 +11,2 @@\n def open_gate():\n-    wait(1)\n+    wait(3)",
    }


def _review(item):
    return _BY | {
        "id": item.number,
        "state": "APPROVED",
        "body": "LGTM",
        "submitted_at": minute(item.number + 1),
    }


def _commit(commit):
    id, subject, date = commit
    return {"sha": id, "commit": {"message": f"{subject}\n\nMore.", "author": {"date": date}}}
