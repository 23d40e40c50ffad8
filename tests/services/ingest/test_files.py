import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fourfold import Memory
from fourfold_services.ingest import ingest
from fourfold_services.sources import exclusions, readers
from fourfold_services.sources.files import Reading, SourceFile
from fourfold_services.sources.readers import read
from tests.services.ingest.exports import files, records
from tests.services.sources.reading import record
from tests.support.repositories import FIRST_DAY, Repository

ADR, CODE = "docs/0001-queue.md", "orders/queue.py"


def test_references_in_comments_and_records_become_links(memory: Memory, shop: Repository) -> None:
    successor = record("Status: Accepted\n\nSupersedes [1](0001-queue.md)", "Stream orders")
    shop.commit("Decide again", {"docs/0002-stream.md": successor})
    ingest(memory, [shop.root])
    ids = {path: note["id"] for path, note in files(memory).items()}
    links = {(link["source"], link["type"], link["target"]) for link in records(memory, "link")}
    assert (ids[CODE], "implements", ids[ADR]) in links
    assert (ids["docs/0002-stream.md"], "supersedes", ids[ADR]) in links


@pytest.mark.slow
def test_an_edit_and_its_undoing_are_versions_of_one_note(memory: Memory, shop: Repository) -> None:
    seen = []
    for text in (record(), record().replace("Orders go", "All orders go"), record()):
        shop.time = FIRST_DAY
        shop.commit("Edit within one second", {ADR: text})
        ingest(memory, [shop.root])
        seen.append(files(memory)[ADR])
    assert len({note["id"] for note in seen}) == 1
    assert ["All orders" in note["content"] for note in seen] == [False, True, False]


def test_a_rewound_checkout_reads_as_it_did(memory: Memory, shop: Repository) -> None:
    shop.commit("Explain", {CODE: "# Later words.\n"})
    ingest(memory, [shop.root])
    shop.git("reset", "-q", "--hard", "HEAD~")
    ingest(memory, [shop.root])
    assert "Publish orders" in files(memory)[CODE]["content"]


def test_a_renamed_file_keeps_its_note_and_its_old_name_is_free(
    memory: Memory, shop: Repository
) -> None:
    ingest(memory, [shop.root])
    before = files(memory)[CODE]
    shop.rename(CODE, "orders/publish.py")
    shop.commit("Reuse the name", {CODE: "# Something else.\n"})
    assert ingest(memory, [shop.root]).retired == 0
    after = files(memory)
    assert after["orders/publish.py"]["id"] == before["id"] != after[CODE]["id"]
    assert after["orders/publish.py"]["attributes"]["former_paths"] == [CODE]
    assert after["orders/publish.py"]["at"] == before["at"]


@pytest.mark.slow
def test_a_deleted_file_is_retired_until_it_comes_back(memory: Memory, shop: Repository) -> None:
    ingest(memory, [shop.root])
    before = files(memory)[ADR]
    shop.commit("Drop it", {ADR: None})
    assert ingest(memory, [shop.root]).retired == 1
    assert ADR not in files(memory)
    shop.commit("Bring it back", {ADR: record()})
    ingest(memory, [shop.root])
    assert (files(memory)[ADR]["id"], files(memory)[ADR]["status"]) == (before["id"], "accepted")


def test_a_file_that_changes_kind_leaves_no_twin(memory: Memory, shop: Repository) -> None:
    for text, kind in (("# Design\n\nPerhaps a cache.\n", "fact"), (record(), "decision")):
        shop.commit("Think", {"docs/cache.md": text})
        ingest(memory, [shop.root])
        assert files(memory)["docs/cache.md"]["kind"] == kind


@pytest.mark.slow
def test_uncommitted_work_is_read_and_keeps_its_notes(memory: Memory, shop: Repository) -> None:
    ingest(memory, [shop.root])
    first = files(memory)[CODE]["id"]
    shop.write({"docs/0002-cache.md": record(title="Cache"), "README.md": "# Shop\n\nEdited.\n"})
    shop.git("mv", CODE, "orders/publish.py")
    ingest(memory, [shop.root])
    before = files(memory)
    assert "Edited" in before["README.md"]["content"]
    assert before["orders/publish.py"]["id"] == first
    assert ingest(memory, [shop.root]).changed == 0
    shop.commit("Commit it all")
    assert ingest(memory, [shop.root]).retired == 0
    assert {p: n["id"] for p, n in files(memory).items()} == {p: n["id"] for p, n in before.items()}


