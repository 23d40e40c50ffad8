import pytest

from fourfold_services.sources import exclusions
from tests.services.sources.reading import draft, reading

WHY = "Retries because the bank is slow."
SOURCES = {
    "pay.py": f'"""{WHY}"""\nimport os  # noqa: F401\nURL = """\n# no\n"""\ndef charge(): ...\n',
    "Pay.java": "/*\n * Copyright 2020 Acme\n *\n * Licensed under the MIT License.\n */\n"
    f"/** {WHY} */\nclass Pay {{\n  public List<Bill> charge(int a) throws Late {{\n"
    '    if (a) { f("// no"); }\n  }\n}\n',
    "pay.go": "//go:build linux\n\n// Retries because\n// the bank is slow.\n"
    "func (p *Pay) charge() "
    "{ s := `// no` }\n",
    "pay.rs": f"//! {WHY}\npub(crate) fn charge<'a>(s: &'a str) {{ f(\"// no\") }}\n",
    "pay.ts": f"// {WHY}\nexport const charge = () => s.replace(/\\/* no/, '// no');\n",
    "pay.rb": f"# frozen_string_literal: true\n# {WHY}\ndef self.charge\n  '# no'\nend\n",
    "pay.sql": f"-- {WHY}\nCREATE TABLE IF NOT EXISTS charge (a text DEFAULT '-- no');\n",
    "pay.tf": f'# {WHY}\nvariable "charge" {{\n  default = <<-EOT\n  a/* no\n  EOT\n}}\n',
    "bin/pay": f"#!/usr/bin/env bash\n# {WHY}\ncharge() {{\n  echo $# no\n}}\n",
}


@pytest.mark.parametrize("path", SOURCES)
def test_a_module_is_its_comments_and_its_names(path: str) -> None:
    read = draft(SOURCES[path], path)
    comment, names, *_ = read.content.split("\n\n")
    assert (read.kind, read.title, read.attributes["paths"]) == ("module", path, [path])
    assert " ".join(comment.partition("\n```")[0].split("\n")[1:]) == WHY
    declared = names.removeprefix("## Declares\n```").removesuffix("```").replace(",", " ").split()
    assert set(declared) - {"Pay", "URL"} == {"charge"}


def test_an_empty_file_is_known_by_its_path() -> None:
    assert draft("", "shop/__init__.py").content == "shop/__init__.py"


def test_every_comment_of_a_long_file_is_kept() -> None:
    text = "".join(f"# Step {n} of the long list of steps.\nstep({n})\n" for n in range(300))
    assert draft(text, "steps.py").content.count("of the long list") == 300


def test_minified_code_counts_as_generated() -> None:
    assert reading("var a=1;" * 1000, "app.js").passed_over == exclusions.GENERATED
