"""Asks the memory whether a decision, a rule or an incident speaks against the edits."""

from collections.abc import Sequence

from fourfold.memory import MemoryAPI
from fourfold.model.changes import MAX_CHANGED_CODE, MAX_CODE_LINES, ChangedCode, Reason
from fourfold.text.secrets import mask
from fourfold_services.check.edits import CodeLine, Edit
from fourfold_services.check.reasons import LISTED, Scored, titled_quote
from fourfold_services.lines.tokens import names_among, tokens_of
from fourfold_services.runtime.secret_files import holds_only_secrets

#: A rule that names the very code is surer than most of what history shows.
_SCORE = 0.7
_LINE_CHARACTERS = 300


def ruled_out(memory: MemoryAPI, edits: Sequence[Edit], *, shared: bool) -> list[Scored]:
    asked = [(edit, code) for edit in edits if (code := _changed_code(edit))][:MAX_CHANGED_CODE]
    found = []
    for ruling in memory.rulings([code for _, code in asked], shared=shared) if asked else ():
        edit, note = asked[ruling.change][0], ruling.note
        reason = Reason(
            path=edit.file.path,
            line=edit.line,
            quote=titled_quote(note.title, note.passage),
            note=note,
            warning=ruling.is_sure,
            effect=ruling.effect,
            name=note.id,
        )
        found.append(Scored(reason, _SCORE if ruling.is_sure else LISTED, edit))
    return found


def _changed_code(edit: Edit) -> ChangedCode | None:
    """Return the lines with names that the file gains or loses. They may go to a service."""
    file = edit.file
    if holds_only_secrets(file.path):
        return None
    added, new = _lines_with(edit.added, {n for n in edit.gained if not file.uses[n]})
    removed, gone = _lines_with(edit.removed, {n for n in edit.lost if not file.uses_after[n]})
    code = ChangedCode(path=file.path, added=added, new=new, removed=removed, gone=gone)
    return code if new or gone else None


def _lines_with(
    lines: Sequence[CodeLine], tokens: set[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A value counts even if the file has it elsewhere, when it is all that a line changes."""
    names = names_among(tokens)
    own = [line for line in lines if line.changed & names or len(line.changed) == 1]
    texts = tuple(mask(line.text[:_LINE_CHARACTERS]) for line in own[:MAX_CODE_LINES])
    names |= names_among(t for line in own if len(line.changed) == 1 for t in line.changed)
    return texts, tuple(sorted(names.intersection(t for text in texts for t in tokens_of(text))))
