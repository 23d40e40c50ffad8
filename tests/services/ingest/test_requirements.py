import json

import pytest

from fourfold import Draft
from fourfold_services.config.sources import SourceSettings
from fourfold_services.ingest import ingest
from fourfold_services.sources.requirements import jira, tickets
from tests.services.ingest.exports import records
from tests.services.sources.reading import record

pytestmark = pytest.mark.slow

SPEC = "specs/001-carts/spec.md"
KEEP, FAX = "- **FR-001**: Carts MUST last a week\n", "- **FR-002**: Orders MUST be faxed\n"


def spec(*items):
    return "# Feature Specification: Carts\n\n" + "".join(items)


def requirements(memory):
    return {n["title"]: n for n in records(memory, "note") if n["kind"] == "requirement"}


def dump(*issues):
    fields = [(key, {"summary": key, "issuetype": {"name": type}}) for key, type in issues]
    return json.dumps({"issues": [{"key": key, "fields": each} for key, each in fields]})


def test_a_removed_requirement_is_dropped_and_orphans_its_decision(memory, shop):
    decision = record(title="Rent a line") + "\nFR-002 asks for it.\n"
    shop.commit("Specify", {SPEC: spec(KEEP, FAX), "docs/0002-line.md": decision})
    ingest(memory, [shop.root])
    before = requirements(memory)
    shop.commit("Think again", {SPEC: spec(KEEP)})
    assert ingest(memory, [shop.root]).retired == 1
    faxed = requirements(memory)["Orders MUST be faxed"]
    assert (faxed["id"], faxed["status"]) == (before["Orders MUST be faxed"]["id"], "dropped")
    findings = {finding.note: (finding.type, finding.against) for finding in memory.findings()}
    assert findings[memory.get(["ADR-2"])[0].id] == ("orphaned_decision", (faxed["id"],))
    shop.commit("And again", {SPEC: spec(FAX, KEEP.replace("week", "month"))})
    ingest(memory, [shop.root])
    assert {n["id"] for n in requirements(memory).values()} == {n["id"] for n in before.values()}
    assert memory.findings() == []


def test_a_reworded_requirement_with_no_id_keeps_its_note(memory, shop):
    seen = []
    for span in ("a week", "a month", "a year"):
        text = (
            f"# Requirements\n\n- The shop must keep a full cart for {span}\n- It must be quick\n"
        )
        shop.commit("Reword", {"requirements.md": text})
        ingest(memory, [shop.root])
        seen.append({(n["id"], n["status"], n["at"]) for n in requirements(memory).values()})
    assert seen[0] == seen[1] == seen[2] and len(seen[0]) == 2


def test_an_id_that_two_specifications_use_means_the_nearer(memory, shop):
    other = spec("- **FR-001**: Receipts MUST be sent\n")
    code = {"mail.py": "# FR-001 of 002-mail.\n", "cart.py": "# FR-001.\n"}
    shop.commit("Specify", {SPEC: spec(KEEP), "specs/002-mail/spec.md": other, **code})
    ingest(memory, [shop.root])

    def cited(path):
        (module,) = memory.get([path])
        links = [k for k in module.links if (k.origin, k.type) == ("reference", "implements")]
        return sorted((memory.get([k.target])[0].path, k.state) for k in links)

    assert cited("mail.py") == [("specs/002-mail/spec.md", "accepted")]
    assert cited("cart.py") == [(SPEC, "proposed"), ("specs/002-mail/spec.md", "proposed")]


def test_a_path_stands_for_all_the_notes_of_its_file(memory, shop):
    sha = shop.commit("Specify", {SPEC: spec(KEEP, FAX)})
    ingest(memory, [shop.root])
    assert {"FR-001", "FR-002", sha} <= {note.ref for note in memory.traverse(SPEC).notes}
    added = memory.add(Draft(domain="architecture", kind="decision", content=f"Follow {SPEC}."))
    (decision,) = memory.get([added.note.id])
    assert sum(link.origin == "reference" for link in decision.links) == 2


def test_a_ticket_outlives_its_dump_and_is_the_note_that_a_webhook_writes(memory, shop):
    for text in (dump(("SHOP-1", "Story"), ("SHOP-2", "Story")), dump(("SHOP-2", "Story")), None):
        shop.commit("Export", {"jira.json": text})
        ingest(memory, [shop.root])
    assert [n["status"] for n in requirements(memory).values()] == ["active", "active"]
    sent = tickets.drafts_of(
        jira.ticket_of({"key": "SHOP-1", "fields": {"summary": "Carts"}}), (), {}
    )
    assert memory.record(sent).ids == [memory.get(["SHOP-1"])[0].id]
    assert len(requirements(memory)) == 2


def test_new_issue_types_apply_to_a_dump_that_was_read(memory, shop):
    shop.commit("Export", {"jira.json": dump(("SHOP-1", "Task"), ("SHOP-2", "Subtask"))})
    assert [group.examples for group in ingest(memory, [shop.root]).skipped] == [["SHOP-2"]]
    types = SourceSettings(issue_types={"task": "skip", "subtask": "requirement"})
    ingest(memory, [shop.root], settings=types)
    ingest(memory, [shop.root])
    statuses = {title: note["status"] for title, note in requirements(memory).items()}
    assert statuses == {"SHOP-1": "retired", "SHOP-2": "active"}
