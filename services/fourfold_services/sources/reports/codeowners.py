"""Reads CODEOWNERS as GitHub and GitLab do."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.measures import Ownership

#: Only the first of these that exists counts.
LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")

_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)")


def accepts(path: PurePosixPath) -> bool:
    return str(path) in LOCATIONS


def read(file: SourceFile) -> Reading:
    sections: list[list[tuple[str, list[str]]]] = [[]]
    section_owners: list[str] = []
    for written in file.text.split("\n"):
        line = re.sub(r"(?:^|\s)#.*", "", written).strip()
        pattern, *others = re.split(r"(?<!\\)\s+", line)
        owners = [word for word in others if "@" in word]
        if _SECTION.match(line):
            sections.append([])
            section_owners = owners
        elif pattern and not pattern.startswith("!"):
            sections[-1].append((pattern, owners or section_owners))
    reason = "CODEOWNERS, which gives modules their owners and is not a note"
    return Reading(passed_over=reason, measure=Ownership(sections=sections))


def owner_lookup(ownership: Ownership) -> Callable[[str], list[str]]:
    """Return a function that gives the owners of a path."""
    sections = [[(_matcher(p), who) for p, who in reversed(rules)] for rules in ownership.sections]

    def owners_of(path: str) -> list[str]:
        last = (next((who for fits, who in rules if fits(path)), []) for rules in sections)
        return list(dict.fromkeys(owner for who in last for owner in who))

    return owners_of


def _matcher(pattern: str) -> Callable[[str], bool]:
    try:
        spec = GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        # GitHub and GitLab ignore an invalid pattern too.
        return lambda path: False
    if pattern.endswith("/*") and "**" not in pattern:
        # Unlike in .gitignore, `docs/*` does not reach into the folders of `docs`.
        depth = pattern.lstrip("/").count("/")
        return lambda path: path.count("/") == depth and spec.match_file(path)
    return spec.match_file


READER = Reader("reports", accepts, read)
