"""Stand-ins for Jira Cloud and Jira Data Center, and the webhooks of the same history."""

import re
from base64 import b64encode

from tests.services.trackers.stand_in import TOKEN, StandIn, minute, moment
from tests.services.webhooks.payloads import Sent

#: A search gives only so many of an issue's comments.
_INLINE = 3


class JiraDataCenter(StandIn):
    name, target, prefix = "jira", "FERRY", "/jira/rest/api/2"
    project_type = "service_desk"

    def variables(self):
        return {"JIRA_URL": f"{self.url}/jira", "JIRA_API_TOKEN": TOKEN}

    def answer(self, path, query):
        start = int(query.get("startAt", 0))
        if path == "/myself":
            return {"name": "ada"}
        if path == "/project/FERRY":
            return {"key": "FERRY", "projectTypeKey": self.project_type}
        if path == "/search":
            found, issues = self._search(query, start)
            return {"startAt": start, "total": found, "issues": issues}
        if number := re.fullmatch(r"/issue/FERRY-(\d+)/comment", path):
            remarks, expanded = self.items[int(number[1])].remarks, query["expand"] == "properties"
            comments = [self._comment(r, expanded) for r in remarks[start:][: self.page_size]]
            return {"total": len(remarks), "comments": comments}
        return None

    def webhooks(self):
        for item in self.items.values():
            issue = _issue(item)
            yield Sent("jira", "", {"webhookEvent": "jira:issue_created", "issue": issue})
            for remark in item.remarks:
                said = {"issue": issue, "comment": self._comment(remark, True)}
                yield Sent("jira", "", {"webhookEvent": "comment_created"} | said)

    def _search(self, query, start):
        pattern = r'project = "FERRY"(?: AND updated >= (\d+))? ORDER BY updated ASC, key ASC'
        since = int(re.fullmatch(pattern, query["jql"])[1] or 0) / 1000
        kept = [i for i in self.items.values() if moment(minute(i.updated)).timestamp() >= since]
        kept.sort(key=lambda item: (item.updated, item.number))
        issues = []
        for item in kept[start:][: min(self.page_size, int(query["maxResults"]))]:
            comments = [self._comment(remark, False) for remark in item.remarks[:_INLINE]]
            issue = _issue(item)
            fields = issue["fields"] | {
                "comment": {"comments": comments, "total": len(item.remarks)}
            }
            asked = query["fields"].split(",")
            issues.append(issue | {"fields": {k: v for k, v in fields.items() if k in asked}})
        return len(kept), issues

    def _comment(self, remark, expanded):
        mark = {"key": "sd.public.comment", "value": {"internal": remark.restricted}}
        return _comment(remark) | ({"properties": [mark]} if expanded else {})


class JiraCloud(JiraDataCenter):
    project_type = "software"
    authorization = f"Basic {b64encode(f'ada@ferry.example:{TOKEN}'.encode()).decode()}"

    def variables(self):
        return super().variables() | {"JIRA_EMAIL": "ada@ferry.example"}

    def answer(self, path, query):
        if path == "/myself":
            return {"accountId": "5b10"}
        if path == "/search/jql":
            start = int(query.get("nextPageToken", "after-0").removeprefix("after-"))
            found, issues = self._search(query, start)
            end = start + len(issues)
            token = {"nextPageToken": f"after-{end}"} if end < found else {}
            return {"issues": issues, "isLast": not token} | token
        return None if path == "/search" else super().answer(path, query)

    def _comment(self, remark, expanded):
        return _comment(remark) | ({"visibility": {"type": "role"}} if remark.restricted else {})


def _time(number):
    return minute(number).replace("Z", ".000+0000")


def _issue(item):
    return {
        "id": str(item.number),
        "key": f"FERRY-{item.number}",
        "self": f"https://ferry.example/rest/api/2/issue/{item.number}",
        "fields": {
            "summary": item.title,
            "description": item.body,
            "issuetype": {"name": "Bug" if item.labels else "Story"},
            "status": {"name": "Done"},
            "resolution": {"name": "Won't Do"} if item.outcome == "closed" else None,
            "security": {"name": "Board"} if item.restricted else None,
            "reporter": {"displayName": "Ada"},
            "created": _time(item.number),
            "updated": _time(item.updated),
        },
    }


def _comment(remark):
    times = {"created": _time(remark.id), "updated": _time(remark.at)}
    return {"id": str(remark.id), "body": remark.text, "author": {"displayName": "Ada"}} | times
