"""The files in `examples/extending` each add a kind, a link type or a finding.

Declarations are read at import, so the files go into a copy of the library, and the command runs
on that copy.
"""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

import fourfold
from fourfold.model.declarations import find_declarations
from fourfold.model.kinds import KINDS
from fourfold.schema.link_types.spec import LinkSpec
from tests.support.repositories import Repository

EXAMPLES = Path(__file__).parents[3] / "examples" / "extending"
_RUN = "from fourfold_services.cli.main import main; main()"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("extended")
    copy = shutil.copytree(Path(fourfold.__file__).parent, root / "fourfold")
    shutil.copy(EXAMPLES / "runbook.py", copy / "model/kinds")
    shutil.copy(EXAMPLES / "verifies.py", copy / "schema/link_types")
    shutil.copy(EXAMPLES / "premature_code.py", copy / "rules/findings/detectors")
    vocabulary = copy / "model/vocabulary.py"
    text = vocabulary.read_text("utf-8")
    for last, new in (("relates_to", "verifies"), ("stale_code", "premature_code")):
        text = text.replace(f'    "{last}",\n', f'    "{last}",\n    "{new}",\n')
    vocabulary.write_text(text, "utf-8")
    return root


@pytest.fixture
def python(library, tmp_path):
    def python(*arguments, exit_code=0, **settings):
        own = {name: value for name, value in os.environ.items() if "FOURFOLD" not in name}
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=own | {"PYTHONPATH": str(library), "COLUMNS": "200"} | settings,
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == exit_code, done.stderr
        return done.stdout

    return python


@pytest.fixture
def command(python, tmp_path):
    project = f"test-{uuid.uuid4().hex[:12]}"

    def command(*arguments, store=tmp_path / "store.db", exit_code=0):
        settings = {"FOURFOLD_STORE": str(store), "FOURFOLD_MODEL": "none"}
        return python(
            "-c", _RUN, *arguments, exit_code=exit_code, FOURFOLD_PROJECT=project, **settings
        )

    return command


def drafts_file(folder, *drafts):
    file = folder / "drafts.jsonl"
    file.write_text("".join(json.dumps(draft) + "\n" for draft in drafts), "utf-8")
    return file


def records(export, record):
    return [row for row in map(json.loads, export.splitlines()) if row["record"] == record]


@pytest.mark.slow
def test_a_new_kind_is_stored_linked_revised_searched_and_packed(command, tmp_path):
    steps = "When the invoice queue backs up, restart the invoice workers and drain the queue."
    outage = "The invoice queue backed up for an hour after the invoice workers hung."
    file = drafts_file(
        tmp_path,
        {"domain": "infrastructure", "kind": "runbook", "content": steps, "at": "2025-01-01"},
        {"domain": "infrastructure", "kind": "incident", "content": outage, "at": "2025-01-09"},
    )
    command("import", file)
    export = command("export")
    ids = {note["kind"]: note["id"] for note in records(export, "note")}
    [link], [revision] = records(export, "link"), records(export, "revision")
    assert (link["source"], link["target"]) == (ids["incident"], ids["runbook"])
    assert (link["state"], link["origin"]) == ("accepted", "local")
    assert (revision["note"], revision["caveat"]) == (ids["runbook"], True)
    found = json.loads(command("search", "invoice", "--kind", "runbook", "--json"))
    assert [note["id"] for note in found["notes"]] == [ids["runbook"]]
    assert f"- runbook [{ids['runbook']}]" in command("context", "the invoice queue is slow")


@pytest.mark.slow
def test_the_mcp_tools_offer_a_new_kind_and_a_new_link_type(python):
    script = "import json, fourfold_services.mcp.catalogue as c; print(json.dumps(c.listing()))"
    tools = {tool["name"]: json.dumps(tool) for tool in json.loads(python("-c", script))["tools"]}
    assert '"runbook"' in tools["infrastructure_add"]
    assert '"runbook"' not in tools["code_add"]
    assert '"verifies"' in tools["cross_domain_review"]


@pytest.mark.slow
def test_a_new_link_type_is_made_stored_and_traversed(command, tmp_path, location):
    file = drafts_file(
        tmp_path,
        {"domain": "requirements", "ref": "LIB-1", "content": "Readers can renew a loan."},
        {"domain": "code", "kind": "test_result", "content": "The suite for LIB-1 passed."},
    )
    command("import", file, store=location)
    answer = json.loads(command("why", "LIB-1", "--layer", "structure", "--json", store=location))
    assert [link["type"] for link in answer["links"]] == ["verifies"]
    assert "verified by" in command("show", "LIB-1", store=location)


@pytest.mark.slow
def test_a_new_finding_is_raised_exported_imported_and_resolved(command, tmp_path):
    proposal = {"domain": "architecture", "ref": "ADR-1", "content": "Keep loans in Postgres."}
    commit = {"domain": "code", "ref": "a1" * 20, "content": "Add the loans table, as ADR-1 says."}
    command("import", drafts_file(tmp_path, proposal | {"status": "proposed"}, commit))
    assert "PREMATURE CODE" in command("findings")
    export, copy = tmp_path / "export.jsonl", tmp_path / "copy.db"
    export.write_text(command("export"), "utf-8")
    command("import", export, store=copy)
    [raised] = records(command("export", store=copy), "finding")
    assert (raised["type"], raised["state"]) == ("premature_code", "open")
    command("import", drafts_file(tmp_path, proposal | {"status": "accepted"}))
    [resolved] = records(command("export"), "finding")
    assert (resolved["id"], resolved["state"]) == (raised["id"], "resolved")


@pytest.mark.slow
def test_a_new_finding_fails_a_check(command, tmp_path):
    repository = Repository(tmp_path / "loans")
    sha = repository.commit("Add the loans table", {"loans.sql": "CREATE TABLE loans ();\n"})
    proposal = {"domain": "architecture", "ref": "ADR-1", "content": "Keep loans in Postgres."}
    commit = {"domain": "code", "ref": sha, "content": "Add the loans table, as ADR-1 says."}
    commit |= {"attributes": {"paths": ["loans.sql"]}}
    root = ("--root", repository.root)
    command("import", drafts_file(tmp_path, proposal | {"status": "proposed"}, commit), *root)
    repository.write({"loans.sql": "CREATE TABLE loans (id int);\n"})
    report = command(
        "check", "--fail-on", "premature_code", "--format", "sarif", *root, exit_code=3
    )
    [run] = json.loads(report)["runs"]
    assert (run["results"][0]["ruleId"], run["results"][0]["level"]) == ("premature_code", "error")


def test_a_declaration_that_the_vocabulary_does_not_list_is_refused():
    with pytest.raises(ValueError, match="'affects' must be both declared in"):
        find_declarations("fourfold.schema.link_types", LinkSpec, lambda s: s.name, ["requires"])


def test_a_stored_kind_that_is_not_declared_has_the_default_traits():
    assert not KINDS["playbook"].is_code
    assert "playbook" not in KINDS
