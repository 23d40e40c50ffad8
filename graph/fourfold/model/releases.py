"""Releases: deploys that a tag or a forge's release stands for, and the versions in their names."""

import re
from dataclasses import dataclass

from fourfold.model.drafts import Draft
from fourfold.model.records import Version

#: The attribute that holds the tag's name. With the repository, it identifies a release.
RELEASE_TAG = "release_tag"
#: The tag that every release has.
RELEASE = "release"

VersionKey = tuple[tuple[int, ...], str]

_NAME = re.compile(
    r"(?P<series>.*?)(?:(?<![a-z])v(?:er(?:sion)?)?\.?)?"
    r"(?P<numbers>(?<!\d)\d{1,14}(?:[._-]\d{1,14}){1,5}|(?<![a-uw-z\d])\d{1,14}(?![a-z]{3}\D))"
    r"(?P<rest>(?:(?![@/]).)*)",
    re.IGNORECASE,
)
_EARLY = re.compile(
    r"[-_.~]?(?:alpha|beta|rc|cr|pre|preview|dev|snapshot|canary|nightly|next|[abm](?=\d))", re.I
)


@dataclass(frozen=True, slots=True)
class ReleaseName:
    series: str
    """What comes before the version, as `chart` in `chart-v2.3.0`."""
    numbers: tuple[int, ...]
    rest: str
    """What follows the numbers, as `rc1` in `2.3.0-rc.1`."""

    @property
    def is_early(self) -> bool:
        return bool(_EARLY.match(self.rest))

    @property
    def version(self) -> VersionKey:
        """Its version in a form in which 2.3 and 2.3.0 are equal."""
        numbers = list(self.numbers)
        while len(numbers) > 1 and not numbers[-1]:
            numbers.pop()
        return tuple(numbers), self.rest

    @property
    def minor_tag(self) -> str:
        """The tag that it shares with the other releases of its major and minor version."""
        major, minor = (*self.numbers, 0)[:2]
        return f"{RELEASE} {major}.{minor}"


def parse_release_name(name: str) -> ReleaseName | None:
    """Split a tag's name. Returns None if it holds no version, as `latest` does not."""
    if not (match := _NAME.fullmatch(name[:200])):
        return None
    numbers = tuple(map(int, re.findall(r"\d+", match["numbers"])))
    rest = re.sub(r"[\W_]", "", match["rest"]).lower()
    if rest == "x":
        return None  # 2.3.x is a branch's last commit.
    return ReleaseName(match["series"].rstrip("-_/@. ").lower(), numbers, rest)


def release_tag(note: Draft | Version) -> str:
    """Return the name of the tag that a note is the release of, or ""."""
    tag = note.attributes.get(RELEASE_TAG)
    return tag if isinstance(tag, str) and note.repo else ""
