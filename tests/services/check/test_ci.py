"""The Action and the CI examples are valid, and the Action's script does what it says."""

import json
import os
import subprocess
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml

from fourfold_services.check.prose import MARKER
from tests.services.check.test_check import EDITED
from tests.services.server.service import in_thread, token
from tests.support.command import CHECKOUT, PROGRAM

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


def bash(script, **variables):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("file", "schema"),
    [
        ("action.yml", "github-actions"),
        ("examples/ci/github.yml", "github-workflows"),
        ("examples/ci/gitlab-ci.yml", "gitlab-ci"),
    ],
)
def test_it_fits_its_schema(file, schema):
    rules = files("check_jsonschema") / "builtin_schemas" / "vendor" / f"{schema}.json"
    document = yaml.safe_load((CHECKOUT / file).read_text())
    # YAML 1.1 reads `on` as true.
    document = {"on" if key is True else key: value for key, value in document.items()}
    jsonschema.Draft7Validator(json.loads(rules.read_text("utf-8"))).validate(document)


def test_no_expression_is_pasted_into_a_script():
    assert not [id for id, step in STEPS.items() if "${{" in step.get("run", "")]
    assert MARKER in STEPS["comment"]["run"]
    example = yaml.safe_load((CHECKOUT / "examples/ci/github.yml").read_text())
    assert example["jobs"]["check"]["steps"][1]["with"].keys() <= ACTION["inputs"].keys()


@pytest.mark.slow
def test_the_action_reports_and_takes_its_inputs_as_text(shop, tmp_path):
    base, head = shop.git("rev-parse", "main"), shop.commit("Subtract", EDITED)
    (tmp_path / "fourfold" / "bin").mkdir(parents=True)
    (tmp_path / "fourfold" / "bin" / "fourfold").symlink_to(PROGRAM)
    runner = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    runner |= {"RUNNER_TEMP": str(tmp_path), "FOURFOLD_TOKEN": token("ci", "--read-only")}
    with in_thread() as url:
        given = runner | {"BASE": base, "HEAD": head, "STORE": url, "FAIL_ON": "any"}
        done = bash(STEPS["check"]["run"], **given, RANGE="")
        assert done.returncode == 0, done.stderr
        outputs = dict(row.split("=") for row in (tmp_path / "GITHUB_OUTPUT").read_text().split())
        assert outputs["status"] == "3"
        assert json.loads(Path(outputs["sarif"]).read_text())["version"] == "2.1.0"
        assert "(fails)" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()

        odd = bash(STEPS["check"]["run"], **given, RANGE='"; touch made; $(touch made)')
    assert (odd.returncode, Path("made").exists()) == (1, False)


@pytest.mark.slow
@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_a_run_that_gets_no_secrets_checks_against_git(shop, tmp_path, forge):
    base, head = shop.git("rev-parse", "main"), shop.commit("Subtract", EDITED)
    shop.git("init", "--quiet", "--bare", str(tmp_path / "remote.git"))
    shop.git("config", "remote.origin.url", str(tmp_path / "remote.git"))
    (tmp_path / "fourfold" / "bin").mkdir(parents=True)
    (tmp_path / "fourfold" / "bin" / "fourfold").symlink_to(PROGRAM)
    address = "https://memory.example.invalid"
    given = {"FOURFOLD_TOKEN": "", "FOURFOLD_MODEL": "none", "FAIL_ON": "none"}
    if forge == "github":
        script, report = STEPS["check"]["run"], tmp_path / "GITHUB_STEP_SUMMARY"
        given |= {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", report.name)}
        given |= {"RUNNER_TEMP": str(tmp_path), "STORE": address, "RANGE": f"{base}...{head}"}
    else:
        job = yaml.safe_load((CHECKOUT / "examples/ci/gitlab-ci.yml").read_text())["fourfold"]
        script, report = "\n".join(job["script"]), Path("fourfold.md")
        given |= {"FOURFOLD_STORE": address, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        given |= {"PATH": f"{tmp_path}/fourfold/bin:{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    done = bash(script, **given)
    assert done.returncode == 0, done.stderr
    assert "no token" in done.stdout and MARKER in report.read_text()


def test_sarif_is_uploaded_only_where_that_is_allowed():
    example = yaml.safe_load((CHECKOUT / "examples/ci/github.yml").read_text())
    upload = example["jobs"]["check"]["steps"][-1]
    assert (upload["uses"][-3:], example["permissions"]["actions"]) == ("@v4", "read")
    assert all(sign in upload["if"] for sign in ("repository.private", "head.repo", "dependabot"))
