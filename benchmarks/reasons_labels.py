"""The questions and edits in `data/`, which are labelled without the repositories' own text.

    uv run python -m benchmarks.reasons_labels "a few words of a reason" ...

prints the needles for a new label.
"""

import hashlib
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter

DATA = Path(__file__).with_name("data")
#: Characters of a passage that count. It is the longest quote that `check` may give.
QUOTED = 600


class Label(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Repository(Label):
    source: str
    commit: str
    group: Literal["tuning", "held out"]


class Needle(Label):
    """A few words that state a reason, as their digest and their number."""

    digest: str
    words: int

    @classmethod
    def of(cls, text: str) -> "Needle":
        run = words_of(text)
        return cls(digest=_digest(run), words=len(run))

    def is_in(self, words: list[str]) -> bool:
        starts = range(len(words) - self.words + 1)
        return any(_digest(words[at : at + self.words]) == self.digest for at in starts)


class Reason(Label):
    """The ways in which a repository states a reason, and the files and commits that hold them."""

    needles: list[Needle] = []
    paths: list[str] = []
    shas: list[str] = []

    def is_quoted(self, text: str) -> bool:
        words = words_of(text)
        return any(needle.is_in(words) for needle in self.needles)


class Question(Reason):
    question: str
    where: Literal["commit", "comment", "doc", "line", "nowhere"]


class Edit(Label):
    """Takes `lines` out of a file, and puts in `text`, or those lines after `substitute`.

    They go where they were, or `after` a line. Every number is that of the pinned file.
    """

    path: str
    lines: tuple[int, int] | None = None
    substitute: list[tuple[str, str]] = []
    text: str | None = None
    after: int | None = None


class Change(Reason):
    name: str
    undoes: bool
    how: str
    why: str
    edits: list[Edit]

    def edited(self, root: Path) -> dict[Path, str]:
        """Return the new content of each file that the change touches."""
        by_file = defaultdict(list)
        for edit in self.edits:
            by_file[root / edit.path].append(edit)
        return {file: _apply(edits, file.read_bytes().decode()) for file, edits in by_file.items()}


def _apply(edits: Iterable[Edit], content: str) -> str:
    lines = ["", *re.findall(r".*\n|.+", content)]
    added = [""] * len(lines)
    for edit in edits:
        first, last = edit.lines or (0, 0)
        text = "".join(lines[first : last + 1]) if edit.text is None else edit.text
        for pattern, replacement in edit.substitute:
            text, count = re.subn(pattern, replacement, text)
            if not count:
                raise SystemExit(f"{edit.path}:{first}: nothing matches {pattern}")
        lines[first : last + 1] = [""] * (last + 1 - first)
        added[last if edit.after is None else edit.after] += text
    return "".join(line + new for line, new in zip(lines, added, strict=True))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _digest(words: list[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def repositories() -> dict[str, Repository]:
    return TypeAdapter(dict[str, Repository]).validate_json(
        (DATA / "repositories.json").read_bytes()
    )


def questions(name: str) -> list[Question]:
    return [Question.model_validate_json(row) for row in _rows("reasons", name)]


def changes(name: str) -> list[Change]:
    return [Change.model_validate_json(row) for row in _rows("guard", name)]


def _rows(folder: str, name: str) -> list[bytes]:
    return (DATA / folder / f"{name}.jsonl").read_bytes().splitlines()


if __name__ == "__main__":
    print(json.dumps([Needle.of(text).model_dump() for text in sys.argv[1:]]))
