import pytest

from tests.services.sources.reading import BODY, COMMITTED, draft, reading, record

LAYOUTS = {
    "section.md": record("Date: 2023-04-17\n\n## Status\n\nAccepted", "7. Queue orders"),
    "bullets.md": record("* Status: accepted\n* Date: 17.04.2023", "ADR-007: Queue orders"),
    "bold.md": record("**Date**: 17 Apr 2023\n**Status:** ✅ APPROVED<!-- |Rejected -->"),
    "one-line.md": record("**Status:** `Accepted` | **Date:** April 17th, 2023"),
    "rule.md": record("Date: 2023/04/17\nStatus: Accepted\n---"),
    "rows.md": record("| | |\n|-|-|\n| Date | 17-April-2023\n| **Status** | Accepted |"),
    "columns.md": record("| Status | Date | By |\n|-|-|-|\n| Accepted | 2023-04-17 | Ada |"),
    "history.md": record("## Status\n\n- 2023-04-17: Proposed\n- 2023-05-02: Accepted"),
    "last.md": record("Date: 2023-04-17") + "\n## Status\n\nACCEPTED\n",
    "yaml.md": f"---\ntitle: Queue orders\nstatus: accepted\ndate: 2023-04-17\n---\n{BODY}",
    "slip.md": "---\ntitle: Queue orders\nby: a: b\nstatus: accepted\n"
    f"date: 2023-04-17\n---\n{BODY}",
    "toml.md": f'+++\ntitle = "Queue orders"\nstatus = "accepted"\ndate = 2023-04-17\n+++\n{BODY}',
    "site.html.md.erb": "<%= banner %>\n" + record("Status: Accepted\nDate: 2023-04-17"),
    "react.mdx": "import Tabs from 'tabs'\n\n" + record("Status: Accepted\nDate: 2023-04-17"),
    "sphinx.rst": "============\nQueue orders\n============\n\n:Date: 2023-04-17\n\n"
    "Status\n------\n\n.. Rejected\n\nAccepted\n\nDecision\n--------\n\nUse a queue.\n",
    "antora.adoc": "= ADR007: Queue orders\nAda <ada@example.invalid>\nv0.1, 17.04.2023\n"
    ":status: accepted\n\n* Status: {status}\n\n== Decision\n\nUse a queue.\n",
    "plain.txt": "Queue orders\n\nDate: 2023-04-17\n\nSTATUS\nAccepted\n\nDecision:\nA queue.\n",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_record(name: str) -> None:
    read = draft(LAYOUTS[name], f"notes/0007-{name}")
    assert (read.domain, read.kind, read.ref) == ("architecture", "decision", "ADR-7")
    assert (read.title, read.status) == ("Queue orders", "accepted")
    assert f"{read.at:%F}" == "2023-04-17"
    assert not any(machinery in read.content for machinery in ("<!--", "<%", "import", "+++"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_record_saved_on_windows_reads_the_same(encoding: str) -> None:
    text = record(title="Café orders")
    assert draft(text.replace("\n", "\r\n").encode(encoding)) == draft(text)


@pytest.mark.parametrize(
    ("wording", "status"),
    [
        ("Pending", "proposed"),
        ("❌ Rejected", "rejected"),
        ("Not accepted", "rejected"),
        ("Superceded", "superseded"),
        ("Accepted\n\nSuperseded by ADR-9", "superseded"),
        ("Accepted, superseded by ADR-9", "superseded"),
        ("Accepted\n\nProposed by Ada", "accepted"),
        ("Accepted\n\nSuperseded by: N/A", "accepted"),
        ("Accepted\n\nAmended by ADR-9", "accepted"),
        ("Accepted\n\nWill be superseded by ADR-9", "accepted"),
        ("Accepted\n\nSupersedes ADR-2, now deprecated", "accepted"),
        ("Partly superseded by ADR-9", "accepted"),
        ("Deprecated in favour of ADR-9", "deprecated"),
        ("~~Accepted~~ Deprecated", "deprecated"),
        ("Proposed → Accepted", "accepted"),
        ("- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "accepted"),
        ("- 2023-05-02: Accepted\n- 2023-04-17: Rejected", "accepted"),
        ("Sleeping on it", "active"),
    ],
)
def test_status_wording(wording: str, status: str) -> None:
    assert draft(record(f"## Status\n\n{wording}")).status == status


def test_a_status_in_a_sample_a_comment_or_an_option_is_no_status() -> None:
    head = (
        "`Status: Accepted`\n\n<!--\nStatus: Rejected\n-->\n\n"
        "```\n---\nstatus: accepted\n---\n## Status\n\nAccepted <!-- kept -->\n```"
    )
    read = draft(record(head) + "\n### Polling\n\nStatus: rejected\n")
    assert read.status == "active"
    assert "<!-- kept -->" in read.content


@pytest.mark.parametrize(
    ("path", "title", "ref"),
    [
        ("notes/0033-queue.md", "3. Queue orders", "ADR-33"),
        ("notes/SHOP-ADR-0012-queue.md", "Shop - SHOP-ADR-0012 - Queue orders", "ADR-12"),
        ("notes/0012-queue/README.md", "Queue orders", "ADR-12"),
        ("notes/queue.md", "ADR 12: Queue orders", "ADR-12"),
        ("notes/20230417-queue.md", "Queue orders", None),
        ("notes/2023-04-17-queue.md", "Queue orders", None),
        ("notes/2fa.md", "Queue orders", None),
    ],
)
def test_the_number_comes_from_the_name_before_the_title(
    path: str, title: str, ref: str | None
) -> None:
    read = draft(record(title=title), path)
    assert (read.kind, read.ref, read.title) == ("decision", ref, "Queue orders")


def test_colours_pasted_from_a_terminal_are_dropped() -> None:
    assert draft(record(title="\x1b[1;31mQueue orders\x1b[0m")) == draft(record())


def test_an_undated_record_dates_from_its_first_commit() -> None:
    assert draft(record()).at == COMMITTED


def test_the_first_commit_settles_an_ambiguous_date() -> None:
    for written in ("02/09/2024", "09/02/2024"):
        read = reading(record(f"Date: {written}"))
        assert (f"{read.drafts[0].at:%F}", list(read.doubts)) == ("2024-09-02", [])


def test_a_date_that_stays_ambiguous_is_read_day_first_and_reported() -> None:
    read = reading(record("Date: 03/04/2019"))
    assert f"{read.drafts[0].at:%F}" == "2019-04-03"
    assert "03/04/2019" in read.doubts[0]


def test_a_y_statement_is_a_decision() -> None:
    text = "In the context of orders, facing a slow warehouse, we decided for a queue."
    assert draft(f"# Queue orders\n\n{text}\n").kind == "decision"


def test_sections_become_short_attributes() -> None:
    text = (
        "# Queue orders\n\n## Decision Drivers\n\n* Durability\n\n## Considered Options\n\n"
        "* [Polling](https://example.com)\n* A queue\n\n## Decision Outcome\n\n"
        'Chosen option: "A queue", because nothing is lost.\n\n'
        "### Consequences\n\n* Good, because it is simple\n* Bad, because it adds latency\n"
    )
    assert draft(text).attributes == {
        "rationale": "nothing is lost.",
        "alternatives": ["Polling", "A queue"],
        "trade_offs": ["Bad, because it adds latency"],
        "quality_attributes": ["Durability"],
    }
