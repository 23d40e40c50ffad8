import pytest

from fourfold import InputError
from tests.services.sources.reading import draft, reading

#: No masking would take this for a secret.
HIDDEN = "plumtree"
COMPOSE = f"""x-usual: &usual
  restart: always
services:
  # Sessions live here, see ADR-3.
  cache:
    <<: *usual
    image: redis:7.10
    command: redis-server --requirepass {HIDDEN}
    healthcheck: {{test: [CMD, redis-cli, -a, {HIDDEN}]}}
    ports: !override [22:22]
    deploy: {{replicas: 2, resources: {{limits: {{memory: 256M}}}}}}
  web:
    build: {{context: ., args: {{NAME: {HIDDEN}}}}}
    environment: [HOST={HIDDEN}, PIN=4711]
    # WORD: {HIDDEN}
"""
KUBERNETES = f"""apiVersion: apps/v1
kind: Deployment
metadata: {{name: web, namespace: staging, annotations: {{a: {HIDDEN}}}}}
spec:
  replicas: 3
  template:
    spec:
      containers:
      - {{image: "shop:2", args: [{HIDDEN}], env: [{{name: HOST, value: {HIDDEN}}}]}}
---
apiVersion: v1
kind: Secret
metadata: {{name: web}}
stringData: {{name: {HIDDEN}, port: 4711}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: web}}
data: {{host: {HIDDEN}}}
"""
TERRAFORM = f"""variable "word" {{ default = "{HIDDEN}" }}
resource "aws_db_instance" "orders" {{
  engine = "postgres"
  allocated_storage = 20
  subnet = aws_subnet.main.id
  odd = "{HIDDEN}"
  password = 4711
  environment {{
    variables = {{ name = "{HIDDEN}" }}
  }}
}}
"""
WORKFLOW = f"""name: Ship
on: {{push: {{branches: [main]}}}}
env: {{HOST: {HIDDEN}}}
jobs:
  test:
    runs-on: ubuntu-latest
    steps: [{{run: login {HIDDEN}}}, {{uses: acme/ship@v1, with: {{name: {HIDDEN}}}}}]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "path", "count", "told"),
    [
        (COMPOSE, "compose.yml", 2, ["redis:7.10", "22:22", "memory: 256M", "always", "HOST, PIN"]),
        (KUBERNETES, "k8s/web.yaml", 3, ["replicas: 3", "shop:2", "sets HOST", "sets name, port"]),
        (TERRAFORM, "main.tf", 1, ["engine: postgres", "storage: 20", "aws_subnet.main.id"]),
        (WORKFLOW, ".github/workflows/ship.yml", 1, ["branches: main", "acme/ship@v1"]),
        (f"test:\n  stage: check\n  script: [{HIDDEN}]\n", ".gitlab-ci.yml", 1, ["stage: check"]),
        (f'# Ours since May.\nname = "{HIDDEN}"', "prod.tfvars", 1, ["Ours since May."]),
    ],
)
def test_a_config_note_tells_of_settings_and_never_a_secret(text, path, count, told):
    notes = [note for note in reading(text, path).drafts if note.kind == "config"]
    everything = " ".join(note.model_dump_json() for note in notes)
    assert len({note.part for note in notes}) == count
    assert [words for words in told if words not in everything] == []
    assert HIDDEN not in everything and "4711" not in everything


def test_a_service_knows_its_name_its_environment_and_its_comments():
    cache, web = reading(COMPOSE, "compose.prod.yml").drafts
    assert (cache.attributes["service"], cache.attributes["environment"]) == ("cache", "production")
    assert "## services.cache\nSessions live here, see ADR-3.\n```\ncache:" in cache.content
    assert "Sessions" not in web.content


def test_a_terraform_file_is_still_a_module():
    assert draft('# Why.\nvariable "a" {}\n', "variables.tf").kind == "module"
    assert [note.kind for note in reading(TERRAFORM, "main.tf").drafts] == ["module", "config"]


def test_templates_are_read_and_damage_is_refused_without_quoting_it():
    chart = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n{{- end }}\n"
    assert "name: {{ .Release.Name }}" in draft(chart, "chart/pod.yaml").content
    with pytest.raises(InputError, match="line 3: not valid YAML") as refusal:
        reading(f"services:\n  web:\n    image: a: {HIDDEN}\n", "compose.yml")
    assert HIDDEN not in str(refusal.value)


def test_aliases_cannot_multiply_a_note():
    levels = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(10))
    text = f"l0: &l0 [[]]\n{levels}services:\n  web: {{image: a, ports: *l10}}\n"
    with pytest.raises(InputError, match="aliases stand for"):
        reading(text, "compose.yml")
    assert (
        len(
            draft(
                text.replace("*l10", "*l5").replace(levels, levels.partition("l6:")[0]),
                "compose.yml",
            ).content
        )
        < 1_000
    )
