"""Finds the lines of the checkout that a question names."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fourfold.errors import InputError
from fourfold.model.drafts import MAX_LINE
from fourfold_services.git.hunks import split_lines
from fourfold_services.git.searching import grep
from fourfold_services.git.working_tree import tracked_files
from fourfold_services.lines.file_kinds import is_guarded, is_test
from fourfold_services.lines.questions import Mention
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.sources.code.outline import Lines, Outline, outline_of
from fourfold_services.sources.exclusions import MAX_BYTES, reason_by_path

#: How many of the files that hold a symbol's name are read for its declaration.
_MOST_FILES = 30
_NAMED_PLACES = 3


@dataclass(frozen=True)
class Place:
    path: str
    lines: Lines
    text: list[str]
    """All the lines of the file, as it is on disk."""
    outline: Outline | None
    symbol: str = ""
    notices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        first, last = self.lines
        return f"{self.path}:{first}" if first == last else f"{self.path}:{first}-{last}"

    @property
    def setting_names(self) -> tuple[str, ...]:
        """What an incident may call the symbol at its first line: its last two keys, or one."""
        symbol = self.outline.symbol_at(self.lines[0]) if self.outline else None
        keys = symbol.name[-MAX_LINE:].split(".")[-2:] if symbol else []
        return tuple(dict.fromkeys([".".join(keys), *keys[::-1]])) if keys else ()


def find_place(project: ProjectContext, mention: Mention, folder: Path) -> Place | None:
    """Return the place that a mention names, or None if the checkout has no such file or symbol.

    Raises:
        InputError: The file has no such line or symbol, or is not text.
    """
    if not mention.path:
        return _declared_anywhere(project.root, mention.symbol)
    if not (path := _path_in_checkout(project, mention.path, folder)):
        return None
    if (text := _read(project.root, path)) is None:
        raise InputError(
            f"{path} is not a text file of at most 1 MB, so it has no lines to explain"
        )
    if mention.lines is None:
        if not (places := _declared_in(path, text, mention.symbol)):
            raise InputError(f"{path} declares no {mention.symbol}: give a line, as in {path}:12")
        return _first_of(places)
    lines, (first, last) = split_lines(text), sorted(mention.lines)
    if not 1 <= first <= len(lines):
        raise InputError(f"{path} has no line {first}: it has {len(lines):,}")
    return Place(path, (first, min(last, len(lines))), lines, outline_of(path, text))


def place_using(root: Path, names: Sequence[str]) -> Place | None:
    """Return a line of code or settings that has one of these names, if the checkout has them all.

    No note holds a string or a setting's value, which may be secret, so a name can be there alone.
    """
    uses = [grep(root, name, ("-w",)) for name in names]
    found = {
        where: sum(where in own for own in uses)
        for own in (uses if all(uses) else ())
        for where in own
        if is_guarded(where[0])
    }
    if not found:
        return None
    path, line = max(found, key=found.__getitem__)
    if (text := _read(root, path)) is None:
        return None
    notice = (
        f"No note mentions {', '.join(names)}, but {path}:{line} does. This is about that line."
    )
    return Place(path, (line, line), split_lines(text), outline_of(path, text), notices=(notice,))


def _path_in_checkout(project: ProjectContext, given: str, folder: Path) -> str | None:
    """Resolve a path from `folder`, from the root, or as the end of one tracked file's path."""
    for start in (folder, project.root):
        whole = Path(os.path.realpath(start / given))
        # Unlike `Path.is_file`, this does not fail on a name that is too long.
        if project.root in whole.parents and os.path.isfile(whole):  # noqa: PTH113
            inside = whole.relative_to(project.root)
            return None if ".git" in inside.parts else inside.as_posix()
    found = [f.path for f in tracked_files(project.root) if f.path.endswith(f"/{given}")]
    if len(found) > 1:
        options = ", ".join(found[:_NAMED_PLACES])
        raise InputError(f"{given} fits {len(found)} files, so give more of its path: {options}")
    return found[0] if found else None


def _read(root: Path, path: str) -> str | None:
    file = root / path
    try:
        if file.is_symlink() or file.stat().st_size > MAX_BYTES:
            return None
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    # Git counts the lines of the bytes, so the text must not gain or lose any.
    return None if b"\0" in data else data.decode(errors="replace").replace("\r\n", "\n")


def _declared_in(path: str, text: str, name: str) -> list[Place]:
    outline = outline_of(path, text)
    symbols = outline.symbols_named(name) if outline else []
    lines = split_lines(text)
    return [Place(path, (s.first, s.last), lines, outline, s.name) for s in symbols]


def _declared_anywhere(root: Path, name: str) -> Place | None:
    word = re.findall(r"\w+", name)[-1]
    found = grep(root, word, ("-w", "--untracked"))
    # A declaration is likeliest where the name is neither a member nor an argument.
    declares = re.compile(rf"^[^.(=]*\b{word}\b|^func .*\) {word}\(")
    paths = dict.fromkeys(path for (path, _), line in found.items() if declares.search(line))
    wanted = sorted((path for path in paths if not reason_by_path(path, {})), key=is_test)
    places = [
        place
        for path in wanted[:_MOST_FILES]
        for place in _declared_in(path, _read(root, path) or "", name)
    ]
    places.sort(key=lambda p: (is_test(p.path), not _is_commented(p), p.lines[0] == p.lines[1]))
    return _first_of(places) if places else None


def _is_commented(place: Place) -> bool:
    comments = place.outline.comments if place.outline else ()
    return any(comment.symbol == place.symbol for comment in comments)


def _first_of(places: list[Place]) -> Place:
    first, *others = places
    if not others:
        return first
    names = ", ".join(f"{place.path}:{place.lines[0]}" for place in others[:_NAMED_PLACES])
    notice = f"This is about {first.name}. The name is also declared at {names}."
    return replace(first, notices=(notice,))
