import json
import re

import pytest
from markdown_it import MarkdownIt

from fourfold import InputError, Memory
from fourfold.model.changes import MAX_FILES, ChangedFile
from tests.services.check.conftest import BASKET
from tests.services.server.service import in_thread, token
from tests.support.command import add, attempt, refusal, run, run_json

pytestmark = pytest.mark.slow

EDITED = {"baskets/store.py": BASKET.replace("total + 5", "total - 5")}
LOUD = (
    "@team #12 <img src=x> [a](https://x.example) ![b](//c) `d` {0} ##[error]e\n::error::f\x1b[2J"
)


def about(path, content, *flags, domain="architecture"):
    return add(domain, content, "--attribute", f"paths={path}", *flags)


def titles(report):
    return [note["title"] for note in report["notes"]]


def test_a_change_shows_its_decisions_requirements_and_findings(shop):
    shop.commit("Subtract", EDITED)
    report = run_json("check")
    assert [(n["ref"], n["status"]) for n in report["notes"]] == [
        ("ADR-2", "accepted"),
        ("SHOP-1", "active"),
        ("ADR-1", "superseded"),
    ]
    (finding,) = report["findings"]
    assert (finding["type"], finding["touched"], finding["fails"]) == ("stale_code", True, False)
    assert finding["place"] == {"path": "baskets/store.py", "line": 12}
    assert "(superseded)" in run("check", "main...HEAD")

    for given, status in [("stale-code", 3), ("conflict,any", 3), ("conflict", 0), ("none", 0)]:
        assert attempt("check", "main..work", "--fail-on", given).exit_code == status
    assert "'typo' is not one of" in refusal("check", "--fail-on", "typo")

    (sarif,) = json.loads(attempt("check", "--format=sarif", "--fail-on=any").stdout)["runs"]
    first, rules = sarif["results"][0], sarif["tool"]["driver"]["rules"]
    assert (first["ruleId"], first["level"]) == ("stale_code", "error")
    assert all(rules[r["ruleIndex"]]["id"] == r["ruleId"] for r in sarif["results"])

    run("review", "dismiss", finding["id"])
    assert run_json("check", "--fail-on", "any")["findings"] == []


def test_only_a_finding_that_the_diff_touches_fails_it(shop):
    shop.commit("Wave", {"pages/home.py": "def greet():\n    return 'hi'\n"})
    assert "Nothing that is known" in run("check", "--fail-on", "any")
    run("review", "accept", "pages/home.py", "ADR-2")
    assert [f["touched"] for f in run_json("check", "--fail-on", "any")["findings"]] == [False]


def test_a_rename_keeps_what_bore_on_the_file_and_a_deletion_does_not_fail(shop):
    shop.rename("baskets/store.py", "baskets/café #1.py")
    done = attempt("check", "--format", "sarif", "--fail-on", "any")
    place = json.loads(done.stdout)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (done.exit_code, place["artifactLocation"]["uri"]) == (3, "baskets/caf%C3%A9%20%231.py")

    shop.write({"baskets/café #1.py": None})  # Not even committed.
    report = run_json("check", "--fail-on", "any")
    assert report["files"] == [{"path": "baskets/store.py", "former": None, "deleted": True}]
    assert [finding["touched"] for finding in report["findings"]] == [False]


def test_in_a_file_of_requirements_only_the_changed_one_is_touched(repository):
    rows = ["id,title,description", "R-1,Exports,{}", "R-2,Receipts,{}", ""]
    table, load = "\n".join(rows), "The export service must handle {} requests per second."
    receipts = "Receipts must be sent by {}."
    repository.commit("Ask", {"requirements.csv": table.format(load.format(900), receipts)})
    run("ingest")
    limit = "The export service crashed at 100 requests per second."
    add("infrastructure", limit, "--kind", "incident", "--ref", "INC-1")
    run("review", "accept", "R-1", "INC-1")

    repository.write({"requirements.csv": table.format(load.format(900), receipts.format("post"))})
    assert [f["touched"] for f in run_json("check", "HEAD")["findings"]] == [False]
    repository.write({"requirements.csv": table.format(load.format(950), receipts)})
    (finding,) = run_json("check", "HEAD")["findings"]
    assert (finding["type"], finding["touched"], finding["place"]["line"]) == ("conflict", True, 2)


