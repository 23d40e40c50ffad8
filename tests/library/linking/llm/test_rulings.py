"""What a model's replies may and may not do to the graph."""

import pytest

from fourfold import LLM
from tests.library.linking.llm.clinic import (
    CHOICE,
    COMMIT,
    GROWTH,
    INSTANT,
    NEED,
    OUTAGE,
    add,
    between,
    graph,
    note,
    queue,
)
from tests.library.linking.llm.provider import refuses, says

pytestmark = pytest.mark.slow  # Importing litellm takes seconds.


def test_the_whole_path_on_each_store(on_each_store, provider):
    memory = on_each_store(llm=LLM("openai/scripted", provider.url))
    provider.describes(CHOICE, keywords=["Texting"])
    provider.rules(OUTAGE, CHOICE, type="affects", revision="It stalls above 600 a minute.")
    provider.rules(INSTANT, CHOICE, type="relates_to", conflict=True)
    choice, outage, instant = add(memory, CHOICE, OUTAGE, INSTANT)
    assert (provider.requests, memory.findings(), queue(memory).waiting) == ([], [], 3)
    assert memory.estimate().calls == 4

    provider.script.extend([None, refuses(503, "Overloaded")])
    assert "Overloaded" in memory.refine()[0]
    assert queue(memory).failed == 3
    assert memory.refine() == []
    assert len(provider.requests) == 5

    (decision,) = memory.get([choice])
    assert "texting" in decision.keywords
    assert [line.endswith("It stalls above 600 a minute.") for line in decision.caveats] == [True]
    assert between(memory, outage, choice) == {("affects", "accepted", "llm")}
    assert [(f.type, f.note, f.against) for f in memory.findings()] == [
        ("conflict", instant, (choice,))
    ]
    assert queue(memory) is None


def test_a_note_gains_searchable_words_and_the_attributes_that_it_states(memory, provider):
    stated = {"stakeholder": ["patients"], "priority": ["urgent"], "paths": ["a.py"]}
    provider.describes(
        NEED,
        keywords=["appointment"],
        tags=["Outreach"],
        context="For patients.",
        attributes=stated,
    )
    (need,) = add(memory, NEED)
    assert memory.search("appointment").notes == ()
    memory.refine()
    (read,) = memory.get([need])
    assert [n.id for n in memory.search("appointment", tags=["outreach"]).notes] == [need]
    assert (read.context, read.attributes) == ("For patients.", {"stakeholder": ["Patients"]})
    assert [(r.trigger, r.judge, r.evidence) for r in read.revisions] == [
        ("construction", "llm", ())
    ]
    assert memory.status().llm.dropped == {"quote not in the note": 1, "undeclared attribute": 1}


def test_a_model_cannot_set_the_tags_that_rules_read(memory, provider):
    provider.describes(OUTAGE, tags=["Minor", "bare merge", "capacity"])
    (outage,) = add(memory, OUTAGE)
    memory.refine()
    assert memory.get([outage])[0].tags == ("significant", "capacity")


def test_a_link_is_confirmed_with_quotes_from_both_notes(memory, provider):
    provider.rules(NEED, CHOICE, type="decided_by")
    need, choice = add(memory, NEED, CHOICE)
    memory.refine()
    (link,) = memory.get([need])[0].links
    assert (link.key, link.state, link.origin) == ((need, choice, "decided_by"), "accepted", "llm")
    assert "“Patients get a reminder before each visit”" in link.reason
    assert "“Send each reminder by SMS from a nightly batch”" in link.reason


def test_a_retyped_link_replaces_the_local_one(memory, provider):
    provider.rules(OUTAGE, CHOICE, type="relates_to")
    choice, outage = add(memory, CHOICE, OUTAGE)
    assert [origin for *_, origin in between(memory, choice, outage)] == ["local"]
    memory.refine()
    assert between(memory, choice, outage) == {("relates_to", "accepted", "llm")}


def test_a_rejected_link_takes_its_caveat_along_and_stays_rejected(memory, provider):
    provider.rules(OUTAGE, CHOICE, type="unrelated")
    choice, outage = add(memory, CHOICE, OUTAGE)
    assert memory.get([choice])[0].caveats
    memory.refine()
    add(memory, COMMIT)  # In a small project the local judge then weighs every pair again.
    assert between(memory, choice, outage) == {("affects", "rejected", "llm")}
    assert memory.get([choice])[0].caveats == ()


def test_an_unsure_model_changes_no_local_link(memory, provider):
    provider.rules(OUTAGE, CHOICE, type="relates_to", sure=False, revision="Perhaps.")
    add(memory, CHOICE, OUTAGE, GROWTH)
    before = graph(memory)
    memory.refine()
    assert provider.pairs
    assert graph(memory) == before


def test_a_false_warning_is_withdrawn_for_good(memory, provider):
    provider.rules(GROWTH, OUTAGE, type="relates_to", conflict=False)
    add(memory, OUTAGE, GROWTH)
    assert len(memory.findings()) == 1
    memory.refine()
    add(memory, CHOICE)
    assert [(f.state, f.origin) for f in memory.findings(None)] == [("resolved", "llm")]


def test_a_warning_stands_while_another_of_its_causes_does(memory, provider):
    second = note("infrastructure", "incident", OUTAGE.content.replace("600", "700"), 3)
    provider.rules(GROWTH, OUTAGE, type="relates_to", conflict=False)
    other, *_ = add(memory, second, OUTAGE, GROWTH)
    memory.refine()
    assert [other in finding.against for finding in memory.findings()] == [True]


