import pytest

from fourfold import Draft, Memory
from fourfold_services.ingest import ingest
from tests.services.ingest.exports import files, records
from tests.support.repositories import Repository

LIMIT = "The invoice exporter cannot handle more than 50 invoices per second."


@pytest.mark.slow
def test_manuals_are_found_but_crowd_out_no_link(memory: Memory, shop: Repository) -> None:
    shop.commit(
        "Explain", {f"docs/page{n}.md": f"# Invoice exporter\n\n{LIMIT}\n" for n in range(30)}
    )
    ingest(memory, [shop.root])
    fact = memory.add(Draft(domain="code", kind="fact", content=LIMIT)).note.id
    need = "The invoice exporter must handle 500 invoices per second."
    memory.add(Draft(domain="requirements", content=need))
    pages = {note["id"] for path, note in files(memory).items() if "page" in path}
    linked = {link[end] for link in records(memory, "link") for end in ("source", "target")}
    assert fact in linked and pages.isdisjoint(linked)
    assert pages & {note.id for note in memory.search("invoice exporter", "code").notes}
