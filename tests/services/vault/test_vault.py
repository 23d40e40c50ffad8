import json
import re
from pathlib import Path

import pytest
import yaml

from fourfold.model.captures import Atom
from fourfold_services import vault
from fourfold_services.runtime.project import ProjectContext
from tests.support.command import add, exported, refusal, run, run_json

pytestmark = pytest.mark.slow

VAULT = Path("vault")


def export():
    return run_json("export", "--markdown", VAULT)


def page(id):
    (file,) = VAULT.glob(f"*/* {id[:8]}.md")
    return file


def everything():
    return "".join(f"{file}\n{file.read_text('utf-8')}" for file in VAULT.rglob("*.md"))


def test_a_vault_has_front_matter_and_wikilinks_and_can_be_ingested():
    content = "Use a log.\n\n---\n<!-- fourfold:generated -->\nIt is only appended to."
    decision = add("architecture", content, "--title", "Log: yes", "--ref", "ADR-1", "--tag", "io")
    asked = add("requirements", "Nothing may be lost.", "--at", "2024-05-01")
    run("review", "accept", asked, decision, "--reason", "see [[elsewhere]]")
    private = add("code", "Zebra doubts about the log.", "--private")
    run("review", "accept", private, decision, "--reason", "zebra")
    assert export()["written"] == 2
    front = yaml.safe_load(page(decision).read_text().split("---\n")[1])
    assert (front["fourfold_id"], front["title"], front["ref"]) == (decision, "Log: yes", "ADR-1")
    assert re.findall(r"\[\[(.*?)\]\]", page(asked).read_text()) == [page(decision).stem]
    assert "zebra" not in everything().lower()
    assert export() == {"written": 0, "unchanged": 2, "removed": 0, "notices": []}

    def notes(*flags):
        lines = map(json.loads, run("export", *flags).splitlines())
        fields = ("domain", "kind", "title", "content", "status", "at", "ref", "tags")
        shared = (n for n in lines if n["record"] == "note" and not n["private"])
        return sorted([note[name] for name in fields] for note in shared)

    run("ingest", VAULT, "--project", "other")
    assert notes("--project", "other") == notes()
    assert '"record": "link"' in run("export", "--project", "other")
    run("ingest", VAULT)
    export()
    assert len(list(VAULT.rglob("*.md"))) == 2


def test_file_names_are_safe_everywhere():
    titles = [
        "../../up",
        "CON.txt",
        'a<b>:"c"|d?*\\#^[e]',
        "...",
        "長" * 300,
        "Same",
        "same",
        "\x07",
    ]
    for number, title in enumerate(titles):
        add("code", f"Note {number}.", "--title", title)
    export()
    names = [file.name for file in (VAULT / "code").iterdir()]
    assert len({name.casefold() for name in names}) == len(titles)
    for name in names:
        assert not re.search(r'[<>:"/\\|?*#^\[\]\x00-\x1f]|^[. ]|^CON\.', name)
        assert len(name.encode()) < 120


def test_a_second_export_changes_only_its_own_files():
    renamed, purged, edited, hidden = (
        add("architecture", content, "--ref", f"D-{number}")
        for number, content in enumerate(["Old name.", "Flowerpot key.", "Mine.", "Unwanted."])
    )
    run("review", "accept", purged, edited)
    export()
    theirs = {VAULT / "diary.md": "Dear diary", VAULT / f"architecture/x {hidden[:8]}.md": "Mine"}
    theirs[VAULT / "copy.md"] = page(renamed).read_text()
    for file, text in theirs.items():
        file.write_text(text)
    page(edited).write_text(page(edited).read_text().replace("\nMine.\n", "\nMy own words.\n"))

    add("architecture", "New name.", "--ref", "D-0")
    add("architecture", "Changed too.", "--ref", "D-2")
    run("purge", purged, "--yes")
    run("tend", "suppress", hidden)
    done = export()
    assert (done["removed"], page(renamed).stem) == (2, f"New name {renamed[:8]}")
    assert "My own words." in page(edited).read_text() and "was edited" in done["notices"][0]
    assert not re.search("Flowerpot|Unwanted", everything())
    assert {file: file.read_text() for file in theirs} == theirs
    assert "not a folder" in refusal("export", "--markdown", VAULT / "diary.md")


def test_promoted_notes_are_written_and_purged_ones_leave():
    with ProjectContext.find().open(create=True) as memory:
        atoms = [Atom(content=f"{said}.") for said in ("Flowerpot key", "Round up", "Trivia")]
        key, kept, _ = (note.id for note in memory.capture("Talk.", atoms).notes)
        (mine,) = memory.capture("Aside.", [Atom(content="Zebra.")], private=True).notes
        memory.link(key, kept)
        memory.link(mine.id, kept, reason="zebra")
        assert (vault.write_promoted(memory, VAULT), VAULT.exists()) == ([], False)
        for _ in range(5):
            memory.use([key, kept, mine.id])
        vault.write_promoted(memory, VAULT)
        assert set(VAULT.rglob("*.md")) == {page(key), page(kept)}
        assert page(key).stem in page(kept).read_text()

        memory.purge([key])
        vault.write_promoted(memory, VAULT)
        assert not re.search("flowerpot|zebra|trivia", everything().lower())
        assert "not brought up to date" in vault.write_promoted(memory, page(kept))[0]
    assert len(exported("tombstone")) == 2


def test_a_page_that_was_saved_as_utf_16_is_still_removed_with_its_note():
    id = add("code", "Zebra keys are rotated on Mondays.")
    export()
    page(id).write_text(page(id).read_text("utf-8"), "utf-16")
    run("purge", id, "--yes")
    export()
    assert not list(VAULT.rglob("*.md"))
