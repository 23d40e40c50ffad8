"""Finds the files that repeat another one: translations, and the docs of older versions."""

import re
from collections import Counter
from collections.abc import Collection

TRANSLATION = "a translation"
OLDER_VERSION = "the docs of another version"

#: Languages that projects translate into. Codes that are also usual names, such as `cs`, `id`,
#: `pl` and `sh`, count only with a region.
_LANGUAGE = (
    r"(?:ar|bg|bn|ca|cn|da|de|el|es|fa|fi|fr|he|hi|hu|it|ja|jp|ko|kr|nb|nl|pt|ro|ru|sk|sv|th|tr|tw|uk|vi"
    r"|zh|(?!en)[a-z]{2}(?=[-_][A-Z]{2}\b))(?:[-_](?:[A-Za-z]{2}|[Hh]an[st]))?"
)
_LOCALE_FOLDER = re.compile(r"(?:^|/)(?:_?locales?|i18n|l10n|translations?)/(?!readme)", re.I)
_ENGLISH = re.compile(r"(?<![A-Za-z])en(?![A-Za-z])")
_IN_NAME = re.compile(rf"[._-](?:{_LANGUAGE}|CN|ZH|JA|JP|KO|KR|RU|cs|id|pl)(?=\.\w+$)")
_IN_FOLDER = re.compile(rf"(?:^|(?<=/))(?:{_LANGUAGE}|cs|id|pl)/")
_VERSION_FOLDER = re.compile(r"(?:^|(?<=/))(?:v|version-|(?=\d+\.))(\d+(?:\.(?:\d+|x))*)/")
_CURRENT = ("", "latest/", "current/", "next/", "main/", "master/", "dev/", "stable/")
#: Two folders that share fewer files may be two versions of an API, each with its own README.
_SHARED_FILES = 3


def find_translations(paths: Collection[str]) -> dict[str, str]:
    """Return the reason to leave out each of these files that is a translation."""
    known = set(paths)
    return {path: TRANSLATION for path in paths if _is_translation(path, known)}


def _is_translation(path: str, known: Collection[str]) -> bool:
    if _LOCALE_FOLDER.search(path):
        return not _ENGLISH.search(path)
    # Among settings, `values.de.yaml` is for a region, and only a bundle of messages is translated.
    if not re.search(r"\.(?:md|mdx|markdown|rst|adoc|txt|properties)$", path, re.I):
        return False
    originals = [
        path[: match.start()] + english + path[match.end() :]
        for pattern in (_IN_NAME, _IN_FOLDER)
        for match in pattern.finditer(path)
        for english in (
            ("", "en/", "en-US/") if pattern is _IN_FOLDER else ("", f"{match[0][0]}en")
        )
    ]
    return any(original in known for original in originals)


def find_older_versions(paths: Collection[str]) -> dict[str, str]:
    """Return the reason to leave out each of these documents that a newer folder has too."""
    known = set(paths)
    versioned = [(path, match) for path in known if (match := _VERSION_FOLDER.search(path))]
    newest: dict[tuple[str, str], list[int]] = {}
    for path, match in versioned:
        place = path[: match.start()], path[match.end() :]
        newest[place] = max(newest.get(place, []), _numbers(match[1]))
    older = []
    for path, match in versioned:
        above, below = path[: match.start()], path[match.end() :]
        current = [f"{above}{name}{below}" for name in _CURRENT]
        current.append(above.replace("versioned_docs", "docs") + below)
        if _numbers(match[1]) < newest[above, below] or any(other in known for other in current):
            older.append((path, above + match[0]))
    shared = Counter(folder for _, folder in older)
    return {path: OLDER_VERSION for path, folder in older if shared[folder] >= _SHARED_FILES}


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
