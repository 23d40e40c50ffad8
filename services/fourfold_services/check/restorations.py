"""Finds the commits that took out what an edit puts in."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold_services.check.edits import Edit
from fourfold_services.check.suspects import Suspect, context_of
from fourfold_services.check.values import is_figure
from fourfold_services.git.hunks import Patch
from fourfold_services.git.log import Commit
from fourfold_services.lines.file_kinds import is_prose, is_test
from fourfold_services.lines.history import History
from fourfold_services.lines.tokens import (
    count_tokens,
    likeness,
    looks_like_comment,
    names_among,
    size_of,
    tokens_of,
)

#: A name that the file has more often than this was not taken out of it.
_STILL_USED = 3
#: Of the names that a file's edits bring, this many are looked for, those of small edits first.
_MOST_NAMES = 40
#: How alike a line must be to a removed one, to be that line again.
_SAME_LINE = 0.7
#: How many commits have their whole diff read, to see whether they only moved the lines.
_MOST_COMMITS = 3
#: What has been taken out this often comes and goes as a matter of routine.
_ROUTINE = 4


def restored_commits(history: History, base: str, edits: Sequence[Edit]) -> Iterator[Suspect]:
    """Yield a suspect for each commit that removed from this file what its edits add."""
    edits = sorted((edit for edit in edits if edit.added), key=lambda edit: len(edit.added))
    rare = [name for edit in edits for name in sorted(_rare_names(edit))][:_MOST_NAMES]
    if not rare:
        return
    in_removed_line = re.compile(rf"^-.*\b(?:{'|'.join(map(re.escape, set(rare)))})\b", re.M)

    def may_remove(patch: str) -> bool:
        return any(name in patch for name in rare) and bool(in_removed_line.search(patch))

    found = []
    for change in history.changes(base, edits[0].file.old_path):
        patch = change.patches[0]
        if patch.parents == 1 and may_remove(patch.text) and not change.commit.is_by_bot:
            commit, lost = change.commit, _lost(patch)
            own = [one for edit in edits if (one := _suspect(edit, commit, patch, lost))]
            found += [max(own, key=lambda suspect: suspect.undoing)] if own else []
    times = Counter(suspect.names for suspect in found)
    found = [suspect for suspect in found if times[suspect.names] < _ROUTINE]
    found.sort(key=lambda suspect: -suspect.undoing * (0.5 + suspect.share))
    for suspect in found[:_MOST_COMMITS]:
        assert suspect.commit
        code = [p for p in history.diff(suspect.commit) if _is_code(p)]
        gone, come = _count(code, "removed"), _count(code, "added")
        if kept_out := frozenset(name for name in suspect.names if gone[name] > come[name]):
            everything = size_of(names_among(gone - come))
            share = min(suspect.share, (2 * size_of(kept_out) / everything) ** 0.5)
            undoing = suspect.undoing * size_of(kept_out) / size_of(suspect.names)
            yield replace(suspect, names=kept_out, share=share, undoing=undoing)


def _rare_names(edit: Edit) -> set[str]:
    names = names_among(edit.gained)
    return {n for n in names if len(n) > 2 and edit.file.uses[n] <= _STILL_USED}


def _suspect(edit: Edit, commit: Commit, patch: Patch, lost: set[str]) -> Suspect | None:
    back = lost & edit.gained
    if not (rare := back & _rare_names(edit)):
        return None
    removed = [
        tokens
        for hunk in patch.hunks
        for text in hunk.removed
        if rare.intersection(tokens := tokens_of(text)) and not looks_like_comment(text)
    ]
    lines = [line for line in edit.added if line.changed & rare]
    alike = max((likeness(line.tokens, old) for line in lines for old in removed), default=0)
    if not alike or (all(map(is_figure, rare)) and alike < 1):
        return None
    brought = size_of(back) / size_of(names_among(edit.gained))
    undoing = (1 if alike >= _SAME_LINE else 0.7) * (0.3 + 0.7 * brought**0.5)
    share = min(1, 2 * size_of(back) / size_of(lost)) ** 0.5 if alike >= _SAME_LINE else 0
    line = min(edit.hunk.old, len(edit.file.before))
    context = context_of(edit, [token for one in lines for token in one.tokens], line)
    return Suspect(edit, "restores", undoing, share, frozenset(back), context, commit)


def _lost(patch: Patch) -> set[str]:
    return names_among(_count([patch], "removed") - _count([patch], "added"))


def _count(patches: Sequence[Patch], side: str) -> Counter[str]:
    lines = (line for patch in patches for hunk in patch.hunks for line in getattr(hunk, side))
    return count_tokens(line for line in lines if not looks_like_comment(line))


def _is_code(patch: Patch) -> bool:
    path = patch.path or patch.old_path or ""
    return not (is_prose(path) or is_test(path))
