"""Makes the note of a source file from its comments and the names that it declares."""

import re
from itertools import islice
from pathlib import PurePosixPath

from pydantic import JsonValue

from fourfold.model.drafts import Draft
from fourfold_services.sources import exclusions
from fourfold_services.sources.code.complexity import complexity
from fourfold_services.sources.code.languages import Language, language_of
from fourfold_services.sources.code.names import name_sections
from fourfold_services.sources.code.outline import Outline, code_outline
from fourfold_services.sources.code.sections import setting_sections, with_sections
from fourfold_services.sources.files import Reader, Reading, SourceFile

_BUILD_LANGUAGES = ("dockerfile", "make", "cmake", "autoconf", "meson", "starlark")
_BUILD_FILE = re.compile(
    r"gemfile|podfile|setup\.py|mix\.exs|package\.swift|.*\.(?:gemspec|podspec|gradle|gradle\.kts|sbt)"
)
_SETTING = re.compile(
    r"(?<![\w.])v?\d{1,4}\.\d|[= ] ?(?:\d{1,3}|ON|OFF|[Tt]rue|[Ff]alse)[\s),]{0,4}$"
    r"|^\s*gem |FLAGS\b"
)
_CONSTANT = re.compile(
    r"\s*(?:#\s*define\s+\w+\s+\(?|(?:\w+ ){0,4}\w+(?:: ?\w+| +\w+)? *= *)\d[\d_.]{1,8}\b"
)
#: A file with more is a table.
_MOST_CONSTANTS = 100


def accepts(path: PurePosixPath) -> bool:
    """Whether the file may be source code. One without a suffix may be a script with a shebang."""
    return language_of(path) is not None or "." not in path.name


def read(file: SourceFile) -> Reading:
    if not (language := language_of(file.path, file.text)):
        return Reading(passed_over=exclusions.UNKNOWN_TYPE)
    if exclusions.is_minified(file.text):
        return Reading(passed_over=exclusions.GENERATED)
    outline = code_outline(file.text, language)
    return Reading([source_draft(file, language, outline)])


def source_draft(file: SourceFile, language: Language, outline: Outline) -> Draft:
    draft = module_draft(file, language.name, complexity=complexity("\n".join(outline.bare)))
    plain = _settings_in(outline, file.path, language)
    sections = setting_sections(outline, outline.comments, plain, file.path.name)
    return with_sections(draft, [*sections, *name_sections(outline, language.name)])


def module_draft(file: SourceFile, language: str, **measures: JsonValue) -> Draft:
    """Return the draft of a file of the code domain, with only its path for content."""
    path = str(file.path)
    attributes: dict[str, JsonValue] = {"paths": [path], "language": language, **measures}
    if file.former_paths:
        attributes["former_paths"] = list(file.former_paths)
    return Draft(
        domain="code",
        kind="module",
        title=path,
        content=path,
        at=file.created,
        attributes=attributes,
    )


def _settings_in(outline: Outline, path: PurePosixPath, language: Language) -> list[int]:
    """Return the lines that set a constant figure, or in a build file a version or a switch."""
    if language.name not in _BUILD_LANGUAGES and not _BUILD_FILE.fullmatch(path.name.lower()):
        figures = (n for n, line in enumerate(outline.bare, 1) if _CONSTANT.match(line))
        first = islice(figures, _MOST_CONSTANTS)
        return [n for n in first if not (owner := outline.symbol_at(n)) or owner.first == n]
    lines = enumerate(outline.scanned.code, 1)
    return [n for n, line in lines if language.name == "dockerfile" or _SETTING.search(line)]


READER = Reader("source files", accepts, read)
