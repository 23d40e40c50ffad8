import random
import re

import pytest

from benchmarks.notes import History
from fourfold import Draft
from fourfold.linking import candidates, likely_targets
from tests.library.ferry import BOARDING, CATERING, DRAFTS, Ferry


@pytest.fixture
def ferry(open_file):
    return Ferry(open_file(model="auto"))


def test_similarity_alone_gives_typed_links_across_the_domains(on_each_store):
    links = Ferry(on_each_store(model="auto")).links()
    assert links.keys() >= {
        ("board", "decided_by", "gates"),
        ("scan", "implements", "gates"),
        ("gates", "requires", "server"),
        ("jam", "affects", "gates"),
        ("order", "implements", "meals"),
    }
    assert not [k for k in links if {k[0], k[2]} & BOARDING and {k[0], k[2]} & CATERING]


def test_a_typo_fix_is_linked_to_nothing_that_it_merely_resembles(ferry):
    assert not [
        key for state in ("accepted", "proposed") for key in ferry.links(state) if "typo" in key
    ]


def test_a_reason_quotes_words_that_are_in_the_two_notes(ferry):
    judged = {
        k: r for k, r in ferry.links().items() if r["origin"] == "local" and "↔" in r["reason"]
    }
    assert len(judged) >= 5
    for (source, _, target), link in judged.items():
        ours, theirs = (quote.strip("…") for quote in re.findall("“(.*?)”", link["reason"]))
        assert ours in DRAFTS[source].content
        assert theirs in DRAFTS[target].content


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_arrival_does_not_change_the_graph(open_file, ferry, seed):
    order = random.Random(seed).sample(list(DRAFTS), len(DRAFTS))
    shuffled = Ferry(open_file("shuffled", model="auto"), order)
    assert len(shuffled.links().keys() ^ ferry.links().keys()) <= 1
    assert [f.id for f in shuffled.memory.findings()] == [f.id for f in ferry.memory.findings()]


def test_confidence_tells_accepted_links_from_proposed_ones(ferry):
    assert min(link["confidence"] for link in ferry.links().values()) >= 0.5
    assert max(link["confidence"] for link in ferry.links("proposed").values()) <= 0.5


@pytest.mark.slow
@pytest.mark.parametrize("crowded", [False, True])
def test_hundreds_of_commits_do_not_hide_the_one_that_implements_a_decision(
    open_file, monkeypatch, crowded
):
    if crowded:
        monkeypatch.setattr(likely_targets, "_CROWDED", 0)
    memory = open_file(model="auto")
    words = ("invoice", "payroll", "roster", "fuel", "weather", "harbour", "crew", "cargo")
    memory.record(
        Draft(domain="code", kind="commit", content=f"Tune the {a} {b} report, step {n}")
        for a in words
        for b in words
        for n in range(3)
    )
    memory.catch_up()
    ferry = Ferry(memory, ["scan", "gates"])
    assert [(k.source, k.type) for k in ferry.replies["gates"].links] == [
        (ferry.ids["scan"], "implements")
    ]


@pytest.mark.slow
def test_a_large_bulk_run_accepts_nearly_what_judging_every_pair_would(open_file, monkeypatch):
    notes = [Draft(**note) for note in History().notes(200)]

    def accepted(project):
        memory = open_file(project, model="auto")
        memory.record(notes)
        memory.catch_up()
        links = memory._store.all_links(project)
        return {link.key for link in links if (link.state, link.origin) == ("accepted", "local")}

    monkeypatch.setattr(candidates, "_MOST_NOTES", 190)
    focused, build = accepted("focused"), candidates.CandidateFinder._build_neighbourhoods
    monkeypatch.setattr(
        candidates.CandidateFinder,
        "_build_neighbourhoods",
        lambda *given: build(*given[:-1], False),
    )
    thorough = accepted("thorough")
    assert len(focused & thorough) >= 0.9 * max(len(focused), len(thorough)) > 50


def decision(memory, day, content):
    return memory.add(Draft(domain="architecture", content=content, at=f"2025-{day}")).note.id


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (
            "We are retiring the central ticket server: gates check signed QR tickets offline.",
            "superseded",
        ),
        (
            "The central ticket server is replaced. Gates check signed QR tickets offline.",
            "superseded",
        ),
        ("Gates also log each QR ticket that the central ticket server validates.", "active"),
        ("We are not retiring the central ticket server, though gates cache QR tickets.", "active"),
        (
            "Gates check signed QR tickets offline instead of asking a central ticket server.",
            "superseded",
        ),
        (
            "We are moving the gates from a central ticket server to signed QR tickets.",
            "superseded",
        ),
        ("The central ticket server logs QR tickets to a file instead of a table.", "active"),
        ("We will remove the debug flag from the central ticket server for QR tickets.", "active"),
    ],
)
def test_only_retiring_words_retire_a_similar_decision(ferry, later, status):
    decision(ferry.memory, "05-01", later)
    gates, galley = ferry.memory.get([ferry.ids["gates"], ferry.ids["galley"]])
    assert (gates.status, galley.status) == (status, "active")


def test_feedback_that_cites_nothing_drops_its_requirement_and_orphans_the_decision(ferry):
    said = "Hardly anyone eats in the cabin. We are dropping meal orders."
    reply = ferry.memory.add(
        Draft(domain="requirements", kind="feedback", content=said, at="2025-05-01")
    )
    assert [(r.note, r.status) for r in reply.revisions] == [(ferry.ids["meals"], "dropped")]
    assert [(f.type, f.note) for f in reply.findings] == [
        ("orphaned_decision", ferry.ids["galley"])
    ]


def test_old_code_and_removals_implement_nothing_that_they_resemble(ferry):
    removal = Draft(
        domain="code", kind="commit", at="2025-05-01", content="Remove cabin meal orders"
    )
    assert {link.type for link in ferry.memory.add(removal).links} == {"relates_to"}
    earlier = [k.type for k in ferry.replies["rush"].links if ferry.ids["scan"] in k.ends]
    assert earlier == ["relates_to"]


def test_a_file_that_a_record_does_not_name_is_at_most_proposed(open_file):
    memory = open_file(model="auto")
    said = "Validate QR tickets at the boarding gates against the ticket server."
    files = [
        Draft(
            domain="code",
            kind="module",
            path=path,
            title=path,
            content=said,
            attributes={"paths": [path]},
        )
        for path in ("gate/ticket_server.py", "misc/other.py")
    ]
    record = Draft(domain="architecture", path="adr/1.md", title="A ticket server", content=said)
    named, unnamed, id = memory.record([*files, record]).ids
    memory.catch_up()
    states = {link.other(id): link.state for link in memory.get([id])[0].links}
    assert states == {named: "accepted", unnamed: "proposed"}
