"""A changed file, and the lines of it that change what it means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fourfold_services.git.hunks import Hunk
from fourfold_services.lines.comments import without_comments
from fourfold_services.lines.file_kinds import is_guarded
from fourfold_services.lines.tokens import Tokens, count_tokens
from fourfold_services.sources.code.outline import Outline, outline_of
from fourfold_services.sources.generated_banners import has_banner

#: An agent edits the same few files again and again, and each edit starts from the committed text.
_old_outline = lru_cache(maxsize=8)(outline_of)


@dataclass(frozen=True)
class FileEdit:
    path: str
    old_path: str
    before: Sequence[str]
    hunks: Sequence[Hunk]

    @property
    def is_guarded(self) -> bool:
        """Deleting a whole file is plain to see, so only where its lines go is of interest."""
        return (
            bool(self.after)
            and is_guarded(self.path)
            and not has_banner("\n".join(self.after[:40]))
        )

    @cached_property
    def after(self) -> list[str]:
        lines = list(self.before)
        for hunk in reversed(self.hunks):
            lines[hunk.old - 1 : hunk.old - 1 + len(hunk.removed)] = hunk.added
        return lines

    @cached_property
    def old_code(self) -> Sequence[str]:
        return without_comments(self.old_path, self.before)

    @cached_property
    def new_code(self) -> Sequence[str]:
        return without_comments(self.path, self.after)

    @cached_property
    def old_outline(self) -> Outline | None:
        return _old_outline(self.old_path, "\n".join(self.before))

    @cached_property
    def new_outline(self) -> Outline | None:
        return outline_of(self.path, "\n".join(self.after))

    @cached_property
    def uses(self) -> Counter[str]:
        """How often the file had each token."""
        return count_tokens(self.before)

    @cached_property
    def uses_after(self) -> Counter[str]:
        return count_tokens(self.after)


@dataclass(frozen=True, slots=True)
class CodeLine:
    number: int
    text: str
    tokens: Tokens
    changed: frozenset[str] = frozenset()
    """The tokens that it takes away, or brings."""


@dataclass(frozen=True)
class Edit:
    """A hunk's lines that change what the file means."""

    file: FileEdit
    hunk: Hunk
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]
    brought: int = 0
    """The `size_of` the names that it and the edits beside it bring."""

    @property
    def line(self) -> int:
        """Where it is in the changed file."""
        line = self.added[0].number if self.added else self.hunk.new
        return max(1, min(line, len(self.file.after)))

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added)

    @cached_property
    def lost(self) -> frozenset[str]:
        return frozenset(token for line in self.removed for token in line.changed)

    @cached_property
    def gained(self) -> frozenset[str]:
        return frozenset(token for line in self.added for token in line.changed)
