"""Renders a report as SARIF 2.1.0, for code scanning."""

import re
from importlib.metadata import version
from urllib.parse import quote

from fourfold_services.check.prose import EFFECTS, note_label, reason_source, undo_advice
from fourfold_services.check.report import UNDONE_REASON, CheckReport, Location
from fourfold_services.format.markup import break_autolinks

_NOTE_RULES = {
    "caveat": "Later evidence warns of a limit",
    "decision": "A decision bears on this file",
    "requirement": "A requirement bears on this file",
    "rule": "A convention, correction, procedure or blocker bears on this file",
    UNDONE_REASON: "The change undoes something that was done for a stated reason",
}


def sarif(report: CheckReport) -> dict[str, object]:
    from fourfold.rules.findings.detectors import DETECTORS

    rules = {type: detector.description for type, detector in DETECTORS.items()} | _NOTE_RULES
    results = []
    for reason in (r for r in report.reasons if r.warning or r.intended):
        level = "note" if reason.intended else "error" if report.reasons_fail else "warning"
        text = f"This {EFFECTS[reason.effect]}: “{reason.quote}” ({reason_source(reason)})"
        text += f" If you mean it, {undo_advice(reason)}." * reason.warning
        where = Location(path=reason.path, line=reason.line)
        results.append(_result(rules, UNDONE_REASON, level, reason.name, text, where))
    for finding in report.findings:
        level = "error" if finding.fails else "warning" if finding.touched else "note"
        results.append(
            _result(rules, finding.type, level, finding.id, finding.sentence, finding.place)
        )
    for note in report.notes:
        rule = note.kind if note.kind in ("decision", "requirement") else "rule"
        text = " ".join(
            [f"{note_label(note)}:", *(note.caveats or [note.passage]), f"({note.reason})"]
        )
        results.append(
            _result(rules, "caveat" if note.caveats else rule, "note", note.id, text, note.place)
        )
    descriptors = [{"id": id, "shortDescription": {"text": text}} for id, text in rules.items()]
    driver = {"name": "Fourfold", "version": version("fourfold"), "rules": descriptors}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _result(
    rules: dict[str, str], rule: str, level: str, id: str, text: str, where: Location
) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(where.path), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": where.line},
    }
    return {
        "ruleId": rule,
        "ruleIndex": list(rules).index(rule),
        "level": level,
        "message": {"text": _escape_message(text)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"fourfoldId/v1": id},
    }


def _escape_message(text: str) -> str:
    """Escape a message.

    Even in plain text, SARIF reads brackets as links and braces as placeholders.
    """
    unlinked = re.sub(r"[\\\[\]]", r"\\\g<0>", break_autolinks(" ".join(text.split())))
    return unlinked.replace("{", "{{").replace("}", "}}")
