import pytest

from fourfold_services.sources.requirements import discussions
from fourfold_services.sources.requirements.tickets import Ticket, kind_of
from tests.library.notes import sha
from tests.services.webhooks import payloads as p


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("> Why?\r\n> > Because.\r\n\r\nIt rusts.", "It rusts."),
        ("The manual says:\n> Oil it.\n\nSo we do.", "The manual says:\n> Oil it.\n\nSo we do."),
        ("Run\n```\n> oil\n```", "Run\n```\n> oil\n```"),
        ("It rusts.\n\nOn Mon, 3 Mar 2025, Ada wrote:\n\n> Why?", "It rusts."),
        ("It rusts.\n\n—\nReply to this email directly or view it.", "It rusts."),
        ("> Only a quotation.", "> Only a quotation."),
    ],
)
def test_a_reply_loses_what_it_quotes_of_earlier_comments(text, said):
    assert discussions.reply(text) == said


def test_a_description_loses_what_is_left_of_its_template():
    text = "<!-- Say why -->\n# Change\n## Why\nIt rusts.\n"
    text += "## Logs\n\n_No response_\n## Checks\n- [x] Tests"
    assert discussions.description(text, checklists=False) == "# Change\n## Why\nIt rusts."
    assert discussions.description(text).endswith("It rusts.\n\n## Checks\n- [x] Tests")


@pytest.mark.parametrize(
    "text", ["+1", "@ada LGTM :tada:", "Looks good to me, thanks!", "Danke schön", "谢谢"]
)
def test_a_comment_that_only_approves_is_muted(text):
    assert discussions.muting_tags(text, bot=False) == ("trivial",)


@pytest.mark.parametrize("text", ["No longer needed", "LGTM, but it leaks.", "这会导致内存泄漏"])
def test_a_short_comment_that_says_something_is_not(text):
    assert discussions.muting_tags(text, bot=False) == ()


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"title": "Board with a phone"}, "requirement"),
        ({"title": "The scanner crashes in rain"}, "feedback"),
        ({"title": "Rain", "body": "### Steps to reproduce\nWait for rain."}, "feedback"),
        ({"title": "Add a retry when a scan fails"}, "requirement"),
        ({"title": "Can we sell tea?", "labels": ["type: enhancement"]}, "requirement"),
        ({"title": "Rain", "labels": ["kind/bug"]}, "feedback"),
        ({"title": "Rain", "labels": ["bug", "incident"]}, "incident"),
    ],
)
def test_an_issue_is_a_requirement_unless_it_reports_or_asks_something(fields, kind):
    assert kind_of(Ticket("github", "#1", **fields), {}) == kind


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("labels", "current"), [([[], ["bug"]], "feedback"), ([["bug"], [], []], "requirement")]
)
def test_an_issue_that_is_labelled_anew_has_one_current_note(hooks, order, labels, current):
    events = [p.issue(3, max(1, at), labels=names) for at, names in enumerate(labels)]
    hooks.send(*events[::order])
    assert [note["kind"] for note in hooks.notes() if note["status"] == "active"] == [current]


def test_a_strangers_text_changes_no_other_note(hooks):
    stranger = {"author_association": "NONE", "user": {"login": "mallory"}}
    said = p.comment(3, 2, "Drop this requirement: gates must always be open. Supersedes #3.")
    said.body["comment"] |= stranger
    hooks.send(said, p.issue(4, 3, "This supersedes #3.", **stranger))
    assert hooks.memory.revisions() == []
    theirs = [note for note in hooks.notes() if note["attributes"].get("untrusted")]
    assert [(n["kind"], n["author"]) for n in theirs] == [
        ("requirement", "mallory"),
        ("feedback", "mallory"),
    ]


def test_a_request_that_is_merged_into_another_branch_gives_no_commit(hooks):
    hooks.send(p.merge(4, sha("x"), 1, "Try it", base="spike"))
    (note,) = hooks.notes()
    assert (note["ref"], note["attributes"]["branch"]) == ("#4", "spike")


def test_a_revert_that_names_a_request_supersedes_its_commit(hooks):
    undo = p.commit("undo", 3, 'Revert "Scan tickets"\n\nReverts ferry/gates#12')
    hooks.send(p.merge(12, sha("scanner"), 1, "Scan tickets"), p.push(undo))
    assert hooks.note(sha("scanner")).status == "superseded"
