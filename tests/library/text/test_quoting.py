import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.text.quoting import after_title, quote
from fourfold.text.reasons import reason_strength
from fourfold.text.sections import has_prose, pieces
from fourfold.text.weights import even_weights

FILLER = "The kiosk has a screen and a printer. " * 8
REASON = "The poll interval is long because the printer's firmware locks up when asked more often."
MARKDOWN = st.lists(
    st.sampled_from(["## A", "# B", "", "", "```", "- item one", "word " * 40, "It is so.", "  "]),
    max_size=30,
).map("\n".join)


def test_the_sentence_that_gives_the_reason_is_quoted_whole():
    text = f"{FILLER}\n\n{REASON}\n\n{FILLER}"
    quoted = quote(text, even_weights("poll interval"), 200)
    assert quoted.text == text[quoted.start : quoted.end] == REASON


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("\n  ([ticket](https://x.example/7))", ""),
        (": https://x.example/7", ""),
        (". It jams.", "It jams."),
        ("\n\nIt jams.", "It jams."),
        (", because it jams.", "Oil the printer, because it jams."),
    ],
)
def test_a_title_is_not_repeated_and_leaves_no_part_of_a_sentence(rest, said):
    assert after_title(f"Oil the printer{rest}", "Oil the printer") == said


def test_a_template_is_not_quoted():
    form = "Date: 2025-03-02\n- **Status**: done\n\n## Checklist\n\n- [ ] I have added tests"
    text = f"{form}\n\n**Why**\n\n{REASON}\n```\npoll = 30\n```"
    assert quote(text, {}).text == REASON


def test_a_setting_without_a_comment_is_quoted_by_its_line():
    text = "## printer\n```\nwidth: 80\npoll_interval: 30\n```"
    assert quote(text, even_weights("poll interval")).text == "poll_interval: 30"


@pytest.mark.parametrize("mention", ["Set the poll interval.", "Available since 2.3."])
def test_a_mention_explains_nothing(mention):
    assert reason_strength(mention) == 0 < reason_strength(REASON)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(MARKDOWN, st.integers(30, 600))
def test_a_quote_fits_and_lies_in_its_text(text, length):
    quoted = quote(text, {"word": 1}, length)
    assert len(quoted.text) <= length
    assert 0 <= quoted.start <= quoted.end <= len(text)


def test_a_passage_holds_one_comment_with_its_code():
    first, second = (
        "## Kiosk.poll\nWait.\n```\n# not a heading\n```",
        "## Kiosk.print\n```\nx = 1\n```",
    )
    assert list(pieces(f"{first}\n\n{second}")) == [first, second]
    assert (has_prose(first), has_prose(second)) == (True, False)


def test_a_changelogs_items_are_passages_of_their_own_under_their_version():
    items = [f"- {REASON} {REASON}", "- Receipts show the branch."]
    found = pieces("# Changes\n\n## 2.3\n\n" + "\n".join(items), unrelated_items=True)
    assert found[items[1]].headings == ("Changes", "2.3")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(MARKDOWN, st.booleans())
def test_no_line_of_text_is_lost_between_passages(content, unrelated_items):
    found = pieces(content, unrelated_items=unrelated_items)
    assert all(text and text in content for text in found)
    words = {w for line in content.split("\n") if not line.startswith("#") for w in line.split()}
    assert words <= {word for text in found for word in text.split()}
