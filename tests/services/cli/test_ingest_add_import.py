import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.command import add, attempt, exported, refusal, run, run_json, start


def write_drafts(folder, number):
    drafts = ({"domain": "code", "content": f"Carts, step {n}. " * 20} for n in range(number))
    (folder / "drafts.jsonl").write_text("".join(json.dumps(draft) + "\n" for draft in drafts))


def test_ingest_reports_on_stdout_and_shows_progress_on_stderr(repository):
    repository.commit("Add carts", {"cart.py": '"""Carts."""\n', "node_modules/x/x.js": "x()"})
    done = attempt("ingest", ".")
    assert "2 notes: 2 new" in done.stdout
    assert "node_modules" in done.stdout
    assert " of " in done.stderr
    assert run_json("ingest")["unchanged"] == 2


def test_a_slip_leaves_no_store(folder):
    assert "nowhere: no such file" in refusal("ingest", "nowhere")
    assert "name what to ingest" in refusal("ingest")
    assert "absent.jsonl" in refusal("import", "absent.jsonl")
    assert "NAME=VALUE" in refusal("add", "code", "x", "--attribute", "paths")
    assert "status" in refusal("add", "code", "x", "--status", "lost")
    assert "content" in refusal("add", "code", "\udcff")
    assert list(folder.iterdir()) == []


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_is_clean_and_the_same_command_resumes(repository):
    repository.commit("Add carts", {f"cart{n}.py": f'"""Cart {n}."""\n' for n in range(400)})
    with start("ingest") as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        printed, said = process.communicate(timeout=60)
    assert (process.returncode, printed) == (130, "")
    assert "resumes" in said
    assert "Traceback" not in said
    assert run_json("ingest")["kinds"] == {"commit": 1, "module": 400}


def test_add_takes_every_field_and_stdin():
    flags = "--title Outage --kind incident --at 2024-03-01 --ref INC-7 --tag a --keyword b"
    flags += " --attribute service=cart --attribute severity=sev1 --attribute x=1 --attribute x=2"
    done = attempt("add", "infrastructure", "-", *flags.split(), stdin="Größe\n".encode())
    assert done.stdout.startswith("Added: Outage\n")
    (note,) = exported("note")
    assert (note["content"], note["ref"], note["source"]) == ("Größe\n", "INC-7", "cli")
    assert note["attributes"] == {"service": ["cart"], "severity": "sev1", "x": ["1", "2"]}


def test_an_export_is_restored_by_import(folder):
    add("architecture", "Keep carts a week.", "--ref", "ADR-1")
    add("code", "Expire carts, as ADR-1 says.", "--kind", "commit")
    (folder / "export.jsonl").write_text(before := run("export"), "utf-8")
    assert run("import", "export.jsonl", "--store", "copy.db") == "2 notes: 2 new\n"
    assert run("export", "--store", "copy.db").splitlines()[1:] == before.splitlines()[1:]


def test_a_broken_import_names_the_file_and_the_line(folder):
    (folder / "bad.jsonl").write_text('{"domain": "code", "content": "x"}\n' * 6 + "{")
    said = refusal("import", "bad.jsonl")
    assert "bad.jsonl" in said
    assert "7" in said
    assert exported("note") == []


@pytest.mark.slow
def test_a_closed_pipe_is_quiet(folder):
    write_drafts(folder, 150)
    run("import", "drafts.jsonl")
    for command in (["export"], ["search", "carts"]):
        with start(*command) as process:
            process.stdout.close()
            assert process.stderr.read() == ""


def test_status_shows_what_waits_and_reindex_embeds_it(monkeypatch):
    add("code", "Carts expire.")
    before = run("status")
    assert "1 fact" in before
    assert "1 waiting" in before
    monkeypatch.delenv("FOURFOLD_MODEL")
    assert "MiniLM" in run("reindex")
    assert "waiting" not in run("status")
    assert "nowhere" in refusal("reindex", "--model", "nowhere")
    assert "MiniLM" in run_json("status")["model"]


def test_version_and_help_load_nothing_heavy():
    assert run("--version") == f"fourfold {version('fourfold')}\n"
    script = "import sys, fourfold_services.cli.main as m; m.build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"mcp", "numpy", "pydantic", "fourfold"} & set(loaded)


def test_add_says_when_stdin_is_not_unicode():
    done = attempt("add", "code", "-", stdin="Größe der Körbe".encode("cp1252"))
    assert "Größe der Körbe" in done.stdout and done.stderr.startswith("stdin: ")
