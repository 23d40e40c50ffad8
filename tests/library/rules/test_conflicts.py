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
