"""Finds the web addresses of the shas, requests, tickets, paths and lines that a text names."""

import re
from collections.abc import Iterable

from fourfold.graph.note_names import find_by_parsed_name
from fourfold.graph.view import View
from fourfold.model.forges import file_url, issue_url, request_url, url_of
from fourfold.retrieval.surveys.file_report import notes_of_file
from fourfold.text.mentions import Name, read_name

References = dict[str, str]

#: Each name costs a look-up, so only this many are looked up.
_MOST_NAMES = 150
_NAME = re.compile(
    r"(?P<url>\bhttps?://[^\s<>\"'`()\[\]“”…]*[\w/=#])"
    r"|(?<![\w&#./-])(?:"
    r"(?P<other>[\w.-]++/[\w.-]++)?(?P<number>[#!][1-9]\d{0,6})\b"
    r"|(?P<name>[0-9a-f]{7,64}|[A-Z][A-Z\d]{1,14}-\d{1,9})(?![\w/-]|\.\w)"
    r"|(?P<path>[\w-]*+(?:[./]{1,2}[\w-]++)++)(?::(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?)?"
    r")"
)


def references_in(view: View, repo: str | None, texts: Iterable[str]) -> References:
    """Return an address for each name in some texts of a repository, by the name as it is written.

    A sha or a path has one only if it is a visible note's: it may be another repository's.
    """
    names = {match[0]: match for text in texts for match in _NAME.finditer(text)}
    found = ((name, _address(view, repo, names[name])) for name in list(names)[:_MOST_NAMES])
    return {name: address for name, address in found if address}


def _address(view: View, repo: str | None, match: re.Match[str]) -> str | None:
    if match["number"]:
        return _numbered(view, repo, match["other"], match["number"])
    if match["name"]:
        named = find_by_parsed_name(view, read_name(match["name"]), repo)
        return url_of(named[0]) if len(named) == 1 else None
    if path := match["path"]:
        files = notes_of_file(view, path, repo)
        lines = (
            (int(match["first"]), int(match["last"] or match["first"])) if match["first"] else None
        )
        return (
            file_url(files[0].repo, path, lines)
            if files and repo in (None, files[0].repo)
            else None
        )
    return match["url"]


def _numbered(view: View, repo: str | None, other: str | None, written: str) -> str | None:
    if not repo:
        return None
    repo = f"{repo.partition('/')[0]}/{other.lower()}" if other else repo
    named = find_by_parsed_name(view, Name("number", written.removeprefix("#"), repo), repo)
    if stored := next((one.url for one in named if one.url and one.kind != "commit"), None):
        return stored
    # A commit goes by the number of the request that merged it.
    is_request = written[0] == "!" or any(one.kind == "commit" for one in named)
    return (request_url if is_request else issue_url)(repo, int(written[1:]))