def test_what_is_left_out_is_reported_with_its_reason(memory: Memory, shop: Repository) -> None:
    left_out = {
        "secret.py": exclusions.IGNORED,
        "node_modules/a/index.js": exclusions.VENDORED,
        "lib/copied.py": exclusions.VENDORED,
        "api/client.py": exclusions.GENERATED,
        "signed.go": exclusions.GENERATED,
        "blob.py": exclusions.BINARY,
        "huge.py": exclusions.OVERSIZED,
        "link.py": exclusions.SYMLINK,
    }
    (shop.root / "link.py").symlink_to(CODE)
    shop.write({path: "# Words.\n" for path in [*left_out, "vendor/ours.py"] if path != "link.py"})
    attributes = "lib/** linguist-vendored\napi/* linguist-generated\nvendor/* -linguist-vendored\n"
    special: dict[str, str | bytes] = {
        ".gitignore": "secret.py\n",
        ".gitattributes": attributes,
        "signed.go": "// Code generated by stringer. DO NOT EDIT.\n",
        "blob.py": b"\x7fELF\0\0",
        "huge.py": "#\n" * exclusions.MAX_BYTES,
    }
    shop.commit("Add all sorts", special)
    report = ingest(memory, [shop.root])
    reasons = {path: group.reason for group in report.skipped for path in group.examples}
    assert left_out.items() <= reasons.items()
    assert set(files(memory)) == {
        "README.md",
        ADR,
        CODE,
        "vendor/ours.py",
        ".gitignore",
        ".gitattributes",
    }
    assert ingest(memory, [shop.root]).skipped == report.skipped


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_are_read(memory: Memory, shop: Repository) -> None:
    names = ["größe.py", 'a "b" => *.py', "-x.py", os.fsdecode(b"caf\xe9.py")]
    ingest(memory, [shop.root])
    shop.commit("Add odd names", {name: f"# File {n}.\n" for n, name in enumerate(names)})
    ingest(memory, [shop.root])
    assert {*names[:3], "caf\\xe9.py"} <= set(files(memory))


def test_one_bad_file_stops_nothing_and_is_tried_again(
    memory: Memory, shop: Repository, monkeypatch: pytest.MonkeyPatch
) -> None:
    def fail_on_the_record(file: SourceFile, table) -> Reading:
        if str(file.path) == ADR:
            raise RecursionError("too deep")
        return read(file, table)

    ingest(memory, [shop.root])
    shop.commit("Edit", {ADR: record(title="Queue it all"), "later.py": "# Fine.\n"})
    with monkeypatch.context() as patch:
        patch.setattr(readers, "read", fail_on_the_record)
        report = ingest(memory, [shop.root])
    assert [(group.reason, group.examples) for group in report.skipped] == [("unreadable", [ADR])]
    assert any(notice.startswith(ADR) and "too deep" in notice for notice in report.notices)
    assert {ADR, "later.py"} <= set(files(memory))
    ingest(memory, [shop.root])
    assert files(memory)[ADR]["title"] == "Queue it all"


def test_a_sparse_checkout_retires_nothing(memory: Memory, shop: Repository) -> None:
    ingest(memory, [shop.root])
    shop.git("sparse-checkout", "set", "orders")
    report = ingest(memory, [shop.root])
    assert (report.retired, report.skipped[0].examples) == (0, [ADR])


NAMES = st.sampled_from(["a.py", "b.py", "c.py"])


@pytest.mark.slow
@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NAMES, NAMES, st.booleans()), min_size=3, max_size=7))
@example([("a.py", "a.py", True), ("a.py", "b.py", True), ("b.py", "b.py", True)] * 2)
def test_a_fresh_clone_agrees_with_one_ingested_step_by_step(
    steps: list[tuple[str, str, bool]],
) -> None:
    def view(memory: Memory) -> dict[str, object]:
        return {p: (n["id"], n["at"], n["attributes"]) for p, n in files(memory).items()}

    with tempfile.TemporaryDirectory() as name:
        shop = Repository(Path(name, "shop"))
        with Memory(Path(name, "a.db"), model=None) as stepwise:
            for index, (one, other, ingests) in enumerate(steps):
                if not (shop.root / one).exists():
                    shop.commit("Add", {one: f"# Step {index}.\n"})
                elif (shop.root / other).exists():
                    shop.commit("Delete", {one: None})
                else:
                    shop.rename(one, other)
                if ingests:
                    ingest(stepwise, [shop.root])
            ingest(stepwise, [shop.root])
            with Memory(Path(name, "b.db"), model=None) as fresh:
                ingest(fresh, [shop.root])
                assert view(stepwise) == view(fresh)


@pytest.mark.slow
def test_a_file_that_is_never_readable_does_not_have_history_traced_again(
    memory, shop, monkeypatch
):
    shop.commit(
        "Add a feature",
        {"cart.feature": "Feature: Cart\n  Scenario: One\n    Given a\n    | x\n  Nonsense\n"},
    )
    ingest(memory, [shop.root])
    monkeypatch.delattr("fourfold_services.git.lineage.trace")
    assert [group.reason for group in ingest(memory, [shop.root]).skipped] == ["unreadable"]
    shop.commit("Mend it", {"cart.feature": "Feature: Cart\n  Scenario: One\n    Given a cart\n"})
    assert ingest(memory, [shop.root]).kinds["requirement"]