def test_rules_and_caveats_show_but_private_and_suppressed_notes_do_not(shop):
    about("baskets", "Money is counted in cents.", "--kind", "convention")
    about("basketry", "Weave with willow.", "--kind", "convention")
    about("baskets/store.py", "I distrust this basket table.", "--private")
    run("tend", "suppress", about("baskets/store.py", "Baskets are gzipped."))
    add("infrastructure", "Outage: the basket table locked up. See ADR-2.", "--kind", "incident")
    shop.commit("Subtract", EDITED)
    report = run_json("check")
    assert "Money is counted in cents." in titles(report)
    assert "caveat: " in run("check", "--format", "markdown")
    assert not re.search("distrust|gzipped|willow", json.dumps(report))
    assert run_json("check", "--limit", "1")["more"] == len(report["notes"]) - 1


def test_stored_text_stays_text(shop):
    about("baskets/store.py", LOUD, "--title", LOUD)
    shop.commit("Subtract", EDITED)
    printed = {
        form: run("check", "--format", form) for form in ("text", "markdown", "json", "sarif")
    }
    for text in printed.values():
        assert "img src=x" in text.replace("\\", "")
        assert not re.search(r"^\s*::|##\[|\x1b", text, re.M)
    blocks = MarkdownIt("commonmark").parse(printed["markdown"].partition("\n")[2])
    spans = [span for block in blocks for span in block.children or ()]
    assert {token.type for token in spans} == {"text", "strong_open", "strong_close"}
    messages = [r["message"]["text"] for r in json.loads(printed["sarif"])["runs"][0]["results"]]
    for text in ("".join(span.content for span in spans), "".join(messages)):
        assert not re.search("@team|#12|<img|https://", text)
    assert r"\[a\]" in "".join(messages) and "{{0}}" in "".join(messages)
    assert " ".join(LOUD.split()) in titles(json.loads(printed["json"]))


def test_a_bad_range_or_a_shallow_clone_is_told_what_to_do(shop, tmp_path):
    assert "check its spelling" in refusal("check", "mian...HEAD")
    assert "is not a commit" in refusal("check", "--", "--output=x")
    shop.commit("Subtract", EDITED)
    shallow = shop.clone(tmp_path / "ci" / "shop", "--depth=1", "--no-single-branch")
    shallow.git("remote", "set-url", "origin", "https://git.example.com/other/store.git")
    there = "--root", shallow.root, "--store", shop.root / ".git" / "fourfold" / "memory.db"
    for range in ("origin/main...HEAD", "HEAD~1"):
        assert "fetch-depth: 0" in refusal("check", range, *there)
    report = run_json("check", "origin/main..HEAD", *there)
    assert [file["path"] for file in report["files"]] == ["baskets/store.py"]
    # This clone has another remote, so it is another repository, with files of the same names.
    unknown, shallow = report["notices"]
    assert not report["notes"] and "No note comes from" in unknown and "--unshallow" in shallow


def test_a_read_only_token_checks_through_the_service(shop, monkeypatch):
    about("baskets/store.py", "I distrust this basket table.", "--private")
    shop.commit("Subtract", EDITED)
    direct, whole = run_json("check"), token("ci", "--read-only")
    limited = token("narrow", "--read-only", "--domain", "code", "--domain", "architecture")
    with in_thread() as url:
        monkeypatch.setenv("FOURFOLD_TOKEN", whole)
        assert run_json("check", "--store", url) == direct
        monkeypatch.setenv("FOURFOLD_TOKEN", limited)
        said = run("check", "--store", url)
    assert "in a table" in said and "outlive" not in said


def test_a_vast_change_is_refused(tmp_path):
    with Memory(tmp_path / "m.db", model=None) as memory, pytest.raises(InputError, match="narrow"):
        memory.check([ChangedFile(path="a")] * (MAX_FILES + 1))
