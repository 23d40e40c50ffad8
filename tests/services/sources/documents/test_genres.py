import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.services.sources.reading import BODY, draft, reading, record

STORY = """
## Impact

Checkout was unavailable for an hour.

## Timeline

- 2023-05-02 09:14 The queue fills up.

## Root cause

A consumer leaked connections.
"""
BY_THE_CLOCK = "## Timeline\n\n### 09:14 Team alerted\n\nFull.\n\n## Action items\n\nAdd workers.\n"
MINUTES = "# 2023-05-02 weekly\n\n## Timeline\n\n10:00 Welcome\n\n## Action items\n\nBook a room.\n"
GUIDE = "# Handling an incident\n\n## Impact\n\nAssess it.\n\n## Timeline\n\nKeep one.\n"
PROPOSAL = "# Streams\n\nStatus: Rejected\n\n## Motivation\n\nSpeed.\n\n## Alternatives\n\nNone.\n"


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("misc/queue.md", record(), "decision"),
        ("misc/0012-use-a-template.md", record(title="Use a template for mail"), "decision"),
        ("adr/0012-private.md", "# Key storage\n\nKept in the private wiki.\n", "decision"),
        ("misc/checkout.md", f"# Checkout went down\n{STORY}", "incident"),
        ("incidents/2023-05-02.md", "# Checkout\n\nIt was down for an hour.\n", "incident"),
        ("misc/may.md", "# Outage of 2 May 2023\n\n- **Impact**: no orders\n", "incident"),
        ("misc/2023-05-02.md", f"# Full queue\n\n{BY_THE_CLOCK}", "incident"),
        ("README", "A shop.\n", "fact"),
        ("adr/README.md", record(title="How we write records"), "fact"),
        ("docs/architecture.md", "# Parts\n\nA queue and two workers.\n", "fact"),
        ("text/0012-streams.md", PROPOSAL, "fact"),
        ("docs/faq.md", "# FAQ\n\n" + "It waits because it must.\n" * 3, "fact"),
    ],
)
def test_a_document_is_told_by_its_content(path: str, text: str, kind: str) -> None:
    assert draft(text, path).kind == kind


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("adr/0000-template.md", record(), "template"),
        ("adr/adr-template-short.md", record(), "template"),
        ("adr/0001-blank.md", record(title="{short title}"), "template"),
        (
            "adr/new.md",
            f"---\ntitle: Anything\nstatus: proposed\ndate: YYYY-MM-DD\n---{BODY}",
            "template",
        ),
        (
            "ops/form.md",
            "# Outage\n## Impact\n## Root cause\n## Timeline\n## Lessons\n",
            "template",
        ),
        ("adr/README.md", "# Log\n\n- [a](1.md)\n- [b](2.md)\n- [c](3.md)\n", "index"),
        ("adr/0001-queue.rst", ".. include:: ../../queue/0001-queue.rst\n", "empty"),
        ("specs/rfc9999.txt", "Request for Comments: 9999\n\nA protocol.\n", "vendored"),
        ("LICENSE.txt", "Do as you like.", "licence"),
        ("tests/fixtures/0001-queue.md", record(), "test data"),
    ],
)
def test_other_documents_are_passed_over_with_a_reason(path: str, text: str, reason: str) -> None:
    read = reading(text, path)
    assert not read.drafts
    assert reason in read.passed_over


@pytest.mark.parametrize(
    ("path", "text", "genre", "domain"),
    [
        ("CHANGELOG.md", record(), "changelog", "code"),
        ("NEWS", "Version 2\n=========\n\nFaster.\n", "changelog", "code"),
        ("docs/releases/1.2.rst", "Faster.\n", "changelog", "code"),
        ("ops/incident-guide.md", GUIDE, "operations", "infrastructure"),
        ("meetings/2023-05-02.md", MINUTES, "guide", "code"),
        ("docs/api/carts.adoc", "= Carts\n\nThey last.\n", "reference", "code"),
        ("CONTRIBUTING.md", "Run make.\n", "contributing", "code"),
        ("docs/design/carts.md", "Carts last.\n", "design", "architecture"),
    ],
)
def test_any_other_document_is_a_fact_of_its_domain(path, text, genre, domain) -> None:
    read = draft(text, path)
    assert (read.kind, read.attributes["genre"], read.domain) == ("fact", genre, domain)


def test_a_post_mortem_keeps_what_it_states() -> None:
    head = "# Checkout outage\n\n- Severity: SEV-2\n- Affected services: checkout\n- Env: prod\n"
    read = draft(head + STORY, "misc/checkout.md")
    assert (read.domain, f"{read.at:%F}") == ("infrastructure", "2023-05-02")
    assert read.attributes == {"severity": "SEV-2", "service": "checkout", "environment": "prod"}


@pytest.mark.parametrize(("name", "title"), [("05-02", "01-09"), ("01-09", "05-02")])
def test_the_story_settles_a_date_on_which_name_and_title_disagree(name: str, title: str) -> None:
    read = draft(f"# 2023-{title} checkout\n{STORY}", f"misc/2023-{name}-checkout.md")
    assert f"{read.at:%F}" == "2023-05-02"


def test_a_rejected_proposal_is_not_served_as_current() -> None:
    assert draft(PROPOSAL, "text/0012-streams.md").status == "rejected"


PIECES = [
    *record("Status: superseded by [x](../y.md)\nDate: 31/02/2023").splitlines(keepends=True),
    *("---\n", "```\n", "<!--", "-->", "| a | b |\n", "|-|-|\n", "====\n", "----\n", ".. note::"),
    *("[", "](", ")", "**", ": ", "\n", "? [a]: {", "Supersedes ", "99999999", "<%", "# \n", "/*"),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40),
    st.sampled_from(["md", "rst", "adoc", "txt", "mdx", "py", "ts", "java"]),
)
def test_any_text_gives_a_note_or_a_reason(pieces: list[str], suffix: str) -> None:
    read = reading("".join(pieces).encode(errors="replace"), f"adr/0001-any.{suffix}")
    assert bool(read.drafts) != bool(read.passed_over)
