"""Tells from a path whether a file is prose, a changelog, a test or a lock file."""

import re

from fourfold_services.sources.exclusions import reason_by_path

_CHANGELOG = re.compile(
    r"(?:^|/)\.?(?:change(?:s|log|set)|history|news(?:fragments)?|release[-_]?notes|whatsnew)"
    r"(?:(?:\.d)?/.*)?(?:\.(?:md|rst|txt|adoc))?$",
    re.I,
)
_PROSE = re.compile(r"\.(?:mdx?|markdown|rst|adoc|asciidoc)$|(?:^|/)readme(?:\.txt)?$", re.I)
_TEST = re.compile(
    r"(?:^|/)(?:_*tests?_*|specs?|testdata|e2e|examples?)/|(?:^|/)test_[^/]*$"
    r"|(?:^|[/._-])(?:tests?|spec)\.(?!ya?ml$)\w+$|[a-z]Tests?\.\w+$"
)
_LOCK = re.compile(r"[.-]lock(?:\.json|\.ya?ml|\.hcl|b)?$|(?:^|/)go\.sum$|\.(?:po|svg|ipynb|csv)$")


def is_changelog(path: str) -> bool:
    return is_prose(path) and bool(_CHANGELOG.search(path))


def is_prose(path: str) -> bool:
    named = _CHANGELOG.search(path) and "." not in path.rpartition("/")[2].removesuffix(".txt")
    return bool(named or _PROSE.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_guarded(path: str) -> bool:
    """Return whether a change to this file can undo a reason: people wrote it, and it is run."""
    return not (is_prose(path) or is_test(path) or _LOCK.search(path) or reason_by_path(path, {}))
