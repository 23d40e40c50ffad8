"""A report as SARIF 2.1.0, for code scanning."""

import re
from importlib.metadata import version
from urllib.parse import quote

from fourfold_services.check.prose import name
from fourfold_services.check.report import CheckReport, Location
from fourfold_services.format.markup import silenced

_RULES = {
    "conflict": "A requirement asks for what an incident, a limit or a decision rules out",
    "orphaned_decision": "Every requirement behind a decision has been dropped",
    "stale_code": "Code implements a decision that has been superseded",
    "caveat": "Later evidence warns of a limit",
    "decision": "A decision bears on this file",
    "requirement": "A requirement bears on this file",
    "rule": "A convention, correction, procedure or blocker bears on this file",
}


def sarif(report: CheckReport) -> dict[str, object]:
    results = []
    for finding in report.findings:
        level = "error" if finding.fails else "warning" if finding.touched else "note"
        results.append(_result(finding.type, level, finding.id, finding.sentence, finding.place))
    for note in report.notes:
        rule = note.kind if note.kind in ("decision", "requirement") else "rule"
        said = " ".join([f"{name(note)}:", *(note.caveats or [note.passage]), f"({note.reason})"])
        results.append(
            _result("caveat" if note.caveats else rule, "note", note.id, said, note.place)
        )
    rules = [{"id": id, "shortDescription": {"text": said}} for id, said in _RULES.items()]
    driver = {"name": "Fourfold", "version": version("fourfold"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _result(rule: str, level: str, id: str, said: str, place: Location) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(place.path), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": place.line},
    }
    return {
        "ruleId": rule,
        "ruleIndex": list(_RULES).index(rule),
        "level": level,
        "message": {"text": _literal(said)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"fourfoldId/v1": id},
    }


def _literal(said: str) -> str:
    """Even in plain text, SARIF reads brackets as a link and braces as a placeholder."""
    unlinked = re.sub(r"[\\\[\]]", r"\\\g<0>", silenced(" ".join(said.split())))
    return unlinked.replace("{", "{{").replace("}", "}}")
