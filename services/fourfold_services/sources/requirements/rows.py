"""Makes drafts from the rows of a table: a tracker's tickets, or a list of requirements kept in a
file.
"""

import re
from dataclasses import replace

from fourfold.model.drafts import Draft
from fourfold.text.secrets import mask
from fourfold_services.sources import parts
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.files import Reading, SourceFile
from fourfold_services.sources.requirements import gitlab, restricted, states, tickets
from fourfold_services.sources.requirements.columns import KEY, Row, Table, cell
from fourfold_services.sources.requirements.items import MAX_TITLE, REQUIREMENT_WORDING
from fourfold_services.sources.requirements.jira_markup import to_markdown
from fourfold_services.sources.requirements.table_dates import TableDates
from fourfold_services.sources.requirements.tickets import Comment, Ticket

_TOTAL = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum):?", re.I)
#: Jira writes `date;author;text`. A service desk adds whether the comment is internal.
_COMMENT = re.compile(r"(\d[^;\n]{5,40});([^;\n]{0,200});(.*?)(?:; ?(true|false))?", re.S)
#: Any other value in a security or confidentiality column restricts its row.
_UNRESTRICTED = ("", "no", "n", "false", "0", "none", "na", "null")
_CLASSIFIED = re.compile(r"confidential|restricted|secret|private|internal|\bonly\b", re.I)
_DATE_COLUMNS = ("created", "updated", "updated in utc", "comment")


def read(table: Table, file: SourceFile) -> Reading:
    dates = TableDates(text for row in table.rows for m in _DATE_COLUMNS for text in row.get(m, ()))
    keys = {cell(row, "row id"): cell(row, "key") for row in table.rows if cell(row, "row id")}
    drafts: list[Draft] = []
    former: list[Draft] = []
    declined, kept = [], []
    for row in table.rows:
        page = gitlab.parse_issue_url(cell(row, "url"))
        is_jira = KEY.fullmatch(cell(row, "key"))
        if not (is_jira or page or _is_requirement(row, table)):
            continue
        ticket = listed = _ticket(row, dates)
        if is_jira:
            ticket = _from_jira(listed, row, keys)
            comments = [_comment(text, dates) for text in row.get("comment", ())]
            made = tickets.drafts_of(ticket, comments, file.issue_types)
        elif page:
            ticket = _from_gitlab(listed, *page)
            made = tickets.drafts_of(ticket, (), file.issue_types)
        else:
            made = _list_row_drafts(ticket, row, file)
        if ticket.tracker and ticket.restricted:
            # An earlier run that did not know the key column stored this row under another id,
            # which must be withdrawn too.
            former += _list_row_drafts(replace(listed, ref="", restricted=True), row, file)
        drafts += made
        kept += [ticket] if made else []
        declined += [] if made else [ticket.ref or clip(mask(ticket.title), 40)]
    doubts = [*restricted.doubts(drafts), *table.doubts, *_key_doubts(table)]
    doubts += [*dates.doubts.values(), *tickets.doubts(kept, dates.unreadable)]
    reason = tickets.NOT_REQUIREMENTS if declined else "a header with no rows"
    return Reading(drafts + former, restricted.REASON if drafts else reason, doubts, declined)


def _is_requirement(row: Row, table: Table) -> bool:
    """Whether the row is a requirement, as opposed to a heading, a total or a footnote."""
    words = cell(row, "title") or cell(row, "text")
    if _TOTAL.fullmatch(words) and not (cell(row, "key") or cell(row, "id")):
        return False
    is_lone = table.meanings & {"id", "key"} and sum(map(bool, row.values())) == 1
    return any(map(str.isalnum, words)) and bool(not is_lone or REQUIREMENT_WORDING.search(words))


def _key_doubts(table: Table) -> list[str]:
    keyless = [row for row in table.rows if not KEY.fullmatch(cell(row, "key"))]
    stating = [row for row in keyless if _is_requirement(row, table)]
    doubts = []
    if "key" in table.meanings and stating:
        doubts.append(
            f"{len(stating):,} of its rows have no key such as SHOP-7 (the first has "
            f"{cell(stating[0], 'key')!r:.40}), and are not matched with the tracker's tickets"
        )
    wordless = (row for row in keyless if not (cell(row, "title") or cell(row, "text")))
    if ids := [cell(row, "id") for row in wordless if KEY.fullmatch(cell(row, "id"))]:
        doubts.append(f"left out {len(ids):,} of its rows, first {ids[0]:.40}, which have no text")
    return doubts


