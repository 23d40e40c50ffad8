"""Adding a built-in reader as a contributor would: one new module, and its name in one list."""

import sys

import pytest

from fourfold.model.identity import digest
from fourfold_services import sources
from fourfold_services.ingest import ingest
from fourfold_services.ingest.reader_registry import EDITION, ReaderRegistry
from fourfold_services.sources import readers
from fourfold_services.sources.plugins import Plugins
from tests.services.ingest.exports import files

MODULE = """
from fourfold import Draft
from fourfold_services.sources.files import Reader, Reading

paths_read = []

def read(file):
    paths_read.append(str(file.path))
    return Reading([Draft(domain="architecture", kind="fact", content=file.text)])

READER = Reader("glossaries", lambda path: path.stem == "glossary", read)
"""


@pytest.fixture
def add_reader(tmp_path, monkeypatch):
    def add():
        (tmp_path / "new").mkdir()
        (tmp_path / "new/glossary.py").write_text(MODULE)
        monkeypatch.setattr(sources, "__path__", [*sources.__path__, str(tmp_path / "new")])
        monkeypatch.setattr(readers, "READER_MODULES", ("glossary", *readers.READER_MODULES))

    yield add
    sys.modules.pop("fourfold_services.sources.glossary", None)


@pytest.mark.slow
def test_an_existing_store_reads_the_files_of_a_new_reader_and_no_others(memory, shop, add_reader):
    # No reader accepted the first. One made a note of the second, and one passed over the third.
    names = ["glossary.terms", "glossary.yaml", "glossary.json"]
    shop.commit("Define words", {name: f"cart: see {name}\n" for name in names})
    ingest(memory, [shop.root])
    assert files(memory).keys() & set(names) == {"glossary.yaml"}
    add_reader()
    totals = {}
    report = ingest(memory, [shop.root], lambda stage, done, total: totals.update({stage: total}))
    assert (report.new, report.changed, report.retired) == (3, 0, 1)
    assert files(memory).keys() >= set(names)
    assert sum(total for stage, total in totals.items() if stage.startswith("Reading")) == 3
    ingest(memory, [shop.root])
    assert sorted(sys.modules["fourfold_services.sources.glossary"].paths_read) == sorted(names)


@pytest.mark.parametrize("path", ["a.md", "a.py", "a.yaml", "a.xml", "a.csv", "a.tf", "CODEOWNERS"])
def test_the_original_readers_keep_the_edition_that_stores_have(path):
    assert ReaderRegistry(Plugins(), {}).edition_of(path) == digest(EDITION, [], {})
