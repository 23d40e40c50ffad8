"""Finds the reasons that an edit or a diff would undo."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from fourfold.memory import MemoryAPI
from fourfold.model.backgrounds import MAX_ABOUT, Source
from fourfold.model.changes import Reason
from fourfold.text.secrets import mask
from fourfold.text.weights import even_weights
from fourfold.text.words import replace_surrogates
from fourfold_services.check.commented import reordered_comments, undone_comments
from fourfold_services.check.diff import Diff
from fourfold_services.check.edits import Edit, FileEdit
from fourfold_services.check.net_edits import net_edits
from fourfold_services.check.reasons import LISTED, Scored, ranked, reason_of, work_around
from fourfold_services.check.removals import changed_lines, undone_commits
from fourfold_services.check.restorations import restored_commits
from fourfold_services.check.ruled_out import ruled_out
from fourfold_services.check.suspects import Suspect, score
from fourfold_services.git.checkout import find_checkout
from fourfold_services.git.hunks import Hunk, hunks_between, split_lines
from fourfold_services.git.position import head_of
from fourfold_services.lines.commit_words import CommitWords, commit_words
from fourfold_services.lines.file_kinds import is_guarded
from fourfold_services.lines.history import History
from fourfold_services.lines.stored import look_up

#: The history of this many files is read, those with the smallest changes first.
MOST_FILES = 100
#: A worker forgets the histories that it has read once it holds this many files' logs.
_MOST_LOGS = 200
#: A comment is in plain sight, so it is listed only if it explains something.
_COMMENT_LISTED = 0.12


class Guard:
    """Keeps what it has read of one checkout's history, so keep it for as long as the process runs.

    Each method returns the most pressing reason first, and raises `FourfoldError` if git or the
    store fails. The two for an agent may cite its user's private notes, and `check_diff` does not.
    """

    def __init__(
        self, root: Path, reconsider: Callable[[Sequence[Scored]], list[Scored]] = list
    ) -> None:
        """`reconsider` may change which of the scored reasons are warnings."""
        self._root, self._reconsider = root, reconsider
        self._history = History(root)
        self._base: str | None = None
        self.notices: list[str] = []
        """What the last check could not read."""

    def prepare(self, path: str) -> None:
        """Read a file's history now, so that an edit of it is answered sooner."""
        if is_guarded(path) and (head := head_of(self._root)):
            history = self._history_of(head)
            if lines := history.lines(head, path):
                file = FileEdit(path, path, lines, [])
                _ = file.old_outline, file.uses  # Both are cached by their text.
                list(history.changes(head, path))

    def check_edit(self, memory: MemoryAPI, path: str, before: str, after: str) -> list[Reason]:
        """Return the reasons for an edit that is not made yet.

        Args:
            memory: The project's memory.
            path: The file, relative to the checkout's root.
            before: Its whole present text, which is empty for a new file.
            after: Its whole text after the edit.
        """
        before, after = replace_surrogates(before), replace_surrogates(after)
        if before.split() == after.split() or not is_guarded(path):
            return []
        if not (head := head_of(self._root)):
            return []
        # Compared with the last commit, a move that takes two edits is still a move.
        committed = self._history_of(head).lines(head, path) or []
        earlier = {_key(hunk) for hunk in hunks_between(committed, split_lines(before))}
        file = FileEdit(path, path, committed, hunks_between(committed, split_lines(after)))
        edits = [edit for edit in net_edits([file]) if _key(edit.hunk) not in earlier]
        reordered = [s for s in reordered_comments(file) if _key(s.edit.hunk) not in earlier]
        return self._reasons(memory, head, edits, reordered, (), shared=False)

    def check_working_tree(self, memory: MemoryAPI) -> list[Reason]:
        """Return the reasons for all that differs from the last commit."""
        head = head_of(self._root)
        if head is None:
            return []
        return self.check_diff(memory, Diff(self._root, "HEAD", (head,)), shared=False)

    def check_diff(self, memory: MemoryAPI, diff: Diff, *, shared: bool = True) -> list[Reason]:
        """Return the reasons for a diff. Those that its commits say they undo are no warnings."""
        files = diff.edits() if self._history_of(diff.ends[0]).is_readable else []
        edits = [edit for edit in net_edits(files) if edit.file.is_guarded]
        reordered = [s for file in files if file.is_guarded for s in reordered_comments(file)]
        intended = diff.undone_names() if edits or reordered else ()
        return self._reasons(memory, diff.ends[0], edits, reordered, intended, shared=shared)

    def _history_of(self, base: str) -> History:
        if base != self._base or self._history.size > _MOST_LOGS:
            self._history, self._base = History(self._root), base
        return self._history

    def _reasons(
        self,
        memory: MemoryAPI,
        base: str,
        edits: Sequence[Edit],
        reordered: Sequence[Suspect],
        intended: Sequence[str],
        *,
        shared: bool,
    ) -> list[Reason]:
        by_file: dict[str, list[Edit]] = defaultdict(list)
        for edit in edits:
            by_file[edit.file.path] += [edit] if edit.file.before else []
        files = sorted(filter(None, by_file.values()), key=len)
        try:
            found = [*reordered, *(s for own in files[:MOST_FILES] for s in self._find(base, own))]
            suspects = [(suspect, self._words(suspect)) for suspect in _best_of_each(found)]
        finally:
            self._history.stop()
        self.notices = sorted(self._history.notices)
        if len(files) > MOST_FILES:
            self.notices.append(f"The history of only {MOST_FILES} changed files was read.")
        known = look_up(memory, self._root, _sources(suspects), depth=2, shared=shared)
        repo = self.repo if suspects else None
        sizes = {path: sum(edit.size for edit in own) for path, own in by_file.items()}
        scored = [
            reason_of(s, words, known, repo, work_around(s.edit, sizes)) for s, words in suspects
        ]
        every = [*filter(None, scored), *ruled_out(memory, edits, shared=shared)]
        return ranked(self._reconsider(every), intended)

    @cached_property
    def repo(self) -> str | None:
        checkout = find_checkout(self._root)
        return checkout.repo if checkout else None

    def _find(self, base: str, edits: Sequence[Edit]) -> Iterator[Suspect]:
        lines = changed_lines(self._history, base, edits)
        yield from undone_comments(lines)
        yield from undone_commits(self._history, lines)
        yield from restored_commits(self._history, base, edits)

    def _words(self, suspect: Suspect) -> CommitWords | None:
        if not (commit := suspect.commit):
            return None
        return commit_words(commit, self._history.diff(commit), even_weights(suspect.about))


