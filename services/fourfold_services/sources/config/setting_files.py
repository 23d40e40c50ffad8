"""Reads any configuration, build or dependency file as one note: its comments and its settings."""

import re
from pathlib import PurePosixPath

from fourfold.model.drafts import Draft
from fourfold_services.sources import exclusions
from fourfold_services.sources.code import sections
from fourfold_services.sources.code.modules import module_draft
from fourfold_services.sources.code.outline import settings_outline
from fourfold_services.sources.config.config_drafts import place_attributes
from fourfold_services.sources.config.formats import YAML, Format, format_of
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements import doorstop

#: Files that build, test or check the code, or list what it depends on. Any other says how it runs.
_ABOUT_CODE = re.compile(
    r"\.(?!env|travis|cirrus|drone|htaccess|helm|docker|gitlab).*|.*\.(?:\w\wproj|props|targets|nuspec)"
    r"|(?:pyproject|cargo|setup|tox|pytest|mypy|ruff|package|composer|deno|pom|build|ivy|gradle"
    r"|[tj]sconfig|pubspec|pnpm-workspace|rustfmt|clippy|deny|rust-toolchain|biome|turbo|mkdocs"
    r"|phpunit|phpstan|checkstyle|codecov|buf|libs\.versions|openapi|swagger)\b.*|pipfile"
)
_CODE_FOLDER = re.compile(r"(?:^|/)(?:tests?|spec|e2e|docs?|locales?|i18n|\.cargo|\.mvn|gradle)/")


def accepts(path: PurePosixPath) -> bool:
    return format_of(path) is not None


def read(file: SourceFile) -> Reading:
    format = format_of(file.path)
    if not format or (format is YAML and doorstop.read(file).passed_over):
        return Reading()
    if "issue_template" in str(file.path).lower():
        return Reading(passed_over="template")
    if exclusions.is_minified(file.text):
        return Reading(passed_over=exclusions.GENERATED)
    outline = settings_outline(file.path, file.text, format)
    plain = range(1, len(outline.bare) + 1)
    found = sections.setting_sections(outline, outline.comments, plain, file.path.name)
    if not found:
        return Reading(passed_over="empty")
    return Reading([sections.with_sections(_draft(file, format), found)])


def _draft(file: SourceFile, format: Format) -> Draft:
    # The domain is part of a note's id, so a file that is moved stays in the one that it had.
    first = PurePosixPath(str(file.first_path).lower())
    if format.lists_names or _ABOUT_CODE.fullmatch(first.name) or _CODE_FOLDER.search(str(first)):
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


READER = Reader("configuration", accepts, read)
