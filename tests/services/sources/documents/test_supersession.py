import pytest

from tests.services.sources.reading import draft, record

NEW, OLD = "notes/0009-stream.md", "notes/0002-poll.md"


def typed(text: str, path: str = "notes/0007-queue.md") -> list[tuple[str, str, bool]]:
    return [(c.target, c.type, c.inbound) for c in draft(text, path).citations if c.type]


@pytest.mark.parametrize(
    ("words", "target"),
    [
        ("## Status\n\nSuperseded by [9. Stream](0009-stream.md#why)", NEW),
        ("## Status\n\nSuperceded by\n[Stream][new]\n\n[new]: ./0009-stream.md", NEW),
        ("- Status: superseded by 0009-stream", NEW),
        ("- Status: superseded by `0009-stream.md`", NEW),
        ("Status: superseded by [9](https://example.com/a/b/blob/main/notes/0009-stream.md)", NEW),
        ("Status: superseded by ADR9", "ADR-9"),
        ("Status: Superseded (see ADR-9)", "ADR-9"),
        ("| Superseded by: | 0009 |", "ADR-9"),
        ("> **Note:** This decision has been replaced by ADR 9.", "ADR-9"),
        ("## Superseded by\n\n- [Stream](0009-stream.md)", NEW),
    ],
)
def test_a_successor_is_found_however_it_is_named(words: str, target: str) -> None:
    assert typed(record(words)) == [(target, "supersedes", True)]
    assert draft(record(words)).status == "superseded"


def test_front_matter_names_predecessors_and_successors() -> None:
    text = "---\nsupersedes: [0002, 0003]\nsuperseded_by: ADR-9\n---\n" + record()
    assert typed(text) == [
        ("ADR-2", "supersedes", False),
        ("ADR-3", "supersedes", False),
        ("ADR-9", "supersedes", True),
    ]


def test_a_closing_list_of_links_can_supersede() -> None:
    text = record() + "\n## Links\n\n- Supersedes [Poll](0002-poll.md) and ADR-3, see ADR-4\n"
    assert typed(text) == [(OLD, "supersedes", False), ("ADR-3", "supersedes", False)]


def test_the_body_can_supersede_in_a_sentence_about_itself() -> None:
    words = (
        "This ADR supersedes the earlier decision in\n[ADR 2](0002-poll.md). Only queues remain."
    )
    assert typed(record(words)) == [(OLD, "supersedes", False)]


def test_other_markup_links_too() -> None:
    rst = "Queue\n=====\n\nStatus: Superseded by :doc:`0009-stream`\n\nDecision\n--------\n\nQ."
    adoc = "= Queue\n\n== Status\n\nSuperseded by xref:0009-stream.adoc[it]\n\n== Decision\n\nQ."
    assert typed(rst, "a/0007-queue.rst") == [("a/0009-stream.rst", "supersedes", True)]
    assert typed(adoc, "a/0007-queue.adoc") == [("a/0009-stream.adoc", "supersedes", True)]


@pytest.mark.parametrize(
    "words",
    [
        "This ADR in part supersedes [0002](0002-poll.md).",
        "Supersedes [0002](0002-poll.md) (in part).",
        "Supersedes the retry section of [0002](0002-poll.md).",
        "Amends [0002](0002-poll.md).",
        "Status: Rejected\n\nSupersedes [0002](0002-poll.md).",
    ],
)
def test_what_leaves_the_older_record_in_force_only_relates_to_it(words: str) -> None:
    (citation,) = draft(record(words)).citations
    assert (citation.target, citation.type) == (OLD, "relates_to")
    assert "0002" in citation.quote


@pytest.mark.parametrize(
    "words",
    [
        "Superseded by: N/A\nRelated: ADR-9",
        "Supersedes:\nRelated: ADR-9",
        "ADR-2 was superseded by ADR-9.",
        "ADR-9 changes the layout and\nsupersedes ADR-2.",
        "This may be superseded by ADR-9.",
        "This replaces 3 cron jobs.",
        "This replaces [the script](../bin/poll.sh).",
        "This replaces the cron job described in ADR-2.",
        "Write `Superseded by ADR-9` in the old record.",
        "Status: Deprecated in favor of [shop#66](https://example.com/shop/pull/66)",
    ],
)
def test_talk_of_replacing_supersedes_nothing(words: str) -> None:
    assert not [link for link in typed(record(words)) if link[1] == "supersedes"]


def test_relative_links_become_paths_from_the_root() -> None:
    words = (
        "Slow at noon. See [the outage](../ops/may%20outage.md) first. [Code](/src/queue.py), "
        "[web](https://example.com/a.md), [here](#context), ![map](map.png), [out](../../x.md)"
    )
    citations = draft(record(words)).citations
    assert [citation.target for citation in citations] == ["ops/may outage.md", "src/queue.py"]
    assert citations[0].quote == "See the outage first."