def _best_of_each(suspects: Sequence[Suspect]) -> list[Suspect]:
    """Keep the likeliest suspect of each commit, and of each comment that explains something."""

    def likelihood(suspect: Suspect) -> float:
        if suspect.comment:
            return score(suspect, suspect.comment.text)
        return suspect.undoing * (0.5 + suspect.share)

    best: dict[str, Suspect] = {}
    for suspect in sorted(suspects, key=likelihood, reverse=True):
        if likelihood(suspect) >= (_COMMENT_LISTED if suspect.comment else LISTED):
            best.setdefault(suspect.name, suspect)
    return list(best.values())


def _sources(suspects: Sequence[tuple[Suspect, CommitWords | None]]) -> Iterator[Source]:
    for suspect, words in suspects:
        if suspect.commit:
            yield Source(
                kind="commit", name=suspect.commit.sha, about=mask(suspect.about)[:MAX_ABOUT]
            )
        if suspect.comment:
            yield Source(kind="comment", name=suspect.name)
            yield Source(kind="file", name=suspect.edit.file.old_path)
        if words and words.entry:
            yield Source(kind="file", name=words.entry.path)


def _key(hunk: Hunk) -> tuple[object, ...]:
    return hunk.old, tuple(hunk.removed), tuple(hunk.added)
