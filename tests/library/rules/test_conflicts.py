import pytest

from fourfold import Draft
from tests.library.ferry import Ferry


@pytest.fixture
def ferry(open_file):
    return Ferry(open_file(model="auto"))


def require(ferry, content):
    return ferry.memory.add(Draft(domain="requirements", content=content, at="2025-04-05"))


def test_the_reply_to_a_requirement_holds_its_conflict_with_the_incident_and_the_decision(ferry):
    (finding,) = ferry.replies["rush"].findings
    assert finding.type == "conflict"
    assert [ferry.keys[id] for id in finding.against] == ["jam", "gates"]
    assert "6,000 QR tickets a minute" in finding.sentence
    assert "at most 20 scans per second" in finding.sentence


def test_a_requirement_within_the_limit_gets_no_warning(ferry):
    reply = require(ferry, "The gates must validate 300 QR tickets a minute for the night boat.")
    assert reply.findings == ()


def test_what_no_rule_can_judge_is_quoted_to_the_agent_without_a_warning(ferry):
    reply = require(ferry, "Boarding gates must validate QR tickets for the whole fleet at one go.")
    assert reply.findings == ()
    quoted = {ferry.keys[note.id]: f"{note.title} {note.passage}" for note in reply.limits}
    assert "at most 20 scans per second" in quoted["jam"]


def test_a_limit_is_shown_without_a_link_and_one_verdict_raises_its_finding(open_file):
    memory = open_file(model="auto")
    said = "The timetable screens are monochrome."
    limit = memory.add(Draft(domain="requirements", kind="convention", content=said)).note
    reply = memory.add(
        Draft(domain="requirements", content="Timetable screens show delays in red.")
    )
    assert ([note.id for note in reply.limits], reply.findings) == ([limit.id], ())
    memory.link(reply.note.id, limit.id, type="conflicts_with", reason="no colour", by="agent")
    assert [finding.against for finding in memory.findings()] == [(limit.id,)]


def test_a_limit_is_not_shown_if_it_is_unrelated_private_or_denied(ferry):
    assert require(ferry, "Vegan soup is on the menu.").limits == ()
    said = "Boarding gates validate at most 3 QR tickets a minute."
    secret = Draft(domain="architecture", content=said, private=True, author="ana")
    hidden = ferry.memory.add(secret).note.id
    asked = "Boarding gates must validate QR tickets for the whole fleet at one go."
    reply = require(ferry, asked)
    assert hidden not in [note.id for note in reply.limits]
    ferry.memory.link(reply.note.id, reply.limits[0].id, accept=False)
    assert reply.limits[0].id not in [note.id for note in require(ferry, asked).limits]


def test_a_long_note_is_quoted_by_its_limit(open_file):
    memory = open_file(model="auto")
    limit = "The index is purged after 30 days."
    story = "We looked at several ways to search the gate logs, and chose a hosted index. " * 6
    memory.add(Draft(domain="architecture", title="Gate logs", content=story + limit))
    reply = memory.add(Draft(domain="requirements", content="Search two years of gate logs."))
    assert [note.passage for note in reply.limits] == [limit]


def test_a_conflict_resolves_when_later_evidence_lifts_the_limit(ferry):
    said = (
        "The ticket server now runs on ten machines, and validates 400 QR ticket scans per second."
    )
    ferry.memory.add(Draft(domain="infrastructure", kind="config", content=said, at="2025-05-01"))
    assert [finding.state for finding in ferry.memory.findings(None)] == ["resolved"]


def test_a_limit_that_is_raised_on_staging_alone_still_holds(ferry):
    said = "The ticket server validates 400 QR ticket scans per second."
    where = {"environment": "staging"}
    ferry.memory.add(
        Draft(
            domain="infrastructure", kind="config", content=said, at="2025-05-01", attributes=where
        )
    )
    assert [finding.state for finding in ferry.memory.findings(None)] == ["open"]


@pytest.mark.parametrize("edited", ["requirement", "limit"])
def test_a_stated_conflict_says_when_a_note_was_edited_after_it(open_file, edited):
    memory = open_file(model=None)
    drafts = {
        "limit": Draft(domain="architecture", ref="ADR-1", content="Screens are monochrome."),
        "requirement": Draft(domain="requirements", ref="R-1", content="Show delays in red."),
    }
    limit, asked = (memory.add(draft).note.id for draft in drafts.values())
    memory.link(asked, limit, type="conflicts_with", reason="no colour", by="agent")
    assert 'in red." conflicts with' in memory.findings()[0].sentence
    memory.add(drafts[edited].model_copy(update={"content": "Bold type stands for colour."}))
    (finding,) = memory.findings()
    assert finding.sentence.startswith("An earlier text") and "no colour" in finding.sentence
