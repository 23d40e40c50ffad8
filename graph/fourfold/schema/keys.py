"""The lookup keys of a note: what it is called, what it cites, and which files it touches.

A store indexes each note under its keys, so that a reference is resolved by one lookup.
"""

import re
import unicodedata
from dataclasses import dataclass

from fourfold.model.applicability import PLACES, places_of
from fourfold.model.entries import Entry
from fourfold.model.kinds import KINDS
from fourfold.model.records import Version
from fourfold.model.visibility import UNTRUSTED, is_comment
from fourfold.model.vocabulary import ASIDE_KINDS, LinkType
from fourfold.schema.domains.declaration import GENERAL_KINDS
from fourfold.text.mentions import Name, names_in, read_name, subjects_in
from fourfold.text.pieces import clip, strip_markdown_links
from fourfold.text.supersession import supersession_direction

#: A text with more names than this is a listing, and the rest of its names are ignored.
_MOST_MENTIONS = 200
_QUOTE_CHARACTERS = 140
_SHORT_SHA = 7
#: The fewest digits that git takes for a sha.
_SHORTEST_SHA = 4
_SHA = re.compile(r"[0-9a-fA-F]{4,64}")
_MOST_FOLDERS = 24

#: The key of every note that has a revision.
REVISED = "revised"


@dataclass(frozen=True, slots=True)
class Mention:
    """A name that a note refers to, with the words around it."""

    name: Name
    quote: str
    type: LinkType | None = None
    inbound: bool = False
    stated: bool = False
    """True if it comes from a citation or an attribute, and not from prose."""


def names_of(version: Version) -> list[Name]:
    """Return the names by which other notes may refer to this one."""
    names = [read_name(version.ref)] if version.ref else []
    # A commit does not say whether its request was GitHub's #7 or GitLab's !7.
    names += [Name("number", s + n) for n in version.strings("pull_request") for s in ("", "!")]
    paths = filter(None, [version.path, *version.strings("former_paths")])
    return names + [Name("file", path) for path in paths]


def mentions_of(version: Version, kind: str) -> list[Mention]:
    """Return the names that a note refers to in its citations, attributes and text."""
    found = {}
    for citation in version.citations:
        name = read_name(citation.target)
        quote = clip(strip_markdown_links(citation.quote) or citation.target, _QUOTE_CHARACTERS)
        found[name, citation.type] = Mention(name, quote, citation.type, citation.inbound, True)
    for sha in version.strings("commits"):
        name = Name("sha", sha.lower()) if _SHA.fullmatch(sha) else read_name(sha)
        found.setdefault((name, None), Mention(name, f"commits: {sha}", stated=True))
    text = (
        version.content
        if version.title in version.content
        else f"{version.title}\n\n{version.content}"
    )
    own = set(names_of(version))
    comment = is_comment(version)
    may_supersede = not (version.path or comment or version.attributes.get(UNTRUSTED))
    if comment:
        text = version.content  # Its title repeats that of its ticket.
    for name, position in names_in(text):
        if comment and name.family == "file":
            continue  # A file would be linked to each of the hundreds of comments that name it.
        # Prose in a file never supersedes: the file's reader knows the format better, and states
        # that in a citation.
        forward = (
            None
            if not may_supersede or name.family == "file"
            else supersession_direction(
                text[max(0, position - 120) : position],
                text[position : position + 160],
                by_decision=kind == "decision",
            )
        )
        type: LinkType | None = None if forward is None else "supersedes"
        if name not in own and (name, type) not in found and len(found) < _MOST_MENTIONS:
            found[name, type] = Mention(name, _quote(text, position), type, forward is False)
    if not (KINDS[kind].is_code or comment):
        for name, position in subjects_in(text):
            if (name, None) not in found and len(found) < _MOST_MENTIONS:
                found[name, None] = Mention(name, _quote(text, position))
    for service in version.strings("service"):
        name = Name("subject", service.casefold())
        found.setdefault((name, None), Mention(name, f"service: {service}"))
    return list(found.values())


