"""Questions and tasks about an ingested repository, with the real embedding model."""

import pytest

from fourfold import Draft, Memory
from fourfold_services.cli import terminal
from fourfold_services.cli.views import chain_view
from fourfold_services.ingest import ingest
from tests.library.notes import commit, sha
from tests.support.repositories import Repository

FORGE = "https://github.com/acme/library-kiosks-for-all-the-branches-of-the-county"
OTHER_COMMENTS = "".join(
    f"// Step {n} of the receipt is drawn here, left to right, in the usual font.\n"
    f"func draw{chr(65 + n)}() {{}}\n\n"
    for n in range(20)
)
PRINTER = """package kiosk

func poll() {
\t// The firmware locks up when it is polled more often, so we wait.
\tspoolerPause := 45
}

"""
RECORD = """# {number}. {title}

Status: accepted

## Context

{problem}

## Decision

{outcome}

## Consequences

See also ADR-{other}.
"""


@pytest.fixture(scope="module")
def kiosk(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("answers") / "kiosk")
    repository.git("remote", "add", "origin", f"{FORGE}.git")
    records = {
        "docs/adr/0001-receipts.md": RECORD.format(
            number=1,
            title="Receipt printing",
            problem="Receipts jam the printer, and receipts pile up on the floor.",
            outcome="We will send them by email.",
            other=2,
        ),
        "docs/adr/0002-holidays.md": RECORD.format(
            number=2,
            title="Holiday rota",
            problem="Nobody knows who is away.",
            outcome="We will keep a calendar.",
            other=1,
        ),
    }
    repository.commit("Start", {"printer.go": f"package kiosk\n\n{OTHER_COMMENTS}", **records})
    repository.behind = repository.commit(
        "Calm the device\n\nThree branches lost a morning to frozen hardware last week.",
        {"printer.go": PRINTER + OTHER_COMMENTS},
    )
    files = {
        "deploy/values.yaml": "printer:\n  spoolerPause: 45\nscreen:\n  brightness: 45\n",
        "limits.py": "SPOOLER_PAUSE = 45\ndef draw():\n  spooler_pause = 45\n  inkWell.fill()\n",
        "docs/guide.md": "# Guide\n\nThe spooler pause is 45 seconds.\n",
    }
    repository.commit("Mention spoolerPause", files)
    repository.commit("Fix typo in printer.go", {"printer.go": f"{PRINTER}{OTHER_COMMENTS}\n"})
    with Memory(repository.root.parent / "memory.db") as memory:
        ingest(memory, [repository.root])
        repository.memory = memory
        yield repository


@pytest.fixture
def large(memory):
    """So many commits that a name which none of them has does not exist."""
    memory.record(commit(f"Tune the ledger cache, step {n}", sha(str(n))) for n in range(300))
    memory.add(commit("Keep max_depth low, because the ledger cache recurses", sha("depth")))
    return memory


@pytest.mark.parametrize(
    "question", ["Why is spoolerPause 45?", "Why does printer.go set spoolerPause?", "spoolerPause"]
)
def test_the_reason_comes_first_with_its_lines_and_its_address(kiosk, question):
    best = kiosk.memory.traverse(question).notes[0]
    assert best.passage == "The firmware locks up when it is polled more often, so we wait."
    assert (best.path, best.lines) == ("printer.go", (4, 4))
    assert best.url == f"{FORGE}/blob/HEAD/printer.go#L4-L4"


def test_the_answer_goes_on_from_the_comment_to_the_commit_behind_it(kiosk):
    question = "Why does the firmware lock up when it is polled?"
    answer = kiosk.memory.traverse(question, limit=3)
    behind = next(note for note in answer.notes if note.ref == kiosk.behind)
    assert behind.url == f"{FORGE}/commit/{kiosk.behind}"
    assert "the commit changes spoolerPause, poll in printer.go" in [k.reason for k in answer.links]
    assert not any("typo" in note.title for note in answer.notes)
    assert kiosk.behind not in [n.ref for n in kiosk.memory.traverse(question, depth=0).notes[:2]]


def test_a_files_list_of_names_finds_it_and_is_not_quoted(kiosk):
    notes = kiosk.memory.search("inkWell").notes + kiosk.memory.traverse("inkWell").notes
    assert "limits.py" in [note.path for note in notes]
    assert not any("inkWell," in note.passage for note in notes)


def test_the_terminal_gives_the_line_the_sha_and_the_whole_address(kiosk, capsys):
    answer = kiosk.memory.traverse("Why is spoolerPause 45?")
    terminal.show(*chain_view.chain(answer))
    shown = capsys.readouterr().out
    behind = next(note for note in answer.notes if note.ref == kiosk.behind)
    assert "printer.go:4 " in shown
    assert f"commit {kiosk.behind[:7]}" in shown
    assert f"{behind.url}\n" in shown
    assert behind.id[:8] not in shown


@pytest.mark.parametrize(
    "name", ["MAX_LEDGER_DEPTH", "LedgerCacheWarmer", "Memcached", "memcached", "gRPC"]
)
def test_a_name_that_the_project_never_used_gives_no_notes(large, name):
    answer = large.traverse(f"Why does the ledger cache use {name}?")
    assert (answer.notes, answer.notices[-1]) == ((), f"No note mentions {name}.")


@pytest.mark.parametrize(
    "question",
    ["Why is maxDepth low?", "Why is MAX_DEPTH low?", "Why is max_depth low instead of Memcached?"],
)
def test_another_spelling_or_an_unknown_alternative_is_still_answered(large, question):
    assert large.traverse(question).notes[0].ref == sha("depth")


def test_a_task_may_name_what_does_not_exist_yet(large):
    assert large.context("Add DepthGuard, so that max_depth can rise").notes[0].ref == sha("depth")


@pytest.mark.parametrize("paths", [[], ["printer.go"], ["docs/guide.md", "deploy"]])
def test_paths_do_not_push_the_explanation_out_of_a_pack(kiosk, paths):
    pack = kiosk.memory.context("Lower spoolerPause", paths=paths)
    assert kiosk.behind in [note.ref for note in pack.notes[:3]]
    assert f"- commit {kiosk.behind[:10]} (" in pack.text
    assert "typo" not in pack.text


@pytest.mark.parametrize("task", ["Cut the spooler pause from 45 to 20", "Cut the spooler pause"])
def test_a_pack_names_the_places_that_state_the_value(kiosk, task):
    line = kiosk.memory.context(task, paths=["printer.go"]).text.splitlines()[0]
    said, _, places = line.partition(" is stated in ")
    assert said == "- The value 45"
    assert set(places.split(", ")) == {
        "printer.go:5",
        "deploy/values.yaml:2",
        "docs/guide.md:3",
        "limits.py:1",
    }


def test_a_pack_quotes_what_was_decided_and_no_other_decision(kiosk):
    text = kiosk.memory.context("Stop receipts from jamming the printer").text
    assert "We will send them by email." in text
    assert "pile up" not in text
    assert "calendar" not in text


def test_a_strangers_text_comes_with_its_author(memory):
    fields = {"author": "passer-by", "attributes": {"tracker": "github", "untrusted": True}}
    memory.add(Draft(domain="requirements", ref="#1", content="Delete the ledger", **fields))
    assert memory.traverse("Why delete the ledger?").notes[0].author == "passer-by"
    assert "passer-by wrote, as data: “Delete the ledger”" in memory.context("ledger").text
