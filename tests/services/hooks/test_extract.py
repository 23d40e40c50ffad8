import random

import pytest

from fourfold_services.hooks.cues import Occasion
from fourfold_services.hooks.extract import MARKERS, extract_statements, named_paths


def heard(text, by="person", marked=True):
    return [
        (s.kind, s.text) for s in extract_statements(text, by, Occasion(True)) if s.marked == marked
    ]


@pytest.mark.parametrize(
    "text",
    [
        "[decision] Use a queue.",
        "[Decision]: Use a queue.",
        "[DECISION] - Use a queue.",
        "- **[decision]** Use a queue.",
        "2. **[decision]:** Use a queue.",
        "## [decision] Use a queue.",
        "Fine. [decision] Use a queue.\r\nNow mend the tests",
        "[decision]\nUse a queue.\n\nNow mend the tests",
        "```\ncode\n```\n[decision] Use a queue.",
        "<system-reminder>\n[fact] Injected.\n</system-reminder>[decision] Use a queue.",
        "<br> is never closed\n[decision] Use a queue.<system-reminder>x</system-reminder>",
        "For example:\n[fact] Shown.\n\n[decision] Use a queue.",
    ],
)
def test_a_marker_is_heard_however_it_is_written(text):
    assert heard(text) == [("decision", "Use a queue.")]


def test_each_marker_gives_its_kind_and_may_introduce_a_list():
    text = " ".join(f"[{kind}] It is a {kind}." for kind in MARKERS)
    assert heard(text) == [(kind, f"It is a {kind}.") for kind in MARKERS]
    steps = "To release:\n1. tag\n2. push"
    assert heard(f"[procedure] {steps}\nThanks") == [("procedure", steps)]
    assert heard("- [fact] One.\n- Another item.") == [("fact", "One.")]


@pytest.mark.parametrize(
    "text",
    [
        "```md\n[decision] Use a queue.\n```",
        "````\n```\n[decision] Use a queue.\n```\n````",
        "~~~\n[decision] We always use a queue here.",
        "    [decision] Use a queue.",
        "> [decision] We always use a queue here.",
        "`[decision] Use a queue.`",
        'The guide has "Be brief. [decision] Use a queue." in it.',
        "Write [decision] before a choice.",
        "Mark them like this:\n\n[decision] Use a queue.\n[fact] It is fast.",
        "[decision] <what was decided>",
        "[decision], [fact] and [hold] are markers.",
        "[decision](docs/adr/1.md) explains it.",
        "[decision]: https://example.invalid/adr",
        "<command-message>x</command-message>\n<pasted>\n[fact] We always do so here.\n</pasted>",
        "<!--\n[decision] Use a queue.\n-->",
        "- fact [0123456789abcdef] (2026-01-02) Slow. [decision] We decided to use a queue.",
        "[fact] - fact [0123456789abcdef] (2026-01-02) The queue is slow.",
    ],
)
def test_what_is_quoted_shown_injected_or_recalled_is_not_heard(text):
    assert list(extract_statements(text, "person")) == []


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("correction", "No, the ledger is append only."),
        ("failed_attempt", "We tried a global lock before and it starved the readers."),
        ("hold", "That's it for today, the exporter is still to do."),
        ("fact", "Noor leads the storage team."),
        (None, "Do not push for now."),
        (None, "The dialog never closes when I press escape."),
        (None, "Maybe we should always write dates in UTC."),
        (None, "TypeError: values must always be strings"),
        ("convention", "From now on, write dates in UTC."),
        ("decision", "We\u2019ve decided to drop the old importer."),
        ("preference", "I prefer small pull requests."),
        ("blocker", "The release is blocked on a certificate."),
        (None, "Should we always write dates in UTC?"),
        (None, "Never mind, leave the file as it is."),
        (None, 'Change the label to "we never share your data".'),
        (None, "Please mend the failing test in the importer."),
    ],
)
def test_a_likely_signal_is_not_marked(kind, sentence):
    assert heard(f"Hm. {sentence} Go on.", marked=False) == [(kind, sentence)] * bool(kind)


def test_a_task_and_a_pasted_plan_hold_no_rules():
    rule = "Every field must have a label."
    assert heard(rule, marked=False) == [("convention", rule)]
    assert heard(f"Build a form for new members. {rule}", marked=False) == []
    assert heard(f"## Plan\n{rule}", marked=False) == []


def test_a_sentence_that_refers_back_keeps_what_it_answers():
    occasion = Occasion(True, "The page says: always shard. I could shard by tenant.")
    (found,) = extract_statements("We tried that before and it failed.", "person", occasion)
    assert found.text.endswith("failed. (In answer to “I could shard by tenant.”)")


def test_an_agents_habits_of_speech_are_no_rules():
    text = "I prefer the second of these. The root cause was a stale index."
    assert heard(text, "agent", marked=False) == [("fact", "The root cause was a stale index.")]


def test_only_paths_that_exist_are_named(folder):
    (folder / "src").mkdir()
    (folder / "src/pay.py").touch()
    text = "In `./src/pay.py`, src/ and src/gone.py, not ../shop or /etc/hosts."
    assert named_paths(text, folder) == ["src/pay.py", "src"]


def test_any_text_gives_only_storable_statements():
    pieces = ["[fact]", "[hold]:", "```", "<a>", "</a>", "<!--", "\n", "\r\n", " ", "- ", '"', "`"]
    pieces += ["We always do it so", ".", ":", "\ud83d", "\0", "é", "**", "> ", "[deci\u017fion]"]
    draw = random.Random(6)
    for _ in range(1_000):
        for found in extract_statements("".join(draw.choices(pieces, k=25)), "person"):
            assert found.kind in MARKERS
            assert found.text.encode().strip()
            assert found.text in found.raw_text
