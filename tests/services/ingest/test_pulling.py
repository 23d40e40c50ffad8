"""Pulling from a small real source: a tracker that appends its changes to a file."""

import json
import sys

import pytest

from fourfold import InputError
from fourfold_services import sources
from fourfold_services.config.settings import Settings
from fourfold_services.ingest import pulling
from fourfold_services.sources import pull_registry
from fourfold_services.sources.pull import Retirement, SourceContext
from tests.services.ingest.exports import records
from tests.services.server.service import in_thread, token
from tests.support.command import exported, refusal, run, run_json

MODULE = """
import json
from pathlib import Path

from fourfold_services.sources.pull import Batch, Retirement
from fourfold_services.sources.requirements import jira, tickets


class Journal:
    def __init__(self, context):
        self._types, self.target = context.settings.issue_types, "SHOP"

    def fetch(self, cursor):
        lines = Path(__file__).with_suffix(".jsonl").read_text().splitlines()
        for number in range(int(cursor or 0), len(lines)):
            issue, after = json.loads(lines[number]), str(number + 1)
            if "error" in issue:
                raise ConnectionError(issue["error"])
            if "fields" in issue:
                ticket, comments = jira.ticket_of(issue), jira.comments_of(issue)
                yield Batch(cursor=after, drafts=tickets.drafts_of(ticket, comments, self._types))
            else:
                gone = Retirement("requirements", "requirement", issue["key"])
                yield Batch(cursor=after, retirements=[gone])


SOURCE = Journal
"""


def issue(number, summary, day=1, **fields):
    updated = f"2025-03-{day:02}T10:00:00Z"
    return {"key": f"SHOP-{number}", "fields": {"summary": summary, "updated": updated, **fields}}


@pytest.fixture(params=["built in", "entry point"])
def journal(request, tmp_path, monkeypatch):
    """Register the source, and return a function that writes its changes."""
    site = tmp_path / "site"
    site.mkdir()
    (site / "journal.py").write_text(MODULE)
    if request.param == "built in":
        monkeypatch.setattr(sources, "__path__", [*sources.__path__, str(site)])
        monkeypatch.setattr(pull_registry, "SOURCE_MODULES", ("journal",))
    else:
        (about := site / "journal-1.0.dist-info").mkdir()
        (about / "METADATA").write_text("Name: journal\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text("[fourfold.sources]\njournal = journal:SOURCE\n")
        monkeypatch.syspath_prepend(site)
    yield lambda *changes: (site / "journal.jsonl").write_text("\n".join(map(json.dumps, changes)))
    for name in ("journal", "fourfold_services.sources.journal"):
        sys.modules.pop(name, None)


built_in = pytest.mark.parametrize("journal", ["built in"], indirect=True)


def pull(memory, **options):
    source = pulling.create_source("journal", SourceContext(Settings()))
    return pulling.pull(memory, "journal", source, **options)


def notes(memory):
    return {note["ref"]: note for note in records(memory, "note")}


def test_each_pull_stores_only_what_has_changed(memory, journal):
    first = [issue(1, "Keep carts"), issue(2, "Send receipts")]
    journal(*first)
    assert pull(memory).kinds == {"requirement": 2}
    assert pull(memory).kinds == {}
    assert pull(memory, restart=True).unchanged == 2
    journal(*first, issue(1, "Keep carts for a week", 2), {"key": "SHOP-2"}, {"key": "SHOP-9"})
    report = pull(memory)
    assert (report.new, report.changed, report.retired) == (0, 1, 1)
    assert {ref: (n["title"], n["status"], n["source"]) for ref, n in notes(memory).items()} == {
        "SHOP-1": ("Keep carts for a week", "active", "pull/journal"),
        "SHOP-2": ("Send receipts", "retired", "pull/journal"),
    }


@built_in
def test_a_failed_pull_continues_after_its_last_stored_batch(memory, journal):
    journal(issue(1, "Keep carts"), {"error": "https://ada:q7Zr4Lp9Xw2T@tracker.example is down"})
    with pytest.raises(InputError, match=r"journal failed .*is down") as failure:
        pull(memory)
    assert "q7Zr4Lp9Xw2T" not in str(failure.value)
    journal(issue(1, "Keep carts"), issue(2, "Send receipts"))
    report = pull(memory)
    assert (report.new, report.unchanged, set(notes(memory))) == (1, 0, {"SHOP-1", "SHOP-2"})


@built_in
def test_a_batch_that_was_not_stored_is_fetched_again(memory, journal, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    journal(issue(1, "Keep carts"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(memory), "record", interrupt)
        pull(memory)
    assert pull(memory).new == 1


@built_in
def test_secrets_are_masked_and_a_restricted_ticket_is_withdrawn(memory, journal):
    first = [issue(1, "Connect with password=q7Zr4Lp9Xw2T"), issue(2, "Buy a bakery")]
    journal(*first)
    pull(memory)
    journal(*first, issue(2, "Buy a bakery", 2, security={"name": "Board"}))
    report = pull(memory)
    assert (report.new, report.changed, report.skipped[0].examples) == (0, 0, ["SHOP-2"])
    stored = json.dumps(list(memory.export()))
    assert ("Connect" in stored, "q7Zr4Lp9Xw2T" in stored, "bakery" in stored) == (
        True,
        False,
        False,
    )


@built_in
def test_a_retirement_names_a_comment_by_its_thread_and_part(memory, journal):
    journal(issue(1, "Keep carts", comment={"comments": [{"id": "7", "body": "For a week."}]}))
    pull(memory)
    comment = Retirement("requirements", "feedback", thread="SHOP-1", part="7")
    assert memory.get([comment.note_id])[0].content == "For a week."
    with pytest.raises(InputError, match="needs a ref"):
        Retirement("requirements", "feedback", part="7")


@built_in
def test_the_command_names_the_sources_and_makes_no_store_for_an_unknown_one(journal, tmp_path):
    assert "'jornal' is not a source: use journal" in refusal("pull", "jornal")
    assert not list(tmp_path.rglob(".fourfold"))
    journal(issue(1, "Keep carts"))
    assert "1 new" in run("pull", "journal")


@pytest.mark.slow
@built_in
def test_the_command_works_through_the_team_service(journal, tmp_path, monkeypatch):
    store = str(tmp_path / "team.db")
    monkeypatch.setenv("FOURFOLD_TOKEN", token("ines", f"--store={store}", "--project=team"))
    journal(issue(1, "Keep carts"), issue(2, "Send receipts"), {"key": "SHOP-2"})
    with in_thread(folder=tmp_path, store=store, project="team") as url:
        monkeypatch.setenv("FOURFOLD_STORE", url)
        report = run_json("pull", "journal")
        assert (report["new"], report["retired"]) == (2, 1)
        assert run_json("pull", "journal")["kinds"] == {}
        assert sorted(note["status"] for note in exported("note")) == ["active", "retired"]
