"""What every store leaves out of a count or a walk, for a scope that may not see it all."""

import pytest

from fourfold.model.scope import Scope
from fourfold.stores.records import Backlog, Change, Job, Lease
from fourfold.transfer.exports.exporting import export
from tests.library.stores.records import finding, link, note


@pytest.fixture(autouse=True)
def filled(store, project):
    notes = [note("a"), note("b"), note("p", owner="ann"), note("d", domain="architecture")]
    links = [link("a", "d", confidence=0.9), link("a", "b"), link("p", "a")]
    store.commit(project, Change(notes=notes, links=links, findings=[finding("f", "a", "p")]))


def test_counts_keep_to_the_domains(store, project):
    code = Scope(project, domains=("code",))
    assert store.count_notes(code) == {("code", "commit"): 2}
    assert store.count_links(code) == {"accepted": 1}
    assert store.count_links(Scope(project, domains=("architecture",))) == {}


def test_a_link_to_another_domain_takes_no_place_in_a_walk(store, project):
    code = Scope(project, domains=("code",))
    assert store.walk(code, ["a"], ["relates_to"], 1) == [link("a", "b")]


def test_the_backlog_tells_only_of_notes_in_scope(store, project):
    jobs = [Job(id, "link") for id in "pda"] + [Job("delivery-1", "deliver")]
    store.commit(project, Change(lease=Lease("me", 60), claimed=jobs))
    for job in jobs[:2]:
        store.release(project, "me", [job], f"{job.note} failed")
    delivery = Backlog("deliver", 1, 0, None)
    everything = [delivery, Backlog("link", 3, 2, "p failed")]
    assert store.backlog(project) == store.backlog(project, Scope(project, "ann")) == everything
    assert store.backlog(project, Scope(project)) == [delivery, Backlog("link", 2, 1, "d failed")]
    assert store.backlog(project, Scope(project, domains=("code",))) == [
        Backlog("link", 1, 0, None)
    ]
    assert store.take(project, "deliver", Lease("me", 60), 9) == ["delivery-1"]


def test_an_export_for_a_scope_leaves_out_what_points_at_hidden_notes(store, project):
    lines = list(export(store, project, Scope(project, "bob")))
    assert [line["id"] for line in lines if line["record"] == "note"] == ["a", "b", "d"]
    assert not [line for line in lines if "p" in line.values() or line["record"] == "finding"]
    assert list(export(store, project, Scope(project, "ann"))) == list(export(store, project))
