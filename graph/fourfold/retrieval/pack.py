"""Formats a context pack: what an agent should know before a task, within a budget of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Note
from fourfold.model.replies import Brief, Pack
from fourfold.retrieval.pack_sources import PackSources
from fourfold.text.tokens import estimate_tokens, truncate_to_tokens

MAX_BUDGET = 100_000
#: These sit among the kinds' `pack_rank`s: what constrains the work comes before what describes it.
_CAVEAT_RANK, _FINDING_RANK = 50, 60
#: A line is shortened to fit only if at least this many tokens are left.
_SHORTEST = 40


@dataclass(frozen=True, slots=True)
class _Line:
    rank: int
    text: str
    note: Brief | None = None


def pack(sources: Sequence[PackSources], budget: int, notices: Sequence[str]) -> Pack:
    """Return a pack with as many lines as fit in the budget, the most important first."""
    lines = [_note_line(*pair) for source in sources for pair in source.notes]
    lines += [_finding_line(finding) for source in sources for finding in source.findings]
    text, included, left = "", [], budget
    for line in sorted(lines, key=lambda line: line.rank):
        # An important line is shortened rather than left out in favour of a later one.
        cut = line.rank <= _FINDING_RANK and left > _SHORTEST
        said = f"{truncate_to_tokens(line.text, left - 1) if cut else line.text}\n"
        if estimate_tokens(said) <= left:
            text, left = text + said, left - estimate_tokens(said)
            included += [line.note.but(passage="", caveats=())] if line.note else []
    return Pack(text=text, notes=tuple(included), notices=tuple(dict.fromkeys(notices)))


def _note_line(note: Note, shown: Brief) -> _Line:
    rank = KINDS[note.kind].pack_rank
    rank = min(rank, _CAVEAT_RANK) if note.caveats else rank
    status = "" if note.status in ("active", "accepted") else f", {note.status}"
    passage = note.content if note.kind == "hold" else shown.passage
    repeats = passage.startswith(note.title.rstrip("…"))
    said = passage if repeats else ": ".join(filter(None, (note.title, passage)))
    # One line each, so that no note's text can pass for another note.
    rows = [f"- {note.kind} [{note.id}] ({note.at:%Y-%m-%d}{status}) {said}", *shown.caveats]
    return _Line(rank, "\n  ".join(" ".join(row.split()) for row in rows), shown)


def _finding_line(finding: Finding) -> _Line:
    return _Line(
        _FINDING_RANK, f"- Open {finding.type} [{finding.id}]: {' '.join(finding.sentence.split())}"
    )
