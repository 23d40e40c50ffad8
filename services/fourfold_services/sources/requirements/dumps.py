"""Reads JSON exports of tickets: from the REST APIs of Jira, GitHub and GitLab, and from `gh issue
list`.
"""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources import json_fields
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements import github, gitlab, jira, restricted, tickets
from fourfold_services.sources.requirements.tickets import Comment, Ticket

OTHER_JSON = "JSON that holds no Jira or GitHub issues"
_BLANK = re.compile(r"\s*")


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def read(file: SourceFile) -> Reading:
    signs = (('"key"', '"fields"'), ('"number"', '"title"'), ('"iid"', '"web_url"'))
    if not any(all(word in file.text for word in words) for words in signs):
        return Reading(passed_over=OTHER_JSON)
    pages = list(_pages(file))
    listed = [
        item
        for page in pages
        for item in json_fields.items(page, "issues")
        or json_fields.items(page, "items")
        or json_fields.items(page)
    ]
    is_github = "issue" in file.path.name.lower() or any(map(github.is_surely_an_issue, listed))
    issues = [
        item
        for item in listed
        if jira.is_issue(item)
        or gitlab.repository_of(item)
        or (is_github and github.is_issue(item))
    ]
    if not issues:
        return Reading(passed_over=OTHER_JSON)
    drafts: list[Draft] = []
    declined = []
    kept: list[Ticket | Comment] = []
    for issue in (one for one in issues if not github.is_pull_request(one)):
        ticket, comments = _ticket_of(issue, file)
        drafts += (made := tickets.drafts_of(ticket, comments, file.issue_types))
        declined += [] if made else [ticket.ref]
        kept += [ticket, *comments] if made and not ticket.restricted else []
    doubts = restricted.doubts(drafts) + tickets.doubts(kept)
    if unidentified := len(listed) - len(issues):
        doubts.append(
            f"left out {unidentified} of its entries, which lack a key, a number or a title"
        )
    if isinstance(total := json_fields.get(pages[0], "total"), int) and len(listed) < total:
        doubts.append(f"it holds {len(listed)} of {total} issues; the rest are on other pages")
    reason = tickets.NOT_REQUIREMENTS if declined else "pull requests, not issues"
    return Reading(drafts, restricted.REASON if drafts else reason, doubts, declined)


def _ticket_of(issue: object, file: SourceFile) -> tuple[Ticket, list[Comment]]:
    if jira.is_issue(issue):
        return jira.ticket_of(issue), jira.comments_of(issue)
    if repo := gitlab.repository_of(issue):
        return gitlab.ticket_of(issue, repo), []
    return github.ticket_of(issue, file.repo), github.comments_of(issue)


def _pages(file: SourceFile) -> Iterator[object]:
    """Yield the pages of an export. They are JSON values one after another, or the items of one
    list.
    """
    text, decoder, position = file.text, json.JSONDecoder(strict=False), 0
    while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, blank.end())
        except json.JSONDecodeError as error:
            if not re.search(r'"(?:number|iid)"\s*:\s*\d|"key"\s*:\s*"\w+-\d', text):
                return
            raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
        except (ValueError, RecursionError):
            raise InputError(
                "its JSON is nested too deep, or has a number that is too long"
            ) from None
        first = value[0] if isinstance(value, list) and value else None
        yield from value if isinstance(first, list) or json_fields.get(first, "issues") else [value]


READER = Reader("tickets", accepts, read, exported=True)
