import pytest

from fourfold_services.sources.copies import find_older_versions, find_translations
from tests.services.sources.reading import draft, reading

#: No masking would take these for secrets.
WORD, PIN = "plumtree", "4711"
FILES = {
    "chart/values.yaml": (
        f"""# The tunnel adds 50 bytes.
mtu: 1450
odd: {WORD}
# odd: {WORD}
# - {WORD}
# {WORD}
password: {PIN} # was {WORD}
tokenTTL: 24h
# retries: 3 # The proxy drops the first.
# password: {PIN} # was {WORD}
login: {{user: a, name: b, secret: {{name: {WORD}}}}}
env:
  DOOR: {PIN}
  name: {WORD}
  MAX_CONNECTIONS: 1450
extra:
  - name: DOOR
    value: {PIN}
  - {WORD}
privateKey: |
  # {WORD} and more
  {WORD}: here
source: https://me:{WORD}@example.org/a?k={WORD}
start:
  run: |
    pip install redis==4.1.0 && login {WORD} --word {WORD} --retries 3
""",
        [
            "The tunnel adds 50 bytes.\n```\nmtu: 1450",
            "tokenTTL: 24h",
            "`retries: 3` The proxy drops the first.",
            "CONNECTIONS: 1450",
            "redis==4.1.0",
            "--retries 3",
        ],
    ),
    "chart/templates/secret.yaml": (
        f"apiVersion: v1\nkind: Secret\n{{{{- if .Values.a }}}}\ndata:\n"
        f"  host: {WORD}\n{{{{- end }}}}\n",
        ["host: …"],
    ),
    "chart/templates/app.yaml": (
        f'{{{{/* Old charts lack it. */}}}}\nword: {{{{ .Values.a | default "{WORD}" }}}}\n',
        ["Old charts lack it.", ".Values.a"],
    ),
    ".env": (f"# The shop's own.\nHOST={WORD}\nPORT={PIN}\n#OLD={WORD}\n", ["HOST=…"]),
    "app.ini": (
        f"[db]\n; Two would deadlock.\npool = 5\nodd = {WORD}\npassword =\n"
        f"  {WORD} too\n;odd = {WORD}\n",
        ["## db.pool\nTwo would deadlock."],
    ),
    "redis.conf": (
        f"# Slow clients.\n#timeout = 30\n#odd = {WORD}\n\n"
        f"maxmemory 2gb\nrequirepass {WORD}\n# requirepass {WORD}\n",
        ["2gb", "`timeout = 30`"],
    ),
    "Cargo.toml": (
        f'[dependencies]\nserde = {{ version = "1.0.60", odd = "{WORD}" }}\n',
        ["1.0.60"],
    ),
    "package.json": (
        f'{{\n  "scripts": {{\n    "build": "tsc --word {WORD}"\n  }},\n  "x": "^2.1.0"\n}}\n',
        ["tsc --word", "^2.1.0"],
    ),
    "pom.xml": (
        f"<a>\n  <odd>{WORD}</odd>\n  <!-- <odd>{WORD}</odd> -->\n  <v>1.2.3</v>\n</a>\n",
        ["1.2.3"],
    ),
    "requirements.txt": (
        f"# 2.0 drops TLS 1.0.\nurllib3<2\n-i https://me:{WORD}@example.org/\n",
        ["2.0 drops TLS 1.0.\n```\nurllib3<2"],
    ),
    "Dockerfile": (
        f"# Musl breaks DNS.\nFROM debian:12\nENV ODD {WORD}\n# ENV ODD {WORD}\nRUN login {WORD}\n",
        ["Musl breaks DNS.\n```\nFROM debian:12"],
    ),
    "Gemfile": (f'gem "rack", "~> 2.2"\nodd "{WORD}"\n', ['gem "rack", "~> 2.2"']),
    "deploy.sh": (f"# The old name.\nexport ODD={WORD}\nlogin\n", ["The old name."]),
    "Makefile": (f"# The old name.\nODD ?= {WORD}\n", ["The old name."]),
    "db.py": (f'# The old one.\nconnect(password="{WORD}", odd="{WORD}99")\n', ["connect("]),
    "main.tf": (
        f"locals {{\n  variables = {{\n    # The old name.\n"
        f'    name = "{WORD}"\n    # a = "{WORD}"\n  }}\n}}\n',
        ["The old name."],
    ),
}


@pytest.mark.parametrize("path", FILES)
def test_comments_and_harmless_values_are_kept_and_never_a_secret(path: str) -> None:
    text, told = FILES[path]
    content = draft(text, path).content
    assert [words for words in told if words not in content] == []
    assert WORD not in content and PIN not in content


@pytest.mark.parametrize(
    ("path", "domain"),
    [("helm/values.yaml", "infrastructure"), ("tox.ini", "code"), ("tests/app.yml", "code")],
)
def test_settings_land_in_their_domain(path: str, domain: str) -> None:
    assert draft("workers: 4\n", path).domain == domain


@pytest.mark.parametrize("path", ["etc/users.txt", "passwords.txt"])
def test_plain_text_that_is_not_prose_is_not_read(path: str) -> None:
    assert not reading(f'"admin" "{WORD}"\n', path).drafts


def test_a_plain_changelog_has_a_heading_for_each_version() -> None:
    content = draft("Shop 2.0 (2024-05-01)\n- Faster.\n\nShop 1.9\n- Safer.\n", "NEWS").content
    assert content == "## Shop 2.0 (2024-05-01)\n- Faster.\n\n## Shop 1.9\n- Safer."


def test_only_a_copy_of_another_file_is_left_out() -> None:
    copies = ["README.zh-CN.md", "docs/ja/a.md", "site/fr/b.md", "config/locales/de.yml"]
    copies += [f"docs/v1.9/{name}.md" for name in "cde"]
    kept = ["README.md", "docs/a.md", "site/en/b.md", "config/locales/en.yml", "docs/de/only.md"]
    kept += [f"docs/v1.10/{name}.md" for name in "cde"]
    kept += ["values.yaml", "values.de.yaml", "api/v1/README.md", "api/v2/README.md"]
    paths = copies + kept
    assert set(find_translations(paths) | find_older_versions(paths)) == set(copies)
