"""The changes of a period, and the addresses of what a text names."""

from fourfold.memory import context_of
from fourfold.model.times import moment
from fourfold.retrieval.surveys.changes import changes, lead_up
from fourfold.retrieval.surveys.references import references_in
from tests.library.notes import add, commit, config, edited, get, incident, module, sha

REPO = "gitlab.com/acme/shop"


def view(memory):
    return context_of(memory).view(recall=True)


def titles(found):
    return [event.note.title for event in found.events]


def test_changes_are_given_in_whole_days_and_counted_to_the_end(memory):
    times = ["2025-03-01T09:00Z", "2025-03-02T09:00Z", "2025-03-04T09:00Z", "2025-03-04T10:00Z"]
    memory.record(commit(f"Step {n}", sha(at), at) for n, at in enumerate(times))
    first = changes(view(memory), None, None, 1, only_configuration=False)
    assert (titles(first), first.until) == (["Step 3", "Step 2"], moment("2025-03-04"))
    assert [part.commits for part in first.activity] == [1, 1, 0, 2]
    memory.suppress([sha(times[0])])
    rest = changes(view(memory), None, moment("2025-03-03"), 1, only_configuration=False)
    assert (titles(rest), rest.until, len(rest.activity)) == (["Step 1"], None, 1)


def test_before_an_incident_come_settings_and_merged_commits_up_to_its_minute(memory):
    pool = config("The pool has 5 connections.", "CFG-1", "2025-01-01")
    add(
        memory,
        pool,
        edited(pool, content="The pool has 50 connections.", at="2025-03-03T08:00Z"),
        commit("Before", sha("a"), "2025-03-03T09:00Z"),
        commit("On a branch", sha("b"), "2025-03-03T09:30Z", attributes={"branch": "b"}),
        commit("After", sha("c"), "2025-03-03T11:00Z"),
        incident("Checkout failed.", "INC-1", "2025-03-03T10:00Z"),
    )
    found = lead_up(view(memory), get(memory, "INC-1"))
    assert [(event.kind, f"{event.note.at:%m-%d %H}") for event in found.events] == [
        ("commit", "03-03 09"),
        ("configuration", "03-03 08"),
        ("configuration", "01-01 00"),
    ]


def test_only_names_that_are_known_to_be_the_repositorys_get_an_address(memory):
    known, foreign = sha("known")[:8], sha("foreign")[:8]
    add(memory, commit("Fix", sha("known"), repo=REPO), module("x", path="src/a.py", repo=REPO))
    text = (
        f"See {known}, {foreign}, #3, !4 and acme/till#5; src/a.py:7-9, src/b.py and a.py. "
        "Also (https://wiki.example/a_b), javascript:alert(1) and &#39;."
    )
    assert references_in(view(memory), REPO, [text]) == {
        known: f"https://{REPO}/-/commit/{sha('known')}",
        "#3": f"https://{REPO}/-/issues/3",
        "!4": f"https://{REPO}/-/merge_requests/4",
        "acme/till#5": "https://gitlab.com/acme/till/-/issues/5",
        "src/a.py:7-9": f"https://{REPO}/-/blob/HEAD/src/a.py#L7-9",
        "https://wiki.example/a_b": "https://wiki.example/a_b",
    }
