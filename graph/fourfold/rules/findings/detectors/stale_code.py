"""Detects code that implements a decision which has been superseded."""

from collections.abc import Iterator

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.rules.findings.detector import Cause, Changes, Detector
from fourfold.schema.keys import named_key, touches_key
from fourfold.schema.triggers import is_valid_evidence

_CODE = KINDS.names(lambda kind: kind.is_code)
#: The most files of one commit that are checked for still existing.
_CHECKED_PATHS = 50


def _find_cause(work: UnitOfWork, code: Note) -> Cause | None:
    implemented = [
        note
        for link in work.links_at(code.id)
        if (link.source, link.type, link.state) == (code.id, "implements", "accepted")
        # A file that resembles a decision resembles its successor too.
        and (code.kind == "commit" or link.origin != "local")
        and (note := work.note(link.target))
    ]
    for decision in implemented:
        if decision.kind != "decision" or decision.status != "superseded":
            continue
        successors = [note for id in decision.superseded_by if (note := work.note(id))]
        if successors and not _is_updated(work, code, successors):
            sentence = (
                f"{code.name} implements {decision.name}, which {successors[0].name} superseded."
            )
            return Cause(tuple(successors), sentence)
    return None


def _is_updated(work: UnitOfWork, code: Note, successors: list[Note]) -> bool:
    """Return whether the code also follows the new decision, or was since rewritten or removed."""
    decided = min(note.at for note in successors)
    if code.kind == "commit" and code.at >= decided:
        return True
    if any(
        link.type == "implements" and link.state == "accepted" and link.origin != "local"
        for successor in successors
        for link in work.between(code.id, successor.id)
    ):
        return True
    paths = code.strings("paths")[:_CHECKED_PATHS]
    if code.kind == "module" or not paths:
        return False
    view = work.view
    keys = {path: (touches_key(path), named_key(f"file:/{path}")) for path in paths}
    found = view.lookup([key for pair in keys.values() for key in pair], 5)
    notes = view.notes(id for ids in found.values() for id in ids)

    def is_replaced(touches: str, file: str) -> bool:
        later = [notes[id] for id in found.get(touches, []) if id in notes]
        if any(
            n.kind == "commit" and n.repo == code.repo and n.at >= decided and _is_substantial(n)
            for n in later
        ):
            return True
        # Only an ingested repository knows which of its files are left.
        modules = [
            notes[id] for id in found.get(file, []) if id in notes and notes[id].kind == "module"
        ]
        return code.source == "git" and not any(n.current and n.repo == code.repo for n in modules)

    return all(is_replaced(*pair) for pair in keys.values())


def _is_substantial(commit: Note) -> bool:
    return is_valid_evidence(commit) and "trivial" not in commit.tags


def _affected_notes(work: UnitOfWork, changes: Changes) -> Iterator[str]:
    """Yield the code of decisions that are or were superseded, and stale code now overwritten."""
    view = work.view
    for note in changes.edited:
        was_superseded = (stored := view.note(note.id)) and stored.superseded_by
        if note.kind == "decision" and (note.superseded_by or was_superseded):
            yield from (code.id for _, code in work.neighbours(note.id, *_CODE))
    overwriting = (note for note in changes.judged if note.kind == "commit" or not note.current)
    if paths := {path for note in overwriting for path in note.strings("paths")}:
        findings = view.stored_open_findings("stale_code")
        stale = view.notes(finding.note for finding in findings)
        yield from (id for id, note in stale.items() if not paths.isdisjoint(note.strings("paths")))


STALE_CODE = Detector(
    "stale_code",
    "Code implements a decision that has been superseded",
    kinds=_CODE,
    find_cause=_find_cause,
    affected_notes=_affected_notes,
    review_weight=2,
    links_to_evidence=True,
    against_successors=True,
    type_in_id=False,
)
