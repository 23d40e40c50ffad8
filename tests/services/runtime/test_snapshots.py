import pytest

from fourfold_services.runtime.secret_files import masked_file_text
from fourfold_services.runtime.snapshots import MAX_CHARACTERS
from tests.support.command import run, run_json

VALUE = "dHVsaXBz"


@pytest.mark.parametrize(
    ("path", "text", "kept"),
    [
        ("db.yaml", "apiVersion: v1\ndata:\n  url: {}\nkind: Secret\ntype: Opaque\n", "Opaque"),
        ("k8s/secret.yaml", "apiVersion: v1\nkind: Secret\nstringData: {{url: {}}}\n", "v1"),
        ("db.json", '{{"kind": "Secret", "data": {{"url": "{}"}}}}', "url"),
        (".env.production", "# The broker.\nexport QUEUE={}\n", "export QUEUE=[secret]"),
        ("deploy/prod.env", 'CERT="first\n{0}\n{0}{0}=="\n', "CERT="),
        (".npmrc", "//registry.test/:_auth={}\n", "registry.test"),
        ("prod.tfvars", 'broker = "{}"\n', "broker"),
        ("config/secrets.yml", "production:\n  broker: {}\n", "production:\n  broker"),
    ],
)
def test_a_file_of_secrets_shows_its_names_and_no_value(path, text, kept):
    masked = masked_file_text(path, text.format(VALUE))
    assert kept in masked
    assert VALUE not in masked


@pytest.mark.parametrize(
    "path", [".netrc", "ops/.pgpass", ".docker/config.json", "tls/site.key", "secrets/broker"]
)
def test_a_file_of_nothing_but_credentials_is_not_shown(path):
    assert masked_file_text(path, VALUE) is None


@pytest.mark.parametrize("path", ["secrets.py", "docs/secrets.md", "env.ts", "compose.yml"])
def test_a_file_about_secrets_is_shown(path):
    assert masked_file_text(path, "zone = west\n") == "zone = west\n"


@pytest.mark.slow
def test_a_file_is_masked_before_it_is_cut(repository):
    long = f"data:\n  url: {VALUE}\n" + "# A remark.\n" * MAX_CHARACTERS + "kind: Secret\n"
    sha = repository.commit("Add the broker", {"long.yaml": long, ".pgpass": f"*:*:*:a:{VALUE}"})
    run("ingest", ".")
    reply = str(run_json("show", sha, "--files"))
    assert "url: [secret]" in reply
    assert VALUE not in reply


def test_a_commits_files_show_no_restricted_ticket(repository):
    header = "Issue key,Summary,Issue Type,Security Level\n"
    files = {"jira.csv": f"{header}SH-1,Close the depot,Story,Board\n", "rates.csv": "a,b\n1,2\n"}
    sha = repository.commit("Add the dump", files)
    run("ingest")
    output = run("show", sha, "--files")
    assert "Close the depot" not in output
    assert "1,2" in output
