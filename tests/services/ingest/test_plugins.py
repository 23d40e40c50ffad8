import re
import sys
from pathlib import Path

import pytest

from fourfold_services.ingest import ingest
from tests.services.ingest.exports import files

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[3] / "docs/readers.md"
EXAMPLE = re.search(r"```python\n(.*?)```", DOCS.read_text(), re.S)[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    about = tmp_path / "site/wishes-1.0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: wishes\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[fourfold.readers]\nwishes = wishes:READER\n")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def install(source):
        (about.parent / "wishes.py").write_text(source)
        sys.modules.pop("wishes", None)
        monkeypatch.syspath_prepend(about.parent)

    yield install
    sys.modules.pop("wishes", None)


@pytest.mark.parametrize(
    "broken",
    ["import no_such_module", "READER = 3", EXAMPLE.replace("file.text", "file.nothing")],
)
def test_a_plugin_reads_its_files_and_a_broken_one_gives_one_notice(memory, shop, install, broken):
    shop.commit("Wish", {"a.wishes": "W-1 Keep carts\n", "b.wishes": "W-2 Send receipts\n"})
    install(EXAMPLE)
    ingest(memory, [shop.root])
    install(broken)
    shop.commit("Edit", {"a.wishes": "W-1 Keep\n", "b.wishes": "W-2 Send\n", "new.py": "# New.\n"})
    report = ingest(memory, [shop.root])
    assert len([notice for notice in report.notices if "wishes" in notice]) == 1
    assert (files(memory)["a.wishes"]["content"], "new.py" in files(memory)) == ("Keep carts", True)
