import json

import pytest

from fourfold import Draft, Memory
from fourfold_services.check.guard import Guard
from fourfold_services.check.prose import markdown
from fourfold_services.check.report import CheckReport
from tests.services.server.service import in_thread, token
from tests.support.command import add, attempt, run, run_json

pytestmark = pytest.mark.slow

FIRST = """def deploy(chart):
    tool = Tool(chart, retries=2)
    tool.prepare()
    tool.add("--wait")
    tool.upload()
    return tool
"""
RAISED = FIRST.replace("=2", "=5")
UNWAITED = RAISED.replace('    tool.add("--wait")\n', "")
FIXED = UNWAITED.replace("(chart,", "(resolve_links(chart),")
ORDER = "    # Lock before the upload, because two jobs may run at once.\n    tool.lock()\n"
LAST = FIXED.replace("    tool.upload", f"{ORDER}    tool.upload")
UNFIXED = LAST.replace("resolve_links(chart)", "chart")


@pytest.fixture
def history(repository):
    versions = {
        "Deploy": FIRST,
        "Raise the retries\n\nTwo are not enough, because the registry fails at night.": RAISED,
        "Drop --wait\n\nIt hangs when a job is cancelled, so the cleanup never runs.": UNWAITED,
        "Fix linked charts\n\nResolve links first, because the tool crashes on them.": FIXED,
        "Lock": LAST,
    }
    return [repository.commit(message, {"deploy.py": text}) for message, text in versions.items()]


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "store.db", model=None, viewer="ines") as memory:
        yield memory


@pytest.fixture
def warned(repository, history, memory):
    guard = Guard(repository.root)

    def warned(old, new, before=LAST):
        assert old in before
        reasons = guard.check_edit(memory, "deploy.py", before, before.replace(old, new))
        return [(reason.effect, reason.quote) for reason in reasons if reason.warning]

    return warned


def test_each_way_of_undoing_a_reason_is_warned_of(warned):
    swapped = f"{ORDER}    tool.upload()\n", f"    tool.upload()\n{ORDER}"
    for old, new, effect, words in [
        ("resolve_links(chart)", "chart", "removes", "crashes on them"),
        ("=5", "=3", "changes", "fails at night"),
        ("    return", '    tool.add("--wait")\n    return', "restores", "cleanup never runs"),
        (ORDER, "", "removes", "two jobs"),
        (*swapped, "reorders", "two jobs"),
    ]:
        (found,) = warned(old, new)
        assert found[0] == effect and words in found[1]


def test_ordinary_work_is_not(warned):
    for old, new in [
        ("=5", "=8"),
        ("tool", "helm"),
        ("(resolve_links(chart), ", "(\n        resolve_links(chart),\n        "),
        ("    tool.prepare()\n", ""),
        ("    return", "    tool.report()\n    return"),
    ]:
        assert warned(old, new) == []
    # An earlier edit has been warned of already.
    assert warned("    return", "    tool.report()\n    return", before=UNFIXED) == []


def test_a_rule_a_decision_an_incident_or_a_rejected_proposal_speaks_against_new_code(
    warned, memory
):
    for domain, kind, content, status, line in [
        (
            "code",
            "correction",
            "Never use `os.system`, as it needs a shell.",
            "active",
            "os.system(x)",
        ),
        (
            "architecture",
            "decision",
            "Use Postgres instead of MongoDB.",
            "active",
            "import mongodb",
        ),
        ("architecture", "decision", "Use Kafka", "rejected", "send_to_kafka(x)"),
        (
            "infrastructure",
            "incident",
            "It was caused by `force=True`.",
            "active",
            "go(force=True)",
        ),
    ]:
        assert warned("    return", f"    {line}\n    return") == []
        memory.add(Draft(domain=domain, kind=kind, content=content, status=status))
        ((effect, quote),) = warned("    return", f"    {line}\n    return")
        assert effect == "adopts" and content in quote
    for line in ("import postgres", "os.getcwd()", "go(force=False)"):
        assert warned("    return", f"    {line}\n    return") == []


def test_every_format_has_the_warning_and_a_trailer_ends_it_for_good(repository, history):
    run("ingest")
    repository.git("switch", "-qc", "work")
    repository.commit("Simplify", {"deploy.py": UNFIXED})
    (reason,) = [reason for reason in run_json("check")["reasons"] if reason["warning"]]
    assert (reason["path"], reason["line"], reason["note"]["ref"]) == ("deploy.py", 2, history[3])
    for format in ("text", "markdown"):
        assert "crashes on them" in run("check", "--format", format)
    done = attempt("check", "--format", "sarif", "--fail-on", "undone-reason")
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    assert (done.exit_code, result["ruleId"], result["level"]) == (3, "undone_reason", "error")

    repository.commit(f"Say so\n\nUndoes: {reason['name']} since the tool is mended")
    assert "undone on purpose" in run("check", "--fail-on", "any")

    repository.git("switch", "-q", "main")
    repository.commit(f"Mend the tool\n\nUndoes: {reason['name']}")
    repository.write({"deploy.py": UNFIXED})
    assert attempt("check", "--fail-on", "any").exit_code == 3
    run("ingest")
    assert history[3] not in run("check", "--json", "--fail-on", "any")


