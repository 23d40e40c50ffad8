"""The rows of a table as notes: Jira's tickets, or the requirements of a list kept in a file."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from dateutil import parser

from fourfold.model.drafts import Draft
from fourfold_services.sources import parts
from fourfold_services.sources.files import Reading, SourceFile, clip
from fourfold_services.sources.requirements import tickets
from fourfold_services.sources.requirements.columns import Row, Table, cell
from fourfold_services.sources.requirements.items import DEMAND, TITLE
from fourfold_services.sources.requirements.jira_markup import markdown
from fourfold_services.sources.requirements.tickets import Comment, Ticket

_KEY = re.compile(r"[A-Za-z]\w*-\d+")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
_TOTAL = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum):?", re.I)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class _Calendar:
    """One table writes all its dates one way round, and any day past the 12th shows which."""

    def __init__(self, table: Table) -> None:
        cells = (c for row in table.rows for m in ("created", "updated") for c in row.get(m, ()))
        dates = [match for text in cells if (match := _NUMERIC_DATE.match(text))]
        self._day_first = not any(int(date[3]) > 12 for date in dates)
        either_way = [
            d for d in dates if int(d[1]) != int(d[3]) and max(int(d[1]), int(d[3])) <= 12
        ]
        unsure = [date[0] for date in either_way if date[2] != "." or not self._day_first]
        self.doubts: dict[str, str] = {}
        # Either no date shows the order, or they disagree, as when several people typed them.
        if unsure and self._day_first != any(int(date[1]) > 12 for date in dates):
            first = "day" if self._day_first else "month"
            self.doubts["order"] = f"read {unsure[0]} {first} first; write YYYY-MM-DD to be sure"

    def read(self, text: str) -> datetime | None:
        if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400))
        day_first = self._day_first and not text[:4].isdigit()
        try:
            read = parser.parse(text, dayfirst=day_first, default=datetime(1, 1, 1, tzinfo=UTC))
        except (ValueError, OverflowError):
            read = None
        if text and (read is None or read.year == 1):
            self.doubts.setdefault("date", f"left out the date {text!r:.40}: write YYYY-MM-DD")
            return None
        return read


def read(table: Table, file: SourceFile) -> Reading:
    calendar = _Calendar(table)
    keys = {cell(row, "row id"): cell(row, "key") for row in table.rows if cell(row, "row id")}
    drafts: list[Draft] = []
    declined = []
    for row in table.rows:
        if _KEY.fullmatch(cell(row, "key")):
            ticket = _from_jira(row, calendar, keys)
            comments = [_comment(text, calendar) for text in row.get("comment", ())]
            made = tickets.drafts_of(ticket, comments, file.issue_types)
        elif _states_something(row, table):
            ticket = _ticket(row, calendar)
            made = _listed(ticket, row, file)
        else:
            continue
        drafts += made
        declined += [] if made else [ticket.ref or clip(ticket.title, 40)]
    reason = tickets.NOT_REQUIREMENTS if declined else "a header with no rows"
    return Reading(drafts, reason, list(calendar.doubts.values()), declined)


def _states_something(row: Row, table: Table) -> bool:
    """Where rows have ids, one with a lone cell is a heading, a total or a footnote."""
    words = cell(row, "title") or cell(row, "text")
    if _TOTAL.fullmatch(words) and not (cell(row, "key") or cell(row, "id")):
        return False
    is_lone = table.meanings & {"id", "key"} and sum(map(bool, row.values())) == 1
    return any(map(str.isalnum, words)) and bool(not is_lone or DEMAND.search(words))


def _ticket(row: Row, calendar: _Calendar) -> Ticket:
    labels = (word.strip() for text in row.get("labels", ()) for word in re.split("[,;]", text))
    ref, parent = cell(row, "key") or cell(row, "id"), cell(row, "parent")
    sections = [
        *row.get("text", ()),
        *(f"Rationale: {text}" for text in row.get("rationale", ())),
        *(f"Acceptance criteria:\n{text}" for text in row.get("criteria", ())),
    ]
    return Ticket(
        tracker="",
        # A bare number means nothing outside its table.
        ref=ref if any(map(str.isalpha, ref)) else "",
        title=cell(row, "title") or clip(cell(row, "text"), TITLE),
        body="\n\n".join(sections),
        type=cell(row, "type"),
        labels=list(filter(None, labels)),
        state=cell(row, "status"),
        dropped=tickets.is_given_up(cell(row, "status"), cell(row, "resolution")),
        priority=cell(row, "priority"),
        parent=parent if _KEY.fullmatch(parent) else "",
        author=cell(row, "author"),
        created=calendar.read(cell(row, "created")),
        updated=calendar.read(cell(row, "updated")),
    )


def _from_jira(row: Row, calendar: _Calendar, keys: dict[str, str]) -> Ticket:
    ticket = _ticket(row, calendar)
    return replace(
        ticket,
        tracker="jira",
        ref=ticket.ref.upper(),
        body=markdown(ticket.body),
        parent=ticket.parent or keys.get(cell(row, "parent"), ""),
    )


def _comment(text: str, calendar: _Calendar) -> Comment:
    """Jira writes `date;author;text`."""
    if stamped := re.fullmatch(r"(\d[^;\n]{5,40});([^;\n]{0,200});(.*)", text, re.S):
        return Comment(markdown(stamped[3]), author=stamped[2], created=calendar.read(stamped[1]))
    return Comment(markdown(text))


def _listed(ticket: Ticket, row: Row, file: SourceFile) -> list[Draft]:
    if not (draft := tickets.ticket_draft(ticket, file.issue_types)):
        return []
    who = {"stakeholder": row["stakeholder"]} if row.get("stakeholder") else {}
    part = ticket.ref.upper() or parts.by_words(cell(row, "title") or cell(row, "text"))
    return [draft.model_copy(update={"part": part, "attributes": draft.attributes | who})]
