import json

import pytest

from fourfold.model.records import Link
from fourfold.model.replies import Brief
from fourfold_services.cli.views.chain_view import spanning_trees
from tests.support.command import add, attempt, refusal, run, run_json

RECORD = """# 1. Queue orders

Date: 2024-01-01

## Status

Accepted

## Decision

Orders go through RabbitMQ, because the warehouse is often offline.
"""
HOSTILE = "Carts [bold red]expire[/] :smile: \x1b[2J\x1b]0;title\x07 \x9b1m \u202e [/oops]"


@pytest.fixture
def sha(repository):
    repository.commit("Record how orders travel", {"docs/adr/0001-queue-orders.md": RECORD})
    source = {"orders/publish.py": '"""Publish orders, as ADR-1 decides."""\n'}
    return repository.commit("Publish orders to RabbitMQ\n\nImplements ADR-1.", source)


def test_one_command_ingests_and_prints_the_chain(sha):
    done = attempt("why", "--ingest", "Why do orders go through RabbitMQ?")
    for part in ("Queue orders", "2024-01-01", "accepted", "└── ", "implement", "evidence: "):
        assert part in done.stdout
    assert "ingest" not in done.stderr


def test_why_takes_a_sha_or_a_path_from_the_current_folder(sha, monkeypatch):
    run("ingest")
    assert run_json("why", sha[:8])["notes"][0]["ref"] == sha
    monkeypatch.chdir("orders")
    for path in ("publish.py", "../orders/publish.py", "orders/publish.py"):
        notes = run_json("why", path)["notes"]
        assert notes[0]["path"] == "orders/publish.py"
        assert "decision" in {note["kind"] for note in notes}


def test_why_can_be_narrowed(sha):
    run("ingest")
    assert len(run_json("why", "orders", "--limit", 1)["notes"]) == 1
    assert {n["domain"] for n in run_json("why", "orders", "--domain", "code")["notes"]} == {"code"}
    assert run_json("why", "orders", "--as-of", "2020-01-01")["notes"] == []
    assert len(run_json("why", "ADR-1", "--layer", "time")["notes"]) == 1


def test_why_says_when_the_store_is_behind(sha, repository):
    run("ingest")
    repository.commit("Retry publishing")
    assert "1 commit behind" in attempt("why", "orders").stderr
    assert "1 commit behind" in run_json("why", "orders")["notices"][-1]


@pytest.mark.slow
def test_with_the_model_meaning_counts_and_ignorance_is_admitted(real_model):
    note = add("architecture", "Bills are emailed to customers on the first of each month.")
    assert run_json("search", "when do buyers get their invoices")["notes"][0]["id"] == note
    assert run("why", "Why do penguins huddle?") == "Nothing relevant is known.\n"


def test_a_superseded_note_is_marked():
    add("architecture", "Keep carts in cookies.", "--ref", "ADR-1", "--at", "2024-01-01")
    new = add("architecture", "Keep carts in a table. Supersedes ADR-1.", "--ref", "ADR-2")
    for command in ("why", "search"):
        assert f"SUPERSEDED by {new[:8]}" in run(command, "carts cookies")


@pytest.mark.slow
def test_stored_text_is_neither_markup_nor_escapes():
    note = add("code", HOSTILE, "--tag", HOSTILE, "--ref", "[/x]")
    run("review", "revise", note, HOSTILE)
    for command in (["why", "carts"], ["search", "carts"], ["show", note], ["revisions"]):
        printed = run(*command)
        assert "[bold red]expire[/] :smile:" in printed
        assert not set("\x1b\x07\x9b\u202e") & set(printed + run(*command, "--json"))
    assert json.loads(run("show", note, "--json"))["notes"][0]["content"] == HOSTILE


@pytest.mark.slow
def test_show_prints_a_note_with_its_links_and_history(sha, repository):
    run("ingest")
    repository.commit("Reword", {"docs/adr/0001-queue-orders.md": RECORD.replace("often", "still")})
    run("ingest")
    printed = run("show", "ADR-1")
    for part in ("still offline", "implemented by: Publish orders to RabbitMQ", "version 1"):
        assert part in printed


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("why carts --as-of someday", "someday"),
        ("why carts --domain sales", "--domain: 'sales' is not one of"),
        ("why carts --layer up", "--layer: 'up' is not one of"),
        ("why carts --ingest", "not in a git repository"),
        ("search carts --after never", "never"),
        ("show \udcff", "fourfold: "),
        ("show ADR-99", "ADR-99"),
        ("findings --state closed", "--state"),
        ("serve sales", "DOMAIN: 'sales'"),
        ("serve --port 1", "--http"),
    ],
)
def test_bad_input_is_one_line(command, said):
    add("code", "Carts expire.")
    message = refusal(*command.split())
    assert said in message
    assert message.count("\n") == 1


def test_the_tree_holds_each_note_once_and_prefers_accepted_links():
    def note(id):
        blank = {"ref": None, "path": None, "passage": "", "status": "active", "at": "2024-01-01"}
        return Brief(id=id, domain="code", kind="fact", title=id, **blank)

    def link(ends, state="accepted"):
        rest = {"confidence": 1, "origin": "local", "reason": "", "since": "2024-01-01"}
        return Link(source=ends[0], target=ends[1], type="relates_to", state=state, **rest)

    def shape(branch):
        return {branch.note.id: [shape(child) for child in branch.branches]}

    links = [link("ac", "proposed"), link("da"), link("ba"), link("bc"), link("bd"), link("ez")]
    assert list(map(shape, spanning_trees(list(map(note, "abcde")), links))) == [
        {"a": [{"b": [{"c": []}]}, {"d": []}]},
        {"e": []},
    ]


def test_a_findings_notes_are_named_although_the_answer_leaves_them_out():
    add("infrastructure", "Checkout fell over at 500 requests per second.", "--kind", "incident")
    add("requirements", "Checkout must handle 2000 requests per second.", "--ref", "SHOP-2")
    assert "against: Checkout fell over" in run("why", "SHOP-2", "--limit", 1)


def test_a_link_by_similarity_says_how_sure_it_is():
    add("requirements", "Tills keep selling while the warehouse is offline.", "--ref", "SHOP-1")
    added = run("add", "architecture", "Tills queue sales while the warehouse is offline.")
    (link,) = run_json("show", "SHOP-1")["notes"][0]["links"]
    for printed in (added, run("show", "SHOP-1")):
        assert f"{link['confidence']:.0%} sure" in " ".join(printed.split())


def test_a_linked_note_is_named_as_it_read_on_that_date():
    add("architecture", "Use pool alpha.", "--ref", "ADR-1", "--at", "2020-01-01")
    add("code", "Size the pool, for ADR-1.", "--ref", "POOL-1", "--at", "2020-02-01")
    add("architecture", "Use pool omega.", "--ref", "ADR-1", "--at", "2024-01-01")
    shown = run("show", "POOL-1", "--as-of", "2021-01-01")
    assert ("alpha" in shown, "omega" in shown) == (True, False)
