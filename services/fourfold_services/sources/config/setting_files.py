"""Reads any configuration, build or dependency file as one note: its comments and its settings."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import PurePosixPath

from fourfold.model.drafts import Draft
from fourfold_services.sources import exclusions
from fourfold_services.sources.code import sections
from fourfold_services.sources.code.modules import module_draft
from fourfold_services.sources.code.outline import Outline, settings_outline
from fourfold_services.sources.config.config_drafts import place_attributes
from fourfold_services.sources.config.formats import YAML, Format, format_of
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements import doorstop

#: The most lines without a comment that are kept. A longer file is data, or a schema.
_MAX_PLAIN_LINES = 1_000
#: Lines in one section of plain settings: about a passage.
_SECTION_LINES = 16

#: Files that build, test or check the code, or list what it depends on. Any other says how it runs.
_ABOUT_CODE = re.compile(
    r"\.(?!env|travis|cirrus|drone|htaccess|helm|docker|gitlab).*|.*\.(?:\w\wproj|props|targets|nuspec)"
    r"|(?:pyproject|cargo|setup|tox|pytest|mypy|ruff|package|composer|deno|pom|build|ivy|gradle"
    r"|[tj]sconfig|pubspec|pnpm-workspace|rustfmt|clippy|deny|rust-toolchain|biome|turbo|mkdocs"
    r"|phpunit|phpstan|checkstyle|codecov|buf|libs\.versions|openapi|swagger)\b.*|pipfile"
)


def accepts(path: PurePosixPath) -> bool:
    return format_of(path) is not None


def read(file: SourceFile) -> Reading:
    format = format_of(file.path)
    if not format or (format is YAML and doorstop.read(file).passed_over):
        return Reading()
    if exclusions.is_minified(file.text):
        return Reading(passed_over=exclusions.GENERATED)
    outline, name = settings_outline(file.path, file.text, format), file.path.name
    found = [(c.lines[0], sections.comment_section(c, outline, name)) for c in outline.comments]
    found += _plain_sections(outline, name)
    if not found:
        return Reading(passed_over="empty")
    ordered = [section for _, section in sorted(found, key=lambda pair: pair[0])]
    return Reading([sections.with_sections(_draft(file, format), ordered)])


def _draft(file: SourceFile, format: Format) -> Draft:
    if format.lists_names or _ABOUT_CODE.fullmatch(file.path.name.lower()):
        return module_draft(file, format.name)
    path = str(file.path)
    return Draft(
        domain="infrastructure",
        kind="config",
        title=path,
        content=path,
        at=file.created,
        attributes=place_attributes(file),
    )


def _plain_sections(outline: Outline, file_name: str) -> Iterator[tuple[int, list[sections.Line]]]:
    """Yield a section, with its first line's number, for each run of lines without a comment."""
    shown = {number for comment in outline.comments for number in sections.shown_below(comment)}
    written = (number for number, line in enumerate(outline.bare, 1) if line.strip())
    paths: dict[int, str] = {}
    for symbol in outline.symbols:
        paths |= dict.fromkeys(range(symbol.first, symbol.last + 1), symbol.name)
    numbers = list(islice(written, _MAX_PLAIN_LINES))
    for is_shown, run in groupby(numbers, shown.__contains__):
        while not is_shown and (part := list(islice(run, _SECTION_LINES))):
            if fence := sections.fence(outline, part):
                heading = _parent([paths.get(number, "") for number in part]) or file_name
                yield part[0], [(None, f"## {heading}"), *fence]


def _parent(paths: list[str]) -> str:
    """Return the path above the first line's key, or that key's own if it holds all the lines."""
    first = paths[0]
    holds_all = all(f"{path}.".startswith(f"{first}.") for path in paths)
    return first if holds_all else first.rpartition(".")[0]


READER = Reader("configuration", accepts, read)
