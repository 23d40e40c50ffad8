import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold import InputError
from fourfold.writing.validation import validate_draft
from fourfold_services.config.settings import load, read
from fourfold_services.sources.requirements import github, jira, tickets
from tests.services.sources.reading import draft, reading

WIKI = (
    "As a buyer I want *saved* carts.\n\n*Acceptance Criteria:*\n\n# Kept a week\n# Shown at login"
)
HEADER = ["Summary", "Issue key", "Issue Type", "Status", "Reporter", "Created", "Updated"]
HEADER += ["Description", "Labels", "Labels", "Comment", "Comment"]
ROW = ["Save carts", "SHOP-7", "Story", "To Do", "Ada", "02/Mar/25 9:26 AM", "04/Mar/25 1:00 PM"]
ROW += [WIKI, "web", "cart", "03/Mar/25 8:00 AM;u1;A week; or two", "03/Mar/25 9:00 AM;u2;Agreed"]


def jira_issue(**fields):
    usual = {
        "summary": "Save carts",
        "description": WIKI,
        "issuetype": {"name": "Story"},
        "status": {"name": "To Do"},
        "reporter": {"displayName": "Ada"},
        "labels": ["cart", "web"],
        "created": "2025-03-02T01:26:00.000-0800",
        "updated": "2025-03-04T13:00:00.000+0000",
    }
    return {"key": "SHOP-7", "fields": usual | fields}


def jira_drafts(issue, types):
    return tickets.drafts_of(jira.ticket_of(issue), jira.comments_of(issue), types)


def github_drafts(issue, repo, types):
    return tickets.drafts_of(github.ticket_of(issue, repo), github.comments_of(issue), types)


def table(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def said(note):
    admitted = validate_draft(note)
    return admitted.id, admitted.fingerprint, note.at, note.changed


def test_a_ticket_is_the_same_from_csv_json_and_the_document_format():
    def words(text, *marks):
        return {"type": "text", "text": text, "marks": [{"type": mark} for mark in marks]}

    def node(type, *content):
        return {"type": type, "content": list(content)}

    steps = [
        node("listItem", node("paragraph", words(t))) for t in ("Kept a week", "Shown at login")
    ]
    document = node(
        "doc",
        node("paragraph", words("As a buyer I want "), words("saved", "strong"), words(" carts.")),
        node("paragraph", words("Acceptance Criteria:", "strong")),
        node("orderedList", *steps),
    )
    ticket, *comments = reading(table([HEADER, ROW]), "jira.csv").drafts
    assert said(ticket) == said(draft(json.dumps({"issues": [jira_issue()]}), "jira.json"))
    assert said(ticket) == said(jira_drafts(jira_issue(description=document), {})[0])
    assert ticket.attributes["acceptance_criteria"] == ["Kept a week", "Shown at login"]
    assert [
        (c.kind, c.content, c.attributes["thread"], c.citations[0].target) for c in comments
    ] == [
        ("feedback", "A week; or two", "SHOP-7", "SHOP-7"),
        ("feedback", "Agreed", "SHOP-7", "SHOP-7"),
    ]


@pytest.mark.slow
@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.permutations(range(len(HEADER) - 1)),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([str, str.upper, " {} ".format]),
    st.sampled_from([[], [["Sprint 4"], []]]),
)
def test_a_table_reads_the_same_however_it_was_saved(order, separator, encoding, spell, above):
    rows = [*above, [spell(HEADER[i]) for i in order], [], [ROW[i] for i in order]]
    rows.append(["" if i else "Total" for i in order])
    saved = reading(table(rows, separator).encode(encoding), "export.csv")
    assert saved.drafts == reading(table([HEADER[:-1], ROW[:-1]]), "export.csv").drafts


