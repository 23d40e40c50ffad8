"""The reasons for leaving a file out of an ingest, and the rules that find them."""

import re
from collections.abc import Mapping

from fourfold_services.sources.generated_banners import has_banner

VENDORED = "vendored"
GENERATED = "generated"
BINARY = "binary"
IGNORED = "ignored by git"
ENCRYPTED = "encrypted in the repository"
SYMLINK = "symbolic link"
OTHER_REPOSITORY = "another repository (ingest it by its own path)"
UNKNOWN_TYPE = "not a type of file that is read"
TEST_DATA = "test data"
OVERSIZED = "larger than 1 MB"
OVERSIZED_EXPORT = "larger than 50 MB"

#: People do not write files this long, and a note's content could not hold one.
MAX_BYTES = 1_000_000
#: The limit for files that programs export: some 25,000 tickets, or the coverage of a million
#: lines.
MAX_EXPORT_BYTES = 50_000_000
#: An average line length that only minified code has. No formatter allows a tenth of it.
_MINIFIED_LINE = 1_500

_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|jspm_packages|_?vendor(?:_\w+)?|vendored|(?:third"
    r"|3rd)[-_]?party"
    r"|site-packages|\.?venv|\.tox|\.yarn|\.terraform|Godeps|(?-i:Pods|Carthage))/"
    r"|(?:^|/)(?:gradlew|mvnw)(?:\.bat|\.cmd)?$",
    re.I,
)
_GENERATED = re.compile(
    r"(?:^|/)(?:dist|_build|_site|__pycache__|_*generated_*|generated-sources|\.next)/"
    r"|[.-](?:min|bundle)\.[cm]?(?:js|css)$|_pb2(?:_grpc)?\.pyi?$|\.pb\.(?:gw\.)?(?:go|cc|h)$"
    r"|\.(?:g|freezed)\.dart$|\.designer\.cs$|[._]generated\.\w+$"
    r"|[-.]lock\.(?:json|ya?ml|hcl)$|(?:^|/)(?:npm-shrinkwrap\.json|aclocal\.m4|ltmain\.sh)$",
    re.I,
)
_TEST_DATA = re.compile(
    r"(?:^|/)(?:_*fixtures_*|test[-_]?data|__snapshots__|test/resources)/", re.I
)


def reason_by_path(path: str, attributes: Mapping[str, str]) -> str | None:
    """Return the reason to leave a path out, if any. `.gitattributes` overrides the usual
    patterns.
    """
    for reason, pattern in ((VENDORED, _VENDORED), (GENERATED, _GENERATED)):
        marked = _linguist_attribute(attributes, reason)
        if marked or (marked is None and pattern.search(path)):
            return reason
    if "crypt" in attributes.get("filter", ""):
        return ENCRYPTED
    return None


def reason_by_content(text: str, attributes: Mapping[str, str]) -> str | None:
    """Return the reason to leave a file out that only its text shows, if any."""
    if "\0" in text:
        return BINARY
    if _linguist_attribute(attributes, GENERATED) is None and has_banner(text):
        return GENERATED
    return None


def is_test_data(path: str) -> bool:
    return bool(_TEST_DATA.search(path))


def is_minified(code: str) -> bool:
    return len(code) > _MINIFIED_LINE * (code.count("\n") + 1)


def _linguist_attribute(attributes: Mapping[str, str], reason: str) -> bool | None:
    """Whether `.gitattributes` marks the file as vendored or generated. None if it does not say."""
    value = attributes.get(f"linguist-{reason}")
    return None if value is None else value not in ("unset", "false")
