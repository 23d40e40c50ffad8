"""Reads a JUnit report as one note: how the run went, and what failed."""

from collections import Counter
from xml.etree.ElementTree import Element

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.reports import xml_reports

#: How many failures are listed. When more tests fail they share a cause, which these show.
_MAX_FAILURES = 30
_MAX_MESSAGE = 300
#: The values of `status` that test runners write.
_PASSED = {"", "run", "passed", "pass", "success", "ok"}
_FAILED = {"fail", "failed", "failure", "error"}
_NOT_RUN = {"notrun", "skipped", "disabled", "pending", "ignored"}


def read(file: SourceFile) -> Reading:
    if (root := xml_reports.root_of(file, "testsuites", "testsuite")) is None:
        return Reading(passed_over=xml_reports.OTHER_XML)
    # The totals that a report declares often differ from the cases that it holds.
    if not (cases := list(root.iter("testcase"))):
        return Reading(passed_over="a test report with no test cases")
    outcomes = Counter(map(_outcome, cases))
    failed = [case for case in cases if _outcome(case) == "failed"]
    suites = [root, *root.iter("testsuite")]
    name = clip(next(filter(None, (suite.get("name") for suite in suites)), file.path.name), 120)
    counts = {outcome: outcomes[outcome] for outcome in ("failed", "passed", "skipped")}
    title = f"{name}: " + ", ".join(f"{n} {outcome}" for outcome, n in counts.items() if n)
    lines = [_failure_line(case) for case in failed[:_MAX_FAILURES]]
    if more := len(failed) - len(lines):
        lines.append(f"And {more} more.")
    attributes: dict[str, JsonValue] = {"result": "failed" if failed else "passed"}
    attributes |= {"tests": len(cases), **counts}
    files = {case.get("file", "").replace("\\", "/") for case in failed[:_MAX_FAILURES]}
    # An absolute path is that of the machine which ran the tests.
    if paths := sorted(path for path in files if path and path[0] != "/" and ":" not in path):
        attributes["paths"] = list(paths)
    at, doubts = xml_reports.earliest_time(suite.get("timestamp", "") for suite in suites)
    draft = Draft(
        domain="code",
        kind="test_result",
        title=title,
        content="\n".join([title, *lines]),
        at=at,
        attributes=attributes,
    )
    unknown = {_status(case) for case in cases if _outcome(case) == "passed"} - _PASSED
    doubts += [f"counted tests with the status {s!r:.40} as passed" for s in sorted(unknown)[:3]]
    return Reading([draft], doubts=doubts)


def _problem(case: Element) -> Element | None:
    return next((child for child in case if child.tag in ("failure", "error")), None)


def _status(case: Element) -> str:
    return case.get("status", "").lower()


def _outcome(case: Element) -> str:
    if _problem(case) is not None or _status(case) in _FAILED:
        return "failed"
    not_run = case.find("skipped") is not None or _status(case) in _NOT_RUN
    return "skipped" if not_run else "passed"


def _failure_line(case: Element) -> str:
    problem = _problem(case)
    message = (
        "" if problem is None else problem.get("message") or problem.text or problem.get("type")
    )
    name = " ".join(dict.fromkeys(filter(None, (case.get("classname"), case.get("name")))))
    opening = (message or "failed").strip().partition("\n")[0]
    return f"- {clip(name, _MAX_MESSAGE)}: {clip(opening, _MAX_MESSAGE)}"


READER = Reader("reports", xml_reports.accepts, read, exported=True)
