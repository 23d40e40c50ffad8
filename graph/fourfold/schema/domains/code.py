"""The code domain: what was built.

Most commits say little about why, so they are tagged here, to rank below those that do.
"""

import posixpath
import re

from fourfold.model.records import Version
from fourfold.schema.domains.declaration import Attribute, Construction, Domain, Ranking, Trigger

_TYPE = re.compile(r"^(?:\W*[A-Z]+-\d+\W+)?(?P<type>[a-z]+)(?:\([^)]*\))?!?:", re.IGNORECASE)
_FIX = re.compile(r"\b(?:fix(?:e[sd])?|bug ?fix|hotfix|regression|revert)\b", re.IGNORECASE)
_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|misspel\w+|grammar|punctuation|white ?spaces?|re-?indent\w*|indentation"
    r"|reformat\w*|code ?(?:style|format\w*)|check ?style|unused imports?|cosmetic|nits?|wording"
    r"|(?:broken|dead) (?:\w+ )?(?:links?|anchors?)|(?:licen[cs]e|copyright) (?:headers?|year)"
    r"|(?:fix|apply|run) (?:\w+ )?(?:format(?:ting|ter)?|lint(?:ing|er)?)"
    r"|(?:review(?:ed)?|last[- ](?:updated|modified)|copyright) dates?"
    r"|prepare (?:for )?(?:release|next development))\b"
    r"|^(?:wip|fixup!|squash!|bump (?:the )?version)"
    r"|^(?:update|create|delete|add) \S+\.\w+(?: \(#\d+\))?$",
    re.IGNORECASE,
)
_PROSE = re.compile(r"\.(?:md|mdx|markdown|rst|adoc|asciidoc)(?:\.erb)?$", re.IGNORECASE)
_UPKEEP_TYPES = ("docs", "chore", "ci", "build", "test")
_BARE_MERGE = re.compile(r"^Merge (?:branch|remote|tag|commit|pull request|\w+ into)\b")
#: A housekeeping commit that explains itself at more length than this may hold a reason.
_EXPLAINED_WORDS = 25


def changes_only_prose(version: Version) -> bool:
    paths = version.strings("paths")
    return bool(paths) and all(map(_PROSE.search, paths))


def is_upkeep(version: Version) -> bool:
    """Return whether a commit's paths, or its Conventional Commits type, say it builds nothing."""
    return _commit_type(version) in _UPKEEP_TYPES or changes_only_prose(version)


def _commit_type(version: Version) -> str:
    return typed["type"].lower() if (typed := _TYPE.match(version.title)) else ""


def _commit_tags(version: Version) -> list[str]:
    title, kind = version.title, _commit_type(version)
    brief = len(version.content.removeprefix(title).split()) < _EXPLAINED_WORDS
    housekeeping = kind == "style" or (
        kind in ("chore", "docs")
        and re.search(r"\b(?:renam|tidy|clean ?up|comment|bump)", title, re.I)
    )
    found = {
        "fix": kind == "fix" or _FIX.search(title),
        "feature": kind == "feat",
        "revert": title.lower().startswith("revert"),
        "trivial": brief and (housekeeping or _COSMETIC.search(title)),
        "bot": version.attributes.get("bot") is True or (version.author or "").endswith("[bot]"),
        "bare-merge": brief and _BARE_MERGE.match(title),
    }
    return [tag for tag, applies in found.items() if applies]


def _construct(kind: str, version: Version) -> Construction:
    paths = version.strings("paths")
    if kind == "module" or not paths:
        context = ""
    elif len(paths) == 1:
        context = f"Concerns {paths[0]}."
    else:
        folder = posixpath.commonpath([path.lstrip("/") for path in paths])
        context = f"Concerns {len(paths)} files" + (f" under {folder}." if folder else ".")
    return Construction(tuple(_commit_tags(version)) if kind == "commit" else (), context)


CODE = Domain(
    name="code",
    holds="commits, modules, test results and reviews",
    default_kind="fact",
    attributes={
        "paths": Attribute("the files concerned, from the repository's root", "texts"),
        "names": Attribute("the identifiers and keys that it changes"),
        "coverage": Attribute("the share of lines that tests run"),
        "complexity": Attribute("a complexity figure"),
    },
    construct=_construct,
    triggers=(
        Trigger("commit", "commit", "Later commit"),
        Trigger("test", "test_result", "Test result"),
        Trigger("review", "review", "Review"),
        Trigger("incident", "incident", "Incident", caveat=True),
    ),
    ranking=Ranking(recency=0.15, half_life_days=365, paths=0.3),
)
