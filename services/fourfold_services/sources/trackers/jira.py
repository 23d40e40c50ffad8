"""Pulls a project's issues and comments from Jira Cloud or Jira Data Center.

Version 2 of the API is used, because it has the markup that webhooks have, on both products.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from fourfold import Draft, InputError
from fourfold_services.sources import json_fields
from fourfold_services.sources.events.providers.jira import PROVIDER
from fourfold_services.sources.pull import Batch, SourceContext
from fourfold_services.sources.trackers.api import PAGE_SIZE, Api, Page
from fourfold_services.sources.trackers.credentials import from_variables, url_in, variable
from fourfold_services.sources.trackers.marks import changes_since
from fourfold_services.sources.trackers.reading import Reading

_KEY = re.compile(r"[A-Z][A-Z0-9_]{0,254}")
_FIELDS = (
    "summary,description,issuetype,status,resolution,priority,labels,parent,reporter,creator,"
    "created,updated,security,comment"
)
_ADVICE = "needs the permission Browse Projects, and if it has scopes, read:jira-work"


class Jira:
    def __init__(self, context: SourceContext) -> None:
        self._context, self.target = context, context.target.upper()
        if not _KEY.fullmatch(self.target):
            raise InputError("name the Jira project by its key, as in `fourfold pull jira SHOP`")
        if not (site := url_in("JIRA_URL", "JIRA_BASE_URL", "JIRA_SERVER")):
            raise InputError(
                "set JIRA_URL to the site's address, such as https://acme.atlassian.net"
            )
        if not (token := from_variables("JIRA_API_TOKEN", "JIRA_PERSONAL_TOKEN", "JIRA_TOKEN")):
            raise InputError("set JIRA_API_TOKEN to a token, and for Jira Cloud set JIRA_EMAIL too")
        _, user = variable("JIRA_EMAIL", "JIRA_USER_EMAIL")
        origin = token.origin + (f" for {user}" if user else ", with no JIRA_EMAIL as Cloud needs")
        credential = replace(token, user=user, origin=origin)
        self._api = Api("Jira", f"{site}/rest/api/2", credential, lambda _: _ADVICE, context.notify)

    def fetch(self, cursor: str | None) -> Iterator[Batch]:
        with closing(self._api) as api:
            reading = Reading(PROVIDER, self._context, cursor)
            # Elsewhere Jira takes a wrong token for an anonymous user, who simply finds nothing.
            is_cloud = json_fields.get(api.get("myself"), "accountId") is not None
            project = api.get(f"project/{self.target}")
            # A search does not mark a service desk's internal comments on Data Center.
            is_desk = json_fields.text(project, "projectTypeKey") not in ("software", "business")
            changes = changes_since(reading.marks["issues"], partial(self._search, is_cloud))
            yield from reading.batches("issues", changes, partial(self._issue, reading, is_desk))

    def _search(self, is_cloud: bool, since: datetime | None) -> Iterator[Page]:
        # A number is milliseconds since 1970, whereas a date would be in the user's time zone.
        after = f" AND updated >= {int(since.timestamp()) * 1000}" if since else ""
        jql = f'project = "{self.target}"{after} ORDER BY updated ASC, key ASC'
        if not is_cloud:
            yield from self._numbered_pages("search", "issues", jql=jql, fields=_FIELDS)
            return
        token, is_last = None, False
        while not is_last:
            found = self._api.get(
                "search/jql", jql=jql, fields=_FIELDS, maxResults=PAGE_SIZE, nextPageToken=token
            )
            before, token = token, json_fields.text(found, "nextPageToken")
            is_last = token in ("", before) or json_fields.get(found, "isLast") is True
            yield Page(json_fields.items(found, "issues"), is_last)

    def _numbered_pages(self, path: str, field: str, **query: str) -> Iterator[Page]:
        start, is_last = 0, False
        while not is_last:
            found = self._api.get(path, startAt=start, maxResults=PAGE_SIZE, **query)
            items = json_fields.items(found, field)
            start += len(items)  # The server may give fewer than were asked for.
            is_last = not items or start >= _total(found)
            yield Page(items, is_last)

    def _issue(self, reading: Reading, is_desk: bool, item: object) -> Sequence[Draft]:
        fields = json_fields.mapping(item, "fields")
        comments: list[Any] = json_fields.items(fields, "comment", "comments")
        incomplete = len(comments) < _total(fields.get("comment")) or (is_desk and comments)
        if incomplete and not fields.get("security"):
            path = f"issue/{quote(json_fields.text(item, 'key'), safe='')}/comment"
            pages = self._numbered_pages(path, "comments", expand="properties")
            fields["comment"] = {"comments": [one for page in pages for one in page.items]}
        issue = json_fields.mapping(item) | {"fields": fields}
        return reading.drafts("jira:issue_updated", {"issue": issue}, item)


def _total(listing: object) -> int:
    total = json_fields.get(listing, "total")
    return total if isinstance(total, int) else 0


SOURCE = Jira