def test_a_comment_is_undone_by_its_own_name(repository, history):
    unlocked = {"deploy.py": LAST.replace("    tool.lock()\n", "")}
    repository.write(unlocked)
    run("ingest")
    (reason,) = [reason for reason in run_json("check")["reasons"] if reason["warning"]]
    assert (reason["note"]["path"], reason["note"]["lines"]) == ("deploy.py", [4, 4])
    repository.commit(f"Run one job at a time\n\nUndoes: {reason['name']}", {"deploy.py": LAST})
    run("ingest")
    repository.write(unlocked)
    assert "two jobs" not in run("check", "--json")


def test_a_flag_that_goes_back_and_forth_is_routine(repository, memory):
    texts = [f"is_release = {flag}\n" for flag in ("True", "False")]
    for turn in range(9):
        message = "Switch is_release\n\nIt must change, because the build reads it."
        repository.commit(message, {"version.py": texts[turn % 2]})
    assert Guard(repository.root).check_edit(memory, "version.py", *texts) == []


def test_a_closed_request_is_a_warning_only_if_someone_said_why(warned, memory):
    old, new = "    return", "    tool.skip_checks()\n    return"
    thread = {"domain": "code", "attributes": {"thread": "shop#7"}}
    memory.add(Draft(kind="pull_request", content="Use skip_checks", status="rejected", **thread))
    assert warned(old, new) == []
    memory.add(Draft(kind="review", content="No, because a bad chart would ship.", **thread))
    assert "a bad chart would ship" in warned(old, new)[0][1]


def test_a_read_only_token_is_enough_and_nothing_private_is_printed(
    repository, history, monkeypatch
):
    run("ingest")
    add("code", "Never use `os.system` here.", "--kind", "correction", "--private")
    repository.write({"deploy.py": UNFIXED + "os.system(x)\n"})
    assert "Never use" not in run("check", "--json")
    reading, limited = token("ci", "--read-only"), token("docs", "--domain", "architecture")
    with in_thread() as url:
        monkeypatch.setenv("FOURFOLD_TOKEN", reading)
        assert "crashes on them" in run("check", "--store", url)
        monkeypatch.setenv("FOURFOLD_TOKEN", limited)
        assert run_json("check", "--store", url)["reasons"] == []


def test_work_in_other_files_does_not_weaken_a_small_edit(repository, memory):
    other = "".join(f"x{n} = {n}\n" for n in range(200))
    repository.commit("Deploy", {"deploy.py": UNWAITED, "other.py": other})
    repository.commit("fix: panic on linked charts", {"deploy.py": FIXED})
    repository.write({"deploy.py": UNWAITED})
    for files in (
        {},
        {"scratch.py": other.replace("x", "y")},
        {"scratch.sh": "grep -r resolve_links .\n"},
        {"other.py": other.replace(" = ", " = base + ")},
    ):
        repository.write(files)
        assert [r.warning for r in Guard(repository.root).check_working_tree(memory)][:1] == [True]


def test_markdown_links_only_to_the_repositorys_own_pages(repository, history):
    repository.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    run("ingest")
    repository.write({"deploy.py": UNFIXED})
    url = f"https://github.com/acme/shop/commit/{history[3]}"
    assert f" <{url}>\n" in run("check", "--format", "markdown")
    given = run_json("check")
    for url, shown in [
        ("https://example.com/a_b#1", " `https://example.com/a_b#1`\n"),
        ("https://github.com/acme/shop/../../x", "https:\u2060//"),
        ("https://github.com/acme/shop/>@team", "@\u2060team"),
    ]:
        given["reasons"][0]["note"]["url"] = url
        assert shown in markdown(
            CheckReport.model_validate(given | {"repo": "github.com/acme/shop"})
        )


def test_a_fix_that_is_no_warning_is_still_shown(repository):
    repository.commit("Deploy", {"deploy.py": FIRST})
    repository.commit(
        "Fix charts that are not uploaded", {"deploy.py": FIRST + "send(host, port, tag)\n"}
    )
    run("ingest")
    repository.write({"deploy.py": FIRST + "send(host, port)\n"})
    printed = run("check")
    assert "not uploaded" in printed and "warning" not in printed
