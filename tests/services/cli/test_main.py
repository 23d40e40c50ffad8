"""The help, the subcommands and shell completion."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fourfold_services.cli.main import SECTIONS, build
from tests.support.command import PROGRAM, add, refusal, run, run_json


def test_the_help_lists_every_command_under_its_heading():
    listed = run("--help")
    for heading, names in SECTIONS.items():
        rows = listed.partition(f"\n{heading}:\n")[2].partition("\n\n")[0].splitlines()
        assert tuple(row.split()[0] for row in rows if row[2] != " ") == names


def test_only_the_command_that_runs_is_imported():
    script = "import sys, fourfold_services.cli.main as m; m.build('serve'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {name.rpartition(".")[2] for name in loaded if name.startswith("fourfold_services.cli.")}
    assert ours == {"main", "options", "choices", "serve"}


def test_a_subcommand_has_only_its_own_flags():
    assert "--read-only" in run("token", "create", "--help")
    assert "--read-only" not in run("token", "revoke", "--help")
    assert "No such option: --limit" in refusal("review", "--limit", 1, "dismiss", "abcd")


def test_flags_come_before_or_after_the_subcommand():
    # A flag's value may be the name of a subcommand.
    note = add("code", "Glaze is mixed on Mondays.", "--project", "list")
    for words in (
        ["--json", "--project", "list", "pin", note],
        ["--project=list", "pin", "--json", note],
        ["pin", note, "--project", "list", "--json"],
    ):
        assert json.loads(run("tend", *words))["notes"][0]["stage"] == "pinned"
    assert run_json("token", "--read-only", "create", "ci")["access"]["read_only"]


@pytest.mark.parametrize("name", ["tend", "subject", "token"])
def test_with_no_subcommand_a_command_lists(name):
    run("subject", "add", "Kim")
    assert run_json(name) == run_json(name, "list")


COMPLETIONS = {
    "rev": ["review", "revisions"],
    "tend un": ["unpin"],
    "token --store x cr": ["create"],
    "token create ci --re": ["--read-only"],
    "token create ci --domain arch": ["architecture"],
    "review accept a b --type sup": ["supports", "supersedes"],
    "add in": ["infrastructure"],
    "tend list pr": ["promoted"],
    "list --scope ta": ["task"],
    "subject add Kim --type te": ["team"],
    "why --layer ca": ["cause"],
    "check --fail-on st": ["stale_code"],
    "findings --state a": ["all"],
    "event dep": ["deploy"],
    "init cu": ["cursor"],
}


@pytest.mark.slow
@pytest.mark.parametrize("typed", COMPLETIONS)
def test_completion_offers_commands_flags_and_choices(typed):
    env = {
        "_FOURFOLD_COMPLETE": "complete_bash",
        "COMP_WORDS": f"fourfold {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    offered = CliRunner().invoke(build(), env=env, prog_name="fourfold").stdout.split()
    assert sorted(offered) == sorted(COMPLETIONS[typed])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_is_installed_and_works_in_bash(tmp_path):
    script = """
        fourfold --install-completion >/dev/null && source ~/.bashrc
        COMP_WORDS=(fourfold review dis) COMP_CWORD=2
        _fourfold_completion fourfold && echo "${COMPREPLY[@]}"
    """
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"HOME": str(tmp_path), "PATH": path}
    assert subprocess.check_output(["bash", "-c", script], env=env) == b"dismiss discard\n"
