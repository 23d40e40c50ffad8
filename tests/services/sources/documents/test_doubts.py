"""What cannot be read is reported, and what can is read right."""

import pytest

from fourfold import InputError
from tests.services.sources.reading import COMMITTED, draft, reading, record

OUTAGE = "# Outage\n\nDate: {}\n\n## Root cause\n\nA full disk.\n\n## Impact\n\nNo orders.\n"
PAGE = "---\n{}\n---\nSee [[Orders]].\n"
JUNIT = '<testsuite name="a" timestamp="{}"><testcase name="b" status="{}"/></testsuite>'


@pytest.mark.parametrize(
    ("wording", "status"),
    [
        ("No longer accepted", "deprecated"),
        ("This decision is no longer valid.", "deprecated"),
        ("Not active anymore", "deprecated"),
        ("Accepted (no longer applies)", "deprecated"),
        ("Accepted on 2023-04-17, but later reverted", "deprecated"),
        ("Accepted\n\nNo longer in force", "deprecated"),
        ("Never approved", "rejected"),
        ("Proposed, then withdrawn", "rejected"),
        ("Not accepted yet", "proposed"),
        ("Yet to be approved", "proposed"),
        ("Proposed and accepted", "accepted"),
        ("Accepted, but not implemented", "accepted"),
        ("Accepted, rejected the cron job", "accepted"),
        ("Accepted\n\nThe cron job is no longer used", "accepted"),
    ],
)
def test_a_negated_or_qualified_status(wording: str, status: str) -> None:
    read = reading(record(f"## Status\n\n{wording}"))
    assert (read.drafts[0].status, list(read.doubts)) == (status, [])


@pytest.mark.parametrize(
    "wording",
    [
        "Sleeping on it",
        "Wasn't approved",
        "Un-approved",
        "Previously accepted",
        "Accepted?",
        "Accepted if the budget allows",
        "No longer deprecated",
        "Abgelehnt",
    ],
)
def test_a_status_that_cannot_be_read_is_reported(wording: str) -> None:
    texts = {
        "adr/0007-queue.md": record(f"## Status\n\n{wording}"),
        "design.md": f"# Design of orders\n\nStatus: {wording}\n\nOrders are queued.\n",
        "page.md": PAGE.format(f"status: {wording}"),
    }
    for path, text in texts.items():
        read = reading(text, path)
        assert read.drafts[0].status == "active"
        assert wording in read.doubts[0]


def dated(written: str) -> dict[str, str]:
    return {
        "adr/0007-queue.md": record(f"Date: {written}\nStatus: Accepted"),
        "outage.md": OUTAGE.format(written),
        "page.md": PAGE.format(f"date: {written}"),
    }


@pytest.mark.parametrize(
    "written",
    [
        "2024\u201303\u201304",
        "2024\u201103\u201104",
        "\uff12\uff10\uff12\uff14/\uff10\uff13/\uff10\uff14",
        "\u0662\u0660\u0662\u0664-\u0660\u0663-\u0660\u0664",
        "2024年3月4日",
        "4. 3. 2024",
        "4. März 2024",
        "4 mars 2024",
        "4 de marzo de 2024",
        "4\u202fMarch\u202f2024",
    ],
)
def test_dates_with_other_dashes_digits_and_month_names(written: str) -> None:
    for path, text in dated(written).items():
        read = reading(text, path)
        assert (f"{read.drafts[0].at:%F}", list(read.doubts)) == ("2024-03-04", [])


@pytest.mark.parametrize(
    "written", ["2024-02-30", "2024-13-04", "31 April 2024", "4 maaliskuuta 2024", "Q1 2024"]
)
def test_a_date_that_cannot_be_read_is_reported(written: str) -> None:
    for path, text in dated(written).items():
        read = reading(text, path)
        assert read.drafts[0].at == COMMITTED
        assert written in read.doubts[0]


def test_a_short_year_that_may_stand_first_is_reported() -> None:
    assert "24-03-04" in reading(record("Date: 24-03-04\nStatus: Accepted")).doubts[0]


def test_an_impossible_date_beside_the_status_is_reported() -> None:
    assert "2024-02-30" in reading(record("Status: Accepted on 2024-02-30")).doubts[0]


def test_a_number_behind_another_dash_is_read() -> None:
    assert draft(record(title="ADR\u20117: Queue orders"), "notes/queue.md").ref == "ADR-7"


def test_front_matter_that_cannot_be_read_is_reported() -> None:
    assert "front matter" in reading(PAGE.format("tags: [a"), "page.md").doubts[0]


def test_percent_signs_in_code_hide_nothing_of_a_page() -> None:
    page = "Print `%%` for [[Rates]].\n\nRound down.\n\nEscape `%%` too. %%An aside.%%"
    content = draft(page, "page.md").content
    assert "Round down." in content
    assert "aside" not in content


def test_a_reports_unknown_time_and_status_are_reported() -> None:
    time, status = reading(JUNIT.format("last night", "wobbly"), "junit.xml").doubts
    assert "last night" in time
    assert "wobbly" in status
    assert draft(JUNIT.format("", "disabled"), "junit.xml").title == "a: 1 skipped"


@pytest.mark.parametrize(
    "text", ["Größe ändern", "\u201cQuoted\u201d \u2013 it\u2019s €5…", "¿Qué pasó?", "é=é;ü+ä|ö"]
)
def test_a_file_that_is_not_unicode_is_read_and_reported(text: str) -> None:
    files = {"a.py": f"# So {text}\n", "a.csv": f"Issue key,Summary\nA-1,{text}\n"}
    for path, written in files.items():
        read = reading(written.encode("cp1252"), path)
        assert text in read.drafts[0].content
        assert "Windows-1252" in read.doubts[0]
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            assert not reading(written.encode(encoding), path).doubts


def test_bytes_of_no_known_encoding_are_refused() -> None:
    with pytest.raises(InputError, match="encoding"):
        reading("# 注文、そして請求。".encode("shift-jis"), "a.py")


def test_a_date_without_its_day_is_reported() -> None:
    read = reading(record("Status: Accepted\n\nDate: March 2025"))
    assert f"{read.drafts[0].at:%Y-%m-%d}" == "2025-03-01"
    assert read.doubts == ["March 2025 has no day, so it was read as 2025-03-01; write YYYY-MM-DD"]


@pytest.mark.parametrize(
    "wording",
    [
        "Accepted (pending security review)",
        "Approved, provided that QA agrees",
        "Agreed provisionally",
    ],
)
def test_an_acceptance_with_a_condition_is_reported(wording: str) -> None:
    read = reading(record(f"Status: {wording}"))
    (doubt,) = read.doubts
    assert read.drafts[0].status == "accepted"
    assert f"{wording!r} as accepted, although it has a condition" in doubt
