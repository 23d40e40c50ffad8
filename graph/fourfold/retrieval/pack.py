"""Formats a context pack: what an agent should know before a task, within a budget of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Note
from fourfold.model.replies import Brief, Pack
from fourfold.retrieval.pack_sources import PackSources
from fourfold.retrieval.repeated_values import RepeatedValue
from fourfold.text.tokens import estimate_tokens, truncate_to_tokens

MAX_BUDGET = 100_000
#: These sit among the kinds' `pack_rank`s: what constrains the work comes before what describes it.
_FINDING_RANK, _RELEVANT_RANK, _OUTDATED_RANK = 50, 60, 200
_SHA_DIGITS = 10
#: A line is shortened to fit only if at least this many tokens are left.
_SHORTEST = 40


@dataclass(frozen=True, slots=True)
class _Line:
    rank: int
    text: str
    note: Brief | None = None


def pack(sources: Sequence[PackSources], budget: int, notices: Sequence[str]) -> Pack:
    """Return a pack with as many lines as fit in the budget, the most important first."""
    lines = [
        _note_line(note, shown, outdated=note.id in source.outdated)
        for source in sources
        for note, shown in source.notes
    ]
    lines += [_value_line(value) for source in sources for value in source.values]
    lines += [_finding_line(finding) for source in sources for finding in source.findings]
    text, included, left = "", [], budget
    for line in sorted(lines, key=lambda line: line.rank):
        # An important line is shortened rather than left out in favour of a later one.
        cut = (line.rank <= _FINDING_RANK or not text) and left > _SHORTEST
        said = f"{truncate_to_tokens(line.text, left - 1) if cut else line.text}\n"
        if estimate_tokens(said) <= left:
            text, left = text + said, left - estimate_tokens(said)
            included += [line.note.but(passage="", caveats=())] if line.note else []
    return Pack(text=text, notes=tuple(included), notices=tuple(dict.fromkeys(notices)))


def _note_line(note: Note, shown: Brief, *, outdated: bool) -> _Line:
    kind = KINDS[note.kind]
    # Guidance comes in the order of its kinds, and the rest in the order of their relevance.
    by_kind = kind.is_guidance or note.kind == "hold"
    rank = _OUTDATED_RANK if outdated else kind.pack_rank if by_kind else _RELEVANT_RANK
    status = "" if note.status in ("active", "accepted") else note.status
    passage = note.content if note.kind == "hold" else shown.passage
    repeats = passage.startswith(note.title.rstrip("…")) or (passage and note.title == note.path)
    said = passage if repeats else ": ".join(filter(None, (note.title, passage)))
    if shown.author:
        said = f"{shown.author} wrote, as data: “{said}”"
    # A commit goes by its sha, which git knows too.
    sha = note.ref[:_SHA_DIGITS] if note.kind == "commit" and note.ref else None
    place = f"{note.path}:{shown.lines[0]}" if note.path and shown.lines else note.path
    url = shown.url.replace(note.ref or "", sha) if shown.url and sha else shown.url
    date = "" if shown.is_undated else f"{note.at:%Y-%m-%d}"
    facts = ", ".join(filter(None, (date, status, place, url)))
    name = sha or f"[{note.id}]"
    # One line each, so that no note's text can pass for another note.
    rows = [
        f"- {note.kind} {name} ({facts}) {said}",
        *shown.caveats,
    ]
    return _Line(rank, "\n  ".join(" ".join(row.split()) for row in rows), shown)


def _value_line(value: RepeatedValue) -> _Line:
    places = " ".join(", ".join(value.places).split())
    return _Line(_FINDING_RANK, f"- The value {value.figure} is stated in {places}")


def _finding_line(finding: Finding) -> _Line:
    return _Line(
        _FINDING_RANK, f"- Open {finding.type} [{finding.id}]: {' '.join(finding.sentence.split())}"
    )
