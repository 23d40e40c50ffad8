"""Reads a repository's tags and the order of its commits, and divides the commits among deploys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fourfold_services.git.commands import stream_fields

_TAG_FIELDS = (
    *("refname:strip=2", "objecttype", "objectname", "*objecttype", "*objectname"),
    *("committerdate:unix", "*committerdate:unix", "taggerdate:unix", "taggername"),
    *("contents:subject", "contents:body"),
)
#: A tag that was made later than this after its commit was added in hindsight, as when a history is
#: converted. Its own date is then not that of the release.
_TAGGED_IN_HINDSIGHT = timedelta(days=30)


@dataclass(frozen=True)
class Tag:
    name: str
    commit: str
    committed: datetime
    at: datetime
    tagger: str
    message: str
    """Empty for a lightweight tag."""


def list_tags(root: Path, *selection: str) -> Iterator[Tag]:
    """Yield the tags that point at commits."""
    format = "".join(f"%({field})%00" for field in _TAG_FIELDS)
    output = stream_fields(root, "for-each-ref", f"--format={format}", *selection, "refs/tags")
    fields = (field.decode(errors="replace").strip() for field in output)
    for row in zip(*[fields] * len(_TAG_FIELDS), strict=False):
        name, type, sha, inner_type, inner, seconds, inner_seconds, tagged, tagger, *text = row
        if "commit" in (type, inner_type):
            committed = _time(inner_seconds or seconds)
            at = _time(tagged)
            at = at if committed <= at <= committed + _TAGGED_IN_HINDSIGHT else committed
            message = "\n\n".join(text).strip() if type == "tag" else ""
            yield Tag(name, inner or sha, committed, at, tagger, message)


def _time(seconds: str) -> datetime:
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)


class CommitGraph:
    """Some commits and all their ancestors."""

    def __init__(self, root: Path, tips: Iterable[str]) -> None:
        options = ("rev-list", "--date-order", "--timestamp", "--parents", "--stdin")
        feed = "".join(f"{sha}\n" for sha in tips).encode()
        self.parents: dict[str, Sequence[str]] = {}
        self.rank: dict[str, int] = {}
        """Lower for a commit than for its parents."""
        self._seconds: dict[str, str] = {}
        for row in stream_fields(root, *options, feed=feed, end=b"\n"):
            seconds, sha, *parents = row.decode().split()
            self.parents[sha], self._seconds[sha] = parents, seconds
            self.rank[sha] = len(self.rank)

    def committed(self, sha: str) -> datetime:
        return _time(self._seconds[sha])

    def first_parents(self, tip: str) -> list[str]:
        """Return the commits that were made on the branch itself, oldest first."""
        found = [tip]
        while parents := self.parents[found[-1]]:
            found.append(parents[0])
        return found[::-1]

    def take(self, tip: str, taken: set[str]) -> list[str]:
        """Return a commit and its ancestors that are not yet taken, newest first, and take them."""
        found, waiting = [], [tip]
        while waiting:
            if (sha := waiting.pop()) not in taken:
                taken.add(sha)
                found.append(sha)
                waiting += self.parents[sha]
        return sorted(found, key=self.rank.__getitem__)