def _is_restricted(row: Row, meaning: str) -> bool | None:
    """Whether this column restricts the row. None if the table has no such column."""
    if meaning not in row:
        return None
    # A lone mark, such as a tick, says yes.
    return any(
        text.casefold().replace("/", "").strip("-\u2013\u2014") not in _UNRESTRICTED
        for text in row[meaning]
    )


def _ticket(row: Row, dates: TableDates) -> Ticket:
    labels = (word.strip() for text in row.get("labels", ()) for word in re.split("[,;]", text))
    ref, parent = cell(row, "key") or cell(row, "ref") or cell(row, "id"), cell(row, "parent")
    sections = [
        *row.get("text", ()),
        *(f"Rationale: {text}" for text in row.get("rationale", ())),
        *(f"Acceptance criteria:\n{text}" for text in row.get("criteria", ())),
    ]
    status, resolution = cell(row, "status"), cell(row, "resolution")
    updated = dates.read(cell(row, "updated") or cell(row, "updated in utc"))
    level = _is_restricted(row, "security")
    if level and "key" not in row:
        # Outside a tracker's export, this column may say how secure the feature has to be.
        level = bool(_CLASSIFIED.search(cell(row, "security")))
    confidential = _is_restricted(row, "confidential")
    return Ticket(
        tracker="",
        # A bare number means nothing outside its table.
        ref=ref if any(map(str.isalpha, ref)) else "",
        title=cell(row, "title") or clip(cell(row, "text"), MAX_TITLE),
        body="\n\n".join(sections),
        type=cell(row, "type"),
        labels=list(filter(None, labels)),
        state=status,
        dropped=states.mentions_given_up(status, resolution),
        priority=cell(row, "priority"),
        parent=parent if KEY.fullmatch(parent) else "",
        author=cell(row, "author"),
        url=cell(row, "url") if gitlab.parse_issue_url(cell(row, "url")) else "",
        created=dates.read(cell(row, "created")),
        updated=updated,
        zoned=bool(updated and updated.tzinfo) or "updated in utc" in row,
        restricted=confidential if level is None else level or bool(confidential),
        unknown_states=states.unknown_states(status, resolution, cell(row, "category")),
    )


def _from_jira(ticket: Ticket, row: Row, keys: dict[str, str]) -> Ticket:
    return replace(
        ticket,
        tracker="jira",
        ref=ticket.ref.upper(),
        body=to_markdown(ticket.body),
        parent=ticket.parent or keys.get(cell(row, "parent"), ""),
    )


def _from_gitlab(ticket: Ticket, repo: str, ref: str) -> Ticket:
    fields = {"iid": ref[1:], "state": ticket.state.lower(), "type": ticket.type}
    same = gitlab.ticket_of(fields | {"labels": list(ticket.labels)}, repo)
    own = {name: getattr(same, name) for name in ("type", "is_subtask", "dropped")}
    return replace(ticket, tracker="gitlab", ref=ref, repo=repo, **own)


def _comment(text: str, dates: TableDates) -> Comment:
    if not (stamped := _COMMENT.fullmatch(text)):
        return Comment(to_markdown(text))
    return Comment(
        to_markdown(stamped[3]),
        author=stamped[2],
        created=dates.read(stamped[1]),
        restricted=stamped[4] == "true" or None,
    )


def _list_row_drafts(ticket: Ticket, row: Row, file: SourceFile) -> list[Draft]:
    if not (draft := tickets.ticket_draft(ticket, file.issue_types)):
        return []
    who = {"stakeholder": row["stakeholder"]} if row.get("stakeholder") else {}
    # A key that was only guessed does not change which note the row is.
    name = "" if "ref" in row else ticket.ref.upper()
    part = name or parts.part_from_text(cell(row, "title") or cell(row, "text"))
    attributes = draft.attributes | ({} if ticket.restricted else who)
    return [draft.model_copy(update={"part": part, "attributes": attributes})]
