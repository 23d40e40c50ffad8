"""One note as the page shows it."""

from fourfold.graph.view import View
from fourfold.model.forges import url_of
from fourfold.model.records import Record
from fourfold.model.replies import Brief, Detail
from fourfold.retrieval.surveys.note_report import NoteReport
from fourfold.retrieval.surveys.references import References, references_in
from fourfold_services.server.web.history import HistoryChange, changes
from fourfold_services.server.web.rendering import render_html, safe_url

#: The attributes that hold paths, shas or the numbers of requests.
_NAMING = ("paths", "head", "commits", "pull_request")
#: Names are looked for in this much of a note's text, and in this many items of a list.
_CHARACTERS, _ITEMS = 30_000, 30


class NotePage(Record):
    note: Detail
    """Its earlier versions are in `changes`, not in `history`."""
    html: str
    """The content as HTML. Scripts, styles, images and HTML in the content are not passed on."""
    source_url: str | None
    """Where it can be read on the forge or the tracker, if that is an http(s) address."""
    references: References
    """Where the shas, requests and paths lead that it names."""
    changes: tuple[HistoryChange, ...]
    """Newest first."""
    change_count: int
    related: dict[str, Brief]


def note_page(view: View, report: NoteReport) -> NotePage:
    note = report.note
    texts = [
        note.title,
        *(f"#{v}" if v.isdigit() else v for n in _NAMING for v in note.strings(n)[:_ITEMS]),
        note.context,
        note.content[:_CHARACTERS],
        *(link.reason for link in note.links[:_ITEMS]),
    ]
    return NotePage(
        note=note.but(history=()),
        html=render_html(note),
        source_url=safe_url(url_of(note)),
        references=references_in(view, note.repo, texts),
        changes=tuple(changes(report)),
        change_count=len(note.history) + len(report.steps),
        related=report.related,
    )
