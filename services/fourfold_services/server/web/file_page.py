"""A file's lines, with the commits and incidents that explain them."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from fourfold import Memory
from fourfold.graph.view import View
from fourfold.model.backgrounds import Source
from fourfold.model.forges import file_url
from fourfold.model.records import Record
from fourfold.model.replies import Brief
from fourfold.model.source_lines import Lines
from fourfold.retrieval.briefs import brief, brief_without_text
from fourfold.retrieval.surveys import file_report
from fourfold.retrieval.surveys.file_report import FileLine
from fourfold.retrieval.surveys.references import References, references_in
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.text.reasons import reason_strength
from fourfold_services.git.blame import blame
from fourfold_services.lines import answering
from fourfold_services.lines.stored import look_up
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.web.answer_page import AnswerPage, answer_page
from fourfold_services.server.web.checked_route import view_of
from fourfold_services.server.web.file_text import UnreadableError, read_file

#: This many of the notes behind a commit are named beside it, if they are of these kinds.
_BEHIND = 2
_BEHIND_KINDS = ("pull_request", "requirement", "decision", "incident")
_ANSWER_NOTES = 5


class Reason(Record):
    note: Brief
    lines: tuple[Lines, ...]
    """The runs of lines that it is about. Empty if it is about the whole file."""
    strength: float = 1
    """How clearly its words say why, from 0 to 1."""
    behind: tuple[Brief, ...] = ()


class FilePage(Record):
    path: str
    url: str | None
    """The file on the forge, at the lines that were asked about."""
    notes: tuple[Brief, ...]
    """The file's own notes, with their caveats."""
    lines: tuple[FileLine, ...]
    limitation: str | None
    """Why `lines` has only what the store holds, if it does."""
    reasons: tuple[Reason, ...]
    references: References
    answer: AnswerPage | None
    """The history of the lines that were asked about. It needs a checkout."""


def file_page(
    project: ProjectContext, memory: Memory, path: str, note: str | None, chosen: Lines | None
) -> FilePage:
    view = view_of(memory)
    notes = file_report.find_file(view, path, note, project.repo)
    repo = notes[0].repo
    limitation, answer, reasons = None, None, list[Reason]()
    try:
        text = read_file(project, memory, notes)
    except UnreadableError as error:
        lines, limitation = file_report.stored_lines(notes), str(error)
        symbols = [(line.heading, line.number) for line in lines if line.heading]
    else:
        lines, symbols = text.lines, text.symbols
        reasons += _commits_by_line(project, memory, view, path, text.data)
        if chosen and any(line.number >= chosen[0] for line in lines):
            place = f"{path}:{chosen[0]}-{chosen[1]}"
            found = answering.why(project, memory, place, limit=_ANSWER_NOTES)
            answer = answer_page(view, found, repo)
    if not reasons:
        commits = file_report.explaining_commits(view, notes[0])
        reasons += (Reason(note=commit, lines=()) for commit in commits)
    incidents = file_report.incidents_at(view, symbols, repo)
    reasons[:0] = (Reason(note=incident, lines=((line, line),)) for line, incident in incidents)
    own = [brief_without_text(one).but(caveats=one.caveats) for one in notes]
    texts = [
        *(caveat for one in own for caveat in one.caveats),
        *(line.comment for line in lines),
        *(f"{reason.note.title} {reason.note.passage}" for reason in reasons),
    ]
    return FilePage(
        path=path,
        url=file_url(repo, path, chosen),
        notes=tuple(own),
        lines=tuple(lines),
        limitation=limitation,
        reasons=tuple(reasons),
        references=references_in(view, repo, texts),
        answer=answer,
    )


def _commits_by_line(
    project: ProjectContext, memory: Memory, view: View, path: str, data: bytes
) -> Iterator[Reason]:
    """Yield the commits that last changed each line, in the words that the store has of them."""
    runs = _blame(project.root, project.head, path, data)
    sources = (Source(kind="commit", name=sha) for sha in runs)
    known = look_up(memory, project.root, sources, depth=2)
    commits = view.notes(background.id for background in known.values())
    for sha, background in known.items():
        if (commit := commits.get(background.id)) and MUTED_TAGS.isdisjoint(commit.tags):
            behind = [
                one.but(passage="") for one in background.related if one.kind in _BEHIND_KINDS
            ]
            quoted = brief(commit)
            # Beside the code there is room only for words that explain.
            yield Reason(
                note=quoted if reason_strength(quoted.passage) else quoted.but(passage=""),
                lines=tuple(runs[sha]),
                strength=reason_strength(f"{quoted.title}\n{quoted.passage}"),
                behind=tuple(behind[:_BEHIND]),
            )


@lru_cache(maxsize=8)
def _blame(root: Path, _head: str | None, path: str, data: bytes) -> dict[str, list[Lines]]:
    """Each line that a reader selects draws the same file again."""
    return blame(root, path, data)
