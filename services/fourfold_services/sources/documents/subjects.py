"""Tells from its path and title what sort of document a file is, and so which domain it is in."""

import re
from pathlib import PurePosixPath

from fourfold.model.vocabulary import DomainName
from fourfold_services.sources.config.safe_values import is_secret_file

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
MANUAL_GENRES = ("guide", *(genre for genre, _, _ in _GENRES))
_PATTERNS = [
    (genre, domain, re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.I))
    for genre, domain, words in _GENRES
]
#: Five words in a row, or a run of a script that has no spaces.
_SENTENCE = re.compile(r"(?:\b[^\W\d_]++[,.]? ){4}[^\W\d_]|[\u3040-\u9fff]{8}")
#: Manuals in plain text have a sentence on more than half of their lines, and data on almost none.
_PROSE_SHARE = 0.25
_SAMPLE = 20_000
_DATA = re.compile(r"(?:^|/)(?:tests?|spec|data|corpus|samples?|resources|assets|static|logs?)/")


def is_changelog(path: PurePosixPath, stem: str) -> bool:
    return bool(_CHANGELOG_NAME.fullmatch(stem) or _CHANGELOG_FOLDER.search(str(path)))


def is_prose(path: PurePosixPath, text: str) -> bool:
    """Whether a file is written for people. Plain text may as well be data, a log or a password."""
    if path.suffix.lower() != ".txt":
        return True
    lines = [line for line in text[:_SAMPLE].split("\n") if any(map(str.isalnum, line))]
    sentences = sum(bool(_SENTENCE.search(line)) for line in lines)
    return sentences >= _PROSE_SHARE * len(lines) and not (
        is_secret_file(path) or _DATA.search(str(path))
    )


def genre_of(path: PurePosixPath) -> tuple[str, DomainName]:
    """Return the genre and domain of a document that is no record, README or design document.

    The domain is part of a note's id, so it depends on the path alone: an edit never changes it.
    """
    for genre, domain, words in _PATTERNS:
        if words.search(str(path)):
            return genre, domain
    return "guide", "code"