def test_an_issue_is_the_same_from_gh_and_the_rest_api():
    page = "https://github.com/Acme/Shop/issues/7"
    shared = {"number": 7, "title": "Save carts", "body": "Please.", "labels": [{"name": "web"}]}
    rest = shared | {"html_url": page, "state": "closed", "state_reason": "not_planned"}
    comment = {"body": "Not now", "url": f"{page}#issuecomment-5", "id": "IC_kw"}
    listed = shared | {"url": page, "state": "CLOSED", "stateReason": "NOT_PLANNED"}
    pull = {"number": 8, "title": "Carts", "pull_request": {}}
    ticket, remark = reading(json.dumps([listed | {"comments": [comment]}, pull]), "i.json").drafts
    assert said(ticket) == said(github_drafts(rest | {"comments": 1}, None, {})[0])
    assert (ticket.ref, ticket.repo, ticket.status) == ("#7", "github.com/acme/shop", "dropped")
    edited = github_drafts(rest | {"comments": [{"id": 5, "body": "Not this year"}]}, None, {})[1]
    assert validate_draft(edited).id == validate_draft(remark).id


def test_settings_say_which_types_are_requirements(tmp_path):
    (tmp_path / "fourfold.toml").write_text('[issue_types]\nBug = "Feedback"\nchore = "skip"\n')
    types = load(tmp_path / "fourfold.toml", read(tmp_path / "fourfold.toml"), {}).issue_types
    bug = jira_issue(issuetype={"name": "Bug"})
    assert jira_drafts(bug, {"bug": "skip"}) == []
    assert jira_drafts(jira_issue(issuetype={"name": "Step", "subtask": True}), {}) == []
    assert [note.kind for note in jira_drafts(bug, types)] == ["feedback"]
    assert not github_drafts({"number": 1, "title": "x", "labels": ["kind/chore"]}, "r", types)
    assert jira_drafts(jira_issue(resolution={"name": "Won't Do"}), {})[0].status == "dropped"


@pytest.mark.slow
def test_a_workbook_is_read_by_its_columns():
    book = openpyxl.Workbook()
    for row in (
        ["Checkout, second draft"],
        ["Req. ID", "Requirement", "Status", "Requested by", "Created"],
        ["R-1", "Carts are kept", "Open", "Sales", "03/14/2025"],
        ["R-2", "Faxes are taken", "Out of scope", None, "03/04/2025"],
    ):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    kept, faxes = reading(saved.getvalue(), "checkout.xlsx").drafts
    assert (kept.ref, kept.content, kept.attributes["stakeholder"]) == (
        "R-1",
        "Carts are kept",
        ["Sales"],
    )
    assert (faxes.status, f"{faxes.at:%F}") == ("dropped", "2025-03-04")


def test_a_date_that_could_be_either_way_round_is_reported():
    (doubt,) = reading("Requirement,Created\nCarts are kept,03/04/2025\n", "a.csv").doubts
    assert "03/04/2025 day first" in doubt


@pytest.mark.parametrize(
    ("others", "month", "doubts"),
    [
        (["25/03/2025"], 4, []),
        (["03/25/2025"], 3, []),
        (["25/03/2025", "03/26/2025"], 3, ["read 03/04/2025 month first"]),
    ],
)
def test_other_dates_show_the_order_unless_they_disagree(others, month, doubts):
    rows = [[f"Carts are kept from {date}", date] for date in (*others, "03/04/2025")]
    read = reading(table([["Requirement", "Created"], *rows]), "a.csv")
    assert read.drafts[-1].at.month == month
    assert [doubt.partition(";")[0] for doubt in read.doubts] == doubts


