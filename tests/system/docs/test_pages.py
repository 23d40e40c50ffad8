"""The manual is true. With FOURFOLD_TEST_UPDATE_DOCS=1, its examples get today's output."""

import os
import re
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.support.command import CHECKOUT, PROGRAM, run
from tests.system.docs.examples import examples_in, output_of, with_examples

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def with_examples_marked():
    for page in PAGES:
        if "```console" in (text := page.read_text("utf-8")):
            marks = [pytest.mark.neo4j] if "$NEO4J_URL" in text else []
            yield pytest.param(page, id=page.name, marks=marks)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(with_examples_marked()))
def test_each_example_prints_what_the_page_shows(page, real_model, folder, monkeypatch, request):
    text = page.read_text("utf-8")
    if "$NEO4J_URL" in text:
        monkeypatch.setenv("NEO4J_URL", request.getfixturevalue("neo4j_url"))
        monkeypatch.setenv("FOURFOLD_PROJECT", f"docs-{uuid.uuid4().hex}")
    monkeypatch.setenv("FOURFOLD_NOW", "2025-04-01T09:00:00Z")
    monkeypatch.setenv("FOURFOLD_AUTHOR", "you@example.com")
    monkeypatch.setenv("PATH", str(Path(PROGRAM).parent), prepend=os.pathsep)
    subprocess.run(["bash", CHECKOUT / "examples/make-shop.sh", folder], check=True)
    examples = examples_in(text)
    if "ingest" not in examples[0].command:
        run("ingest")
    today = [example.updated(output_of(example.command)) for example in examples]
    if os.environ.get("FOURFOLD_TEST_UPDATE_DOCS") == "1":
        page.write_text(with_examples(text, today), "utf-8")
    else:
        assert today == examples


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = page.read_text("utf-8")
    prose = re.sub(r"```.*?```", "", text, flags=re.S)
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    named = re.findall(r"`((?:tests|benchmarks|examples|graph|services)/[\w./-]+)[` ]", prose)
    assert [path for path in named if not (CHECKOUT / path).exists()] == []


@pytest.mark.slow
def test_the_python_example_prints_what_the_page_says(capsys):
    text = (CHECKOUT / "docs/architecture.md").read_text("utf-8")
    code, printed = re.search(r"```python\n(.*?)```\n\nIt prints `(.*?)`", text, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == f"{printed}\n"
