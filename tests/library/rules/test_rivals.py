"""A link that is far less sure than another of the same note leads to no warning."""

import pytest

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.memory import context_of
from fourfold.rules.consequences import apply_consequences
from fourfold.schema.link_building import default_link_ends, make_link
from tests.library.notes import config, decision, incident, requirement


def link_by_likeness(memory, note, confidences):
    """Link unjudged notes as the local judge would, and return the work with its consequences."""
    own, *ids = memory.record([note, *(draft for draft, _ in confidences)]).ids
    work = UnitOfWork(context_of(memory).view())
    for id, (_, confidence) in zip(ids, confidences, strict=True):
        ends = default_link_ends(work.note(own), work.note(id))
        work.put_link(make_link(ends, "alike", "local", confidence))
    apply_consequences(work, [own], work.note(own).at)
    return work, own, ids


@pytest.mark.parametrize(("confidence", "caveats"), [(0.6, [1, 0]), (0.9, [1, 1])])
def test_an_incident_leaves_no_caveat_on_a_far_less_likely_decision(memory, confidence, caveats):
    ledger, lamps = (decision(text, at="2025-01-01") for text in ("One ledger.", "Red lamps."))
    outage = incident("The gates froze.", at="2025-02-01")
    work, _, ids = link_by_likeness(memory, outage, [(ledger, 0.95), (lamps, confidence)])
    assert [len(work.revisions(id)) for id in ids] == caveats


@pytest.mark.parametrize(("confidence", "conflicts"), [(0.6, 0), (0.9, 1)])
def test_a_far_likelier_limit_that_is_met_outranks_a_broken_one(memory, confidence, conflicts):
    met, broken = (config(f"Files are limited to {size}.") for size in ("2 GB", "5 MB"))
    asked = requirement("Upload files of 80 MB.")
    work, own, _ = link_by_likeness(memory, asked, [(met, 0.95), (broken, confidence)])
    assert len(work.findings([own])) == conflicts


@pytest.mark.parametrize(("confidence", "orphans"), [(0.55, 0), (0.9, 1)])
def test_a_doubtful_link_orphans_no_decision(memory, confidence, orphans):
    dropped = requirement("Sell snacks.", status="dropped")
    work, own, _ = link_by_likeness(memory, decision("One till."), [(dropped, confidence)])
    assert len(work.findings([own])) == orphans


@pytest.mark.parametrize(("service", "revisions"), [("galley", 0), ("gates", 1)])
def test_an_incident_revises_no_setting_of_another_service(memory, service, revisions):
    setting = config("Two lanes.", at="2025-01-01", attributes={"service": service})
    outage = incident("The gates froze.", at="2025-02-01", attributes={"service": "gates"})
    work, _, (id,) = link_by_likeness(memory, outage, [(setting, 0.7)])
    assert len(work.revisions(id)) == revisions