def is_remark(version: Version, kind: str) -> bool:
    """Return whether a note is a fact, convention or the like that was not read from a file."""
    return kind in GENERAL_KINDS and version.path is None


def index_spellings(name: Name) -> list[str]:
    """Return the spellings under which a note with this name is indexed."""
    if name.family == "file":
        parts = name.value.split("/")
        return [f"file:/{name.value}", *{f"file:{'/'.join(parts[-n:])}" for n in (1, 2)}]
    if name.family == "sha":
        return [f"sha:{name.value[:digits]}" for digits in (_SHORT_SHA, _SHORTEST_SHA)]
    return lookup_spellings(name)


def lookup_spellings(name: Name) -> list[str]:
    """Return the spellings under which to look a name up. A file may be named by its path's end."""
    if name.family == "file":
        return [f"file:/{name.value}", f"file:{'/'.join(name.value.split('/')[-2:])}"]
    if name.family == "sha":
        digits = _SHORT_SHA if len(name.value) >= _SHORT_SHA else _SHORTEST_SHA
        return [f"sha:{name.value[:digits]}"]
    return [f"{name.family}:{name.value}"]


def named_key(spelling: str) -> str:
    """Return the key of the notes that have this name."""
    return _normalise(f"is {spelling}")


def cites_key(spelling: str) -> str:
    return _normalise(f"cites {spelling}")


def touches_key(path: str) -> str:
    return _normalise(f"touches {path}")


def discusses_key(path: str) -> str:
    """Return the key of the review comments on a file, which would crowd out its commits."""
    return _normalise(f"discusses {path}")


def attribute_key(name: str, value: str) -> str:
    return _normalise(f"{name} {value.casefold()}")


def aside_key(kind: str) -> str:
    """Return the only key of a note of one of `ASIDE_KINDS`, so that no reference finds it."""
    return f"aside {kind}"


def keys_of(entry: Entry) -> frozenset[str]:
    """Return every key under which a store indexes a note."""
    if entry.kind in ASIDE_KINDS:
        return frozenset([aside_key(entry.kind)])
    version = entry.latest
    paths = {*version.strings("paths"), *filter(None, [version.path])}
    discussed = version.strings("paths") if is_comment(version) else []
    paths -= set(discussed)
    places = places_of(version) if PLACES in version.attributes else []
    repos = {version.repo, *(position.repo for position in places)}
    tags = {*version.tags, *(t for r in entry.revisions if not r.undone for t in r.tags)}
    return frozenset(
        [
            *(
                named_key(spelling)
                for name in names_of(version)
                for spelling in index_spellings(name)
            ),
            *(
                cites_key(s)
                for m in mentions_of(version, entry.kind)
                for s in lookup_spellings(m.name)
            ),
            *(touches_key(path) for path in paths),
            *(discusses_key(path) for path in discussed),
            *(touches_key(folder) for folder in _folders(paths)),
            *(attribute_key("tag", tag) for tag in tags),
            *(attribute_key("repo", repo) for repo in repos if repo),
            *(
                attribute_key(n, value)
                for n in ("thread", "service", "subjects", "scope")
                for value in version.strings(n)
            ),
            *([REVISED] if entry.revisions else []),
        ]
    )


def _normalise(key: str) -> str:
    """Normalise a key, so that a path, tag or name is the same in NFC and NFD."""
    return unicodedata.normalize("NFC", key)


def _folders(paths: set[str]) -> set[str]:
    """Return the folders above some paths. If there are too many, the shallowest are kept."""
    split = [path.split("/") for path in paths]
    folders = {"/".join(parts[:n]) for parts in split for n in range(1, min(len(parts), 20))}
    return set(sorted(folders, key=lambda f: (f.count("/"), f))[:_MOST_FOLDERS])


def _quote(text: str, position: int) -> str:
    """Return the line around a position."""
    start = max(text.rfind("\n", 0, position) + 1, position - 400)
    end = text.find("\n", position, position + 400)
    line = text[start : position + 400 if end < 0 else end]
    return clip(
        strip_markdown_links(line),
        _QUOTE_CHARACTERS,
        len(strip_markdown_links(line[: position - start])),
    ).lstrip("-*#> ")