def test_its_own_warning_follows_edits_of_the_requirement(memory, provider):
    relaxed = INSTANT.model_copy(update={"content": "A reminder may go out the night after."})
    provider.rules(INSTANT, CHOICE, type="relates_to", conflict=True)
    provider.rules(relaxed, CHOICE, type="relates_to", conflict=False)
    add(memory, CHOICE)
    warned = []
    for version in (INSTANT, relaxed, INSTANT):
        add(memory, version)
        memory.refine()
        warned.append(len(memory.findings()))
    assert warned == [1, 0, 1]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"first_quote": "words that neither note has"}, "quote not in the note"),
        ({"second_quote": "SMS"}, "quote not in the note"),
        ({"type": "supersedes"}, "type not possible"),
        ({"type": "unrelated", "conflict": True}, "conflict not possible"),
    ],
)
def test_an_ungrounded_ruling_is_dropped(memory, provider, entry, cause):
    provider.rules(GROWTH, OUTAGE, **{"type": "relates_to"} | entry)
    add(memory, OUTAGE, GROWTH)
    before = graph(memory)
    memory.refine()
    assert graph(memory) == before
    assert memory.status().llm.dropped == {cause: 1}


def test_unknown_ids_are_dropped(memory, provider):
    (need,) = add(memory, NEED)
    stray = {"keywords": ["stray"], "tags": [], "context": ""}
    provider.always = lambda request: says(provider.answer(request) | {"n7": stray, need: stray})
    memory.refine()
    assert memory.revisions() == []
    assert memory.status().llm.dropped == {"unknown id": 2}


def test_no_reply_makes_a_commit_revise_a_requirement(memory, provider):
    provider.rules(NEED, COMMIT, type="implements", revision="Now by text only.", conflict=True)
    need, commit = add(memory, NEED, COMMIT)
    memory.refine()
    assert between(memory, need, commit) == {("implements", "accepted", "llm")}
    assert (memory.revisions(), memory.findings()) == ([], [])
    assert memory.status().llm.dropped["revision outside the trigger table"] == 1


def test_its_line_does_not_outlive_the_words_that_it_rested_on(memory, provider):
    first = OUTAGE.model_copy(update={"ref": "INC-1"})
    corrected = first.model_copy(update={"content": first.content.replace("600", "900")})
    provider.rules(first, CHOICE, type="affects", revision="It stalls above 600 a minute.")
    provider.rules(corrected, CHOICE, type="affects")
    add(memory, CHOICE, first)
    memory.refine()
    add(memory, corrected)
    memory.refine()
    assert [(r.judge, "900" in r.context) for r in memory.revisions()] == [("local", True)]


def test_a_revision_with_an_invented_figure_leaves_the_local_line(memory, provider):
    provider.rules(OUTAGE, CHOICE, type="affects", revision="It stalls above 60 a minute.")
    add(memory, CHOICE, OUTAGE)
    memory.refine()
    assert [revision.judge for revision in memory.revisions()] == ["local"]


@pytest.mark.parametrize(("verb", "status"), [("replaces", "superseded"), ("joins", "active")])
def test_only_explicit_words_retire_a_decision(memory, provider, verb, status):
    later = note("architecture", "decision", f"Email {verb} the nightly SMS reminder batch.", 9)
    provider.rules(later, CHOICE, type="supersedes")
    choice, _ = add(memory, CHOICE, later)
    memory.refine()
    assert frozenset((later.content, CHOICE.content)) in provider.pairs
    assert memory.get([choice])[0].status == status


def test_verdicts_are_never_undone(memory, provider):
    provider.rules(NEED, CHOICE, type="decided_by", conflict=True)
    provider.rules(OUTAGE, CHOICE, type="unrelated")
    provider.rules(GROWTH, OUTAGE, type="relates_to", conflict=True)
    need, choice, outage, _ = add(memory, NEED, CHOICE, OUTAGE, GROWTH)
    memory.link(need, choice, accept=False)
    memory.link(outage, choice, by="agent")
    memory.settle(memory.findings()[0].id, "dismissed")
    memory.refine()
    assert between(memory, need, choice) == {("decided_by", "rejected", "person")}
    assert between(memory, outage, choice) == {("affects", "accepted", "agent")}
    assert [(f.state, f.origin) for f in memory.findings(None)] == [("dismissed", "person")]


def test_a_verdict_given_during_the_call_wins(memory, provider):
    provider.rules(OUTAGE, CHOICE, type="relates_to")
    choice, outage = add(memory, CHOICE, OUTAGE)

    def meanwhile(_):
        memory.link(outage, choice, accept=False)

    provider.script.extend([None, None, meanwhile])
    memory.refine()
    assert between(memory, outage, choice) == {("affects", "rejected", "person")}


def test_undone_revisions_stay_undone_under_another_model(judged, provider):
    provider.describes(CHOICE, context="About reminders.")
    provider.rules(OUTAGE, CHOICE, type="affects", revision="It can stall.")
    memory = judged()
    choice, _ = add(memory, CHOICE, OUTAGE)
    memory.refine()
    for revision in memory.revisions():
        memory.undo(revision.id)
    judged("openai/another").refine(everything=True)
    assert provider.requests[-1]["model"] == "another"
    assert [revision.undone for revision in memory.revisions()] == [True, True]
    assert memory.get([choice])[0].context == ""