@pytest.mark.parametrize(
    "text",
    [
        "Requirement,Estimate\nCarts are kept,3\nFaxes are sent,5\n",
        "Requirements;\n\nEstimate;User story\n3;Carts are kept\n5;Faxes are sent\n",
        "Requirements\nEstimate,User story\n3,Carts are kept\n5,Faxes are sent\n",
        "Requirement,Status\nCarts are kept,Open\n---,---\nFaxes are sent,Open\n",
        "Requirement,,\nCarts are kept,,\nFaxes are sent,,\n",
        "Requirement,Priority,Days\nCarts are kept,1,3\nFaxes are sent,2,5\nGrand total,,8\n",
        "ID,Requirement,Priority\nR-1,Carts are kept,1\nR-2,Faxes are sent,2\n,Total:,3\n",
    ],
)
def test_unknown_columns_and_a_total_change_no_requirement(text):
    titles = [draft.title for draft in reading(text, "a.csv").drafts]
    assert titles == ["Carts are kept", "Faxes are sent"]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("id,name,description,status\n1,Kettle,Boils water,sold\n", "products.csv"),
        ("description,amount\nKettle,20\n", "backlog.csv"),
        ('[{"number": 1, "title": "Pilot", "minutes": 42}]', "episodes.json"),
        ('{"name": "shop"} // no issues', "shop.json"),
    ],
)
def test_other_data_is_passed_over(text, path):
    read = reading(text, path)
    assert not read.drafts and read.passed_over


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ('ID,Requirement\nR-1,"Carts\nR-2,Faxes\n', "a.csv", "row 2: a quote"),
        ('[{"number": 1,\n"title": "Carts"', "a.json", "line 2: not valid JSON"),
        ("words", "a.xlsx", "not an Excel workbook"),
        ("Feature: A\n Scenario: B\n  Given c\n  oops\n", "a.feature", "line 4"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(text, path, cause):
    with pytest.raises(InputError, match=cause):
        reading(text, path)


@pytest.mark.parametrize(
    ("key", "type", "doubt"),
    [
        ("Work item key", "Work type", ""),
        ("Key", "Work item type", ""),
        ("Reference in Jira", "Issue Type", "took the column 'Reference in Jira'"),
    ],
)
def test_a_key_is_found_under_other_headings(key, type, doubt):
    found = reading(table([["Summary", key, type, *HEADER[3:]], ROW]), "export.csv")
    assert said(found.drafts[0]) == said(reading(table([HEADER, ROW]), "export.csv").drafts[0])
    assert [text[: len(doubt)] for text in found.doubts] == [doubt] * bool(doubt)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("ID,Requirement,Status\nR-1,Keep carts,Verworfen", "the status 'Verworfen'"),
        ("Summary,Issue key,Status,Resolution\nCarts,S-1,Done,Moot", "the status 'Moot'"),
        ("Summary,Issue key\nCarts,SHOP 7", "(the first has 'SHOP 7')"),
        ("ID,Requirement\nR-1,Keep carts\nR-2,", "first R-2"),
        ("Requirement,Epic,Test\nKeep carts,E-1,T-1", "'Epic' and 'Test' were not used"),
        ("ID,Requirement,Created\nR-1,Keep carts,2025-03-02 09:00 IST", "times in IST"),
        *(
            (f"ID,Requirement,Created\nR-1,Keep carts,{date}", f"the date '{date}'")
            for date in ("March 2025", "2025", "4 March", "02/Mrz/25", "2025-02-30")
        ),
    ],
)
def test_what_cannot_be_read_of_a_table_is_reported(text, doubt):
    found = reading(text, "list.csv")
    assert doubt in " ".join(found.doubts) and len(found.doubts) == 1
    assert found.drafts[0].status == "active"
    assert "the date" not in doubt or found.drafts[0].at is None


@pytest.mark.parametrize(
    ("fields", "status", "doubts"),
    [
        ({"status": {"name": "Closed - Won't Do"}}, "dropped", 0),
        ({"status": {"name": "Deprecated"}}, "dropped", 0),
        ({"status": {"name": "Ready for QA"}}, "active", 0),
        ({"status": {"name": "Cooking", "statusCategory": {"key": "indeterminate"}}}, "active", 0),
        ({"status": {"name": "Binned", "statusCategory": {"key": "done"}}}, "active", 1),
        ({"created": "last Tuesday"}, "active", 1),
    ],
)
def test_what_cannot_be_read_of_a_dump_is_reported(fields, status, doubts):
    found = reading(json.dumps([jira_issue(**fields)]), "dump.json")
    assert (found.drafts[0].status, len(found.doubts)) == (status, doubts)
