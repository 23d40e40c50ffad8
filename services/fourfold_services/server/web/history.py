"""A note's history as before and after: the edits of its source, and its revisions."""

import json
import re
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from fourfold.model.records import Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.retrieval.surveys.note_report import NoteReport, NoteState

#: Only the newest changes are shown. A much-edited file has its full history in git.
MOST_CHANGES = 30
#: Comparing is quadratic at worst. Past this many lines, only the beginnings are compared.
_MOST_COMPARED = 1_500
_MOST_SHOWN = 4_000
_WORDS = re.compile(r"(?:\w+|\S)\s*|\s+")


class TextSpan(Record):
    text: str
    changed: bool


class Difference(Record):
    field: str
    before: tuple[TextSpan, ...]
    after: tuple[TextSpan, ...]


class HistoryChange(Record):
    kind: Literal["edit", "revision"]
    at: Moment
    differences: tuple[Difference, ...]
    author: str | None = None
    revision: Revision | None = None


def changes(report: NoteReport) -> list[HistoryChange]:
    """The note's latest edits and revisions, newest first."""
    note = report.note
    # The current note includes its revisions, so its last edit leaves out the fields that they set.
    edits = [
        HistoryChange(
            kind="edit",
            at=new.changed,
            author=new.author,
            differences=_differences(
                _version_fields(old), _version_fields(new), _revised_fields(report, new is note)
            ),
        )
        for old, new in list(pairwise([*note.history, note]))[-MOST_CHANGES:]
    ]
    revised = [
        HistoryChange(
            kind="revision",
            at=step.revision.at,
            revision=step.revision,
            differences=_differences(
                _state_fields(step.before),
                _state_fields(step.after)
                | {k: _as_text(v) for k, v in step.revision.attributes.items()},
            ),
        )
        for step in report.steps[-MOST_CHANGES:]
    ]
    return sorted([*edits, *revised], key=lambda change: change.at)[::-1][:MOST_CHANGES]


def _revised_fields(report: NoteReport, is_current: bool) -> set[str]:
    """The fields that revisions have set. Earlier versions hold none."""
    revisions = report.note.revisions if is_current else ()
    names = {name for revision in revisions for name in revision.attributes}
    return names | ({"status"} if any(revision.status for revision in revisions) else set())


def _version_fields(version: Version) -> dict[str, str]:
    own = {"title": version.title, "status": version.status, "path": version.path or ""}
    attributes = {name: _as_text(value) for name, value in version.attributes.items()}
    return attributes | own | {"text": version.content}


def _state_fields(state: NoteState) -> dict[str, str]:
    return {name: v if isinstance(v, str) else ", ".join(v) for name, v in state}


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _differences(
    old: dict[str, str], new: dict[str, str], ignored: set[str] | None = None
) -> tuple[Difference, ...]:
    return tuple(
        difference(name, old.get(name, ""), new.get(name, ""))
        for name in new | old
        if old.get(name, "") != new.get(name, "") and name not in (ignored or ())
    )


def difference(field: str, old: str, new: str) -> Difference:
    """The lines that differ and one on either side, with the words that differ marked."""
    a, b = old.splitlines(), new.splitlines()
    hunks = [(old, new)]
    if max(len(a), len(b)) <= _MOST_COMPARED:
        hunks = [
            ("\n".join(a[hunk[0][1] : hunk[-1][2]]), "\n".join(b[hunk[0][3] : hunk[-1][4]]))
            for hunk in SequenceMatcher(None, a, b).get_grouped_opcodes(1)
        ]
    before: list[TextSpan] = []
    after: list[TextSpan] = []
    shown = 0
    for position, (was, now) in enumerate(hunks):
        if position:
            for side in (before, after):
                side.append(TextSpan(text="\n…\n", changed=False))
        if shown > _MOST_SHOWN:
            break
        shown += max(len(was), len(now))
        _mark_changed_words(_clip(was), _clip(now), before, after)
    return Difference(field=field, before=tuple(before), after=tuple(after))


def _clip(text: str) -> str:
    return text if len(text) <= _MOST_SHOWN else text[:_MOST_SHOWN] + "…"


def _mark_changed_words(was: str, now: str, before: list[TextSpan], after: list[TextSpan]) -> None:
    a, b = _WORDS.findall(was), _WORDS.findall(now)
    matcher = SequenceMatcher(None, [*map(str.strip, a)], [*map(str.strip, b)])
    for tag, i, j, k, m in matcher.get_opcodes():
        for side, words in ((before, a[i:j]), (after, b[k:m])):
            if words:
                side.append(TextSpan(text="".join(words), changed=tag != "equal"))
