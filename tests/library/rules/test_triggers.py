import pytest

from fourfold import Draft, InputError
from fourfold.schema.domains import DOMAINS
from tests.library.notes import (
    CEILING,
    CHANGE,
    CHOICE,
    DEMAND,
    NEED,
    OUTAGE,
    SUCCESSOR,
    WITHDRAWAL,
    add,
    commit,
    edited,
    get,
    sha,
)

DOMAIN_OF = {kind: name for name, domain in DOMAINS.items() for kind in domain.own_kinds}
REVISED_BY = {
    "requirement": {"feedback"},
    "feedback": set(),
    "commit": {"commit", "test_result", "review"},
    "module": {"commit", "test_result", "review"},
    "test_result": set(),
    "review": set(),
    "decision": {"decision", "incident"},
    "config": {"config", "deploy", "incident"},
    "deploy": {"deploy", "incident"},
    "incident": {"config", "deploy"},
}


@pytest.mark.parametrize("kind", REVISED_BY)
def test_even_a_link_that_a_person_made_revises_only_as_the_table_allows(memory, kind):
    note = add(memory, Draft(domain=DOMAIN_OF[kind], kind=kind, content="Atlas", at="2025-01-01"))
    for other, domain in DOMAIN_OF.items():
        later = Draft(domain=domain, kind=other, content="Later news", at="2025-02-01")
        memory.link(memory.record([later]).ids[0], note, type="supports")
    evidence = memory.get(id for revision in memory.revisions(note) for id in revision.evidence)
    assert {other.kind for other in evidence} == REVISED_BY[kind]


@pytest.mark.parametrize(
    "evidence",
    [
        edited(OUTAGE, attributes={"severity": "sev4"}),
        edited(OUTAGE, attributes={"environment": "staging"}),
        edited(OUTAGE, at="2025-01-01"),
        commit("Fix a typo in ADR-1 and LIB-1", sha("typo"), "2025-03-01"),
    ],
    ids=["minor incident", "staging incident", "earlier incident", "typo"],
)
def test_slight_evidence_is_linked_and_revises_nothing(memory, evidence):
    add(memory, NEED, CHOICE)
    assert memory.add(evidence).links
    assert memory.revisions() == []


def on_branch(draft):
    return edited(draft, attributes=draft.attributes | {"branch": "spike"})


def test_work_on_a_branch_revises_nothing_and_raises_nothing(memory):
    add(memory, NEED, CHOICE, CHANGE, CEILING)
    add(memory, *map(on_branch, [OUTAGE, SUCCESSOR, WITHDRAWAL, DEMAND]))
    assert memory.revisions() == []
    assert memory.findings(None) == []
    with pytest.raises(InputError, match="revises nothing"):
        memory.revise("ADR-1", "It froze.", evidence=["INC-1"])


def test_work_counts_once_it_is_merged(memory):
    add(memory, CHOICE, CHANGE, on_branch(SUCCESSOR), SUCCESSOR)
    assert get(memory, "ADR-1").status == "superseded"
    assert [finding.type for finding in memory.findings()] == ["stale_code"]
