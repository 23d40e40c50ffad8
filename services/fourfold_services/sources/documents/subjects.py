"""Tells from its path and title what sort of document a file is, and so which domain it is in."""

import re
from pathlib import PurePosixPath

from fourfold.model.vocabulary import DomainName

_CHANGELOG_NAME = re.compile(
    r"(?:.*[-_])?(?:change[-_ ]?log|release[-_ ]?notes|whats[-_]?new)(?:[-_.].*)?"
    r"|(?:changes|history|news|releases)(?:[-_.](?:v?\d.*|old|archive))?",
    re.I,
)
_CHANGELOG_FOLDER = re.compile(
    r"(?:^|/)(?:(?:\.?changesets?|changelogs?(?:\.d)?|release[-_]?notes|newsfragments|news\.d)/"
    r"|(?:changes|releases|whats[-_]?new)/v?\d[\d.x]*[^/-]*$)",
    re.I,
)
#: Each genre with its domain and the words that mark it. The first that fits is taken.
_GENRES: tuple[tuple[str, DomainName, str], ...] = (
    (
        "operations",
        "infrastructure",
        r"(?:run|play)[-_ ]?books?|deploy\w*|operat(?:ions?|ing|ors?)|ops|sre|on[-_ ]?call|infra\w*"
        r"|monitoring|alert\w*|incidents?|backups?|disaster|hosting|kubernetes|k8s|helm|terraform"
        r"|docker|clusters?|production|provision\w*|admin(?:istration)?",
    ),
    ("contributing", "code", r"contribut\w+|hacking|develop(?:ment|ing|ers?)|style|releas\w+"),
    ("reference", "code", r"api|reference|man"),
    ("requirements", "requirements", r"roadmap|vision|use[-_ ]cases|personas?"),
)
_PATTERNS = [
    (genre, domain, re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.I))
    for genre, domain, words in _GENRES
]


def is_changelog(path: PurePosixPath, stem: str) -> bool:
    return bool(_CHANGELOG_NAME.fullmatch(stem) or _CHANGELOG_FOLDER.search(str(path)))


def genre_of(path: PurePosixPath) -> tuple[str, DomainName]:
    """Return the genre and domain of a document that is no record, README or design document.

    The domain is part of a note's id, so it depends on the path alone: an edit never changes it.
    """
    for genre, domain, words in _PATTERNS:
        if words.search(str(path)):
            return genre, domain
    return "guide", "code"
